// Warnings and errors, in forms that reach the user in every host.

#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/raw_ostream.h"

#include <cstdlib>

using namespace llvm;

extern "C" void polytile_warn(LLVMContext *context, const char *text, size_t length) {
  // rustc drops the kinds of diagnostic it does not know, a plugin's included. It knows this one, which
  // without a file name is plain text, and which clang files under -Wbackend-plugin.
  context->diagnose(DiagnosticInfoPGOProfile(nullptr, StringRef(text, length), DS_Warning));
}

// An error diagnostic would not do: options are read before any LLVMContext is in reach, and rustc
// would drop a plugin's error and succeed.
extern "C" [[noreturn]] void polytile_fail(const char *text, size_t length) {
  outs().flush();
  // One write, so that concurrent ThinLTO back ends do not interleave their messages.
  errs() << ("error: " + StringRef(text, length) + "\n").str();
  errs().flush();
  // Removes the host's unfinished output files.
  sys::RunInterruptHandlers();
  // Static destructors would pull LLVM from under the host's other threads.
  std::_Exit(1);
}
