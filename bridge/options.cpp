// Presents the table of src/options.rs to LLVM's command-line parser. Values stay text; Rust checks them.

#include "text.h"

#include "llvm/Support/CommandLine.h"

#include <deque>

using namespace llvm;

struct OptionDescription {
  Text name;
  Text valueName;
  Text help;
  bool needsValue;
};

extern "C" bool polytile_describe_option(size_t index, OptionDescription *description);

namespace {

struct Flag {
  // LLVM keeps only a reference to the name.
  std::string name;
  cl::opt<std::string> option;

  Flag(const OptionDescription &description, cl::OptionCategory &category)
      : name("polytile-" + description.name.view().str()),
        option(StringRef(name), cl::desc(description.help.view()),
               cl::value_desc(description.valueName.view()), cl::cat(category),
               description.needsValue ? cl::ValueRequired : cl::ValueOptional) {}
};

struct Flags {
  cl::OptionCategory category{"polytile options"};
  std::deque<Flag> all;
  // Takes any other -polytile-NAME, which opt would read as a group of letters that starts with its -p.
  cl::opt<std::string> misspelled{"polytile-", cl::Prefix, cl::ValueOptional, cl::ReallyHidden};

  Flags() {
    OptionDescription description;
    while (polytile_describe_option(all.size(), &description))
      all.emplace_back(description, category);
  }
};

// Made as the library loads: clang's -fplugin parses the command line without calling any entry point.
Flags flags;

bool read(const cl::opt<std::string> &option, Text *value) {
  *value = Text::of(option.getValue());
  return option.getNumOccurrences() > 0;
}

} // namespace

extern "C" bool polytile_option_value(size_t index, Text *value) {
  return read(flags.all[index].option, value);
}

extern "C" bool polytile_misspelled_option(Text *word) { return read(flags.misspelled, word); }
