// Lets Rust closures act as passes, as an analysis and as callbacks of LLVM's pass builder.
// Which pass goes where is decided in src/plugin/.

#include "text.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

using namespace llvm;

// An owned Rust closure, laid out as `Closure` in src/plugin/foreign.rs.
struct Closure {
  void *state;
  bool (*call)(void *state, const void *arguments);
  void (*drop)(void *state);
};

// The types below mirror those of the same name in src/plugin/host.rs.
enum class Level : uint32_t { Function, Module };

enum class Point : uint32_t { CallGraphLate, Peephole, OptimizerLast, LinkTimeLast };

struct NameRequest {
  Text name;
  Level level;
  void *manager;
};

struct Extension {
  Point point;
  bool isO2OrO3;
  void *manager;
};

struct Invocation {
  void *unit;
  FunctionAnalysisManager *analyses;
};

extern "C" const void *polytile_new_cache();
extern "C" void polytile_drop_cache(const void *cache);

namespace {

// LLVM copies its callbacks, so ownership of the closure is shared.
template <typename Arguments> class Callback {
public:
  explicit Callback(Closure closure) : state(closure.state, closure.drop), call(closure.call) {}
  bool operator()(const Arguments &arguments) const { return call(state.get(), &arguments); }

private:
  std::shared_ptr<void> state;
  bool (*call)(void *, const void *);
};

struct CacheAnalysis : AnalysisInfoMixin<CacheAnalysis> {
  static inline AnalysisKey Key;

  struct Result {
    std::unique_ptr<const void, void (*)(const void *)> cache;
  };

  static StringRef name() { return "PolytileAnalysis"; }
  Result run(Function &, FunctionAnalysisManager &) { return {{polytile_new_cache(), polytile_drop_cache}}; }
};

template <bool Required> class Pass : public PassInfoMixin<Pass<Required>> {
public:
  Pass(Text name, Closure body) : pipelineName(name.view()), body(body) {}

  static StringRef name() { return "PolytilePass"; }
  static bool isRequired() { return Required; }
  void printPipeline(raw_ostream &stream, function_ref<StringRef(StringRef)>) { stream << pipelineName; }

  PreservedAnalyses run(Function &function, FunctionAnalysisManager &analyses) {
    return body({&function, &analyses}) ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }

  PreservedAnalyses run(Module &module, ModuleAnalysisManager &analyses) {
    auto &functionAnalyses = analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager();
    return body({&module, &functionAnalyses}) ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }

private:
  std::string pipelineName;
  Callback<Invocation> body;
};

template <typename Manager> void addPass(void *manager, Text name, bool required, Closure body) {
  if (required)
    static_cast<Manager *>(manager)->addPass(Pass<true>(name, body));
  else
    static_cast<Manager *>(manager)->addPass(Pass<false>(name, body));
}

} // namespace

extern "C" {

uint32_t polytile_plugin_api_version() { return LLVM_PLUGIN_API_VERSION; }

void polytile_add_pass(void *manager, Level level, Text name, bool required, Closure body) {
  if (level == Level::Function)
    addPass<FunctionPassManager>(manager, name, required, body);
  else
    addPass<ModulePassManager>(manager, name, required, body);
}

void polytile_register_cache(PassBuilder *builder) {
  builder->registerAnalysisRegistrationCallback(
      [](FunctionAnalysisManager &analyses) { analyses.registerPass([] { return CacheAnalysis(); }); });
}

const void *polytile_cache(FunctionAnalysisManager *analyses, Function *function) {
  return analyses->getResult<CacheAnalysis>(*function).cache.get();
}

void polytile_on_pass_name(PassBuilder *builder, Closure closure) {
  using Inner = ArrayRef<PassBuilder::PipelineElement>;
  Callback<NameRequest> callback(closure);
  builder->registerPipelineParsingCallback(
      [callback](StringRef name, FunctionPassManager &manager, Inner inner) {
        return inner.empty() && callback({Text::of(name), Level::Function, &manager});
      });
  builder->registerPipelineParsingCallback(
      [callback](StringRef name, ModulePassManager &manager, Inner inner) {
        return inner.empty() && callback({Text::of(name), Level::Module, &manager});
      });
}

void polytile_on_extension_point(PassBuilder *builder, Closure closure) {
  Callback<Extension> callback(closure);
  auto at = [&callback](Point point) {
    // Newer versions pass the LTO phase as well.
    return [callback, point](auto &manager, OptimizationLevel level, auto...) {
      callback({point, level == OptimizationLevel::O2 || level == OptimizationLevel::O3, &manager});
    };
  };
  builder->registerCGSCCOptimizerLateEPCallback(at(Point::CallGraphLate));
  builder->registerPeepholeEPCallback(at(Point::Peephole));
  builder->registerOptimizerLastEPCallback(at(Point::OptimizerLast));
  builder->registerFullLinkTimeOptimizationLastEPCallback(at(Point::LinkTimeLast));
}

} // extern "C"
