// LLVM's analyses and utilities that its C interface lacks. Nothing is decided
// here.

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

using namespace llvm;

namespace {

using TextSink = void (*)(void *User, const char *Data, size_t Length);

Loop *loopOf(FunctionAnalysisManager &AM, BasicBlock *Block) {
  return AM.getResult<LoopAnalysis>(*Block->getParent()).getLoopFor(Block);
}

DebugLoc startOf(FunctionAnalysisManager &AM, BasicBlock *Block) {
  Loop *L = loopOf(AM, Block);
  DebugLoc Start = L && L->getHeader() == Block ? L->getStartLoc() : Block->getTerminator()->getDebugLoc();
  // rustc gives a loop no position, and its first instruction is often from an inlined iterator.
  while (Start && Start.getInlinedAt() && Start->getFilename().starts_with("/rustc/"))
    Start = Start.getInlinedAt();
  return Start;
}

template <class Remark>
void emit(FunctionAnalysisManager &AM, BasicBlock *Block, const char *Name, const char *Text) {
  OptimizationRemarkEmitter Emitter(Block->getParent(), nullptr);
  Remark R("polytile", Name, startOf(AM, Block), Block);
  R << Text;
  Emitter.emit(R);
}

bool hasMaskedAccess(TargetTransformInfo &TTI, Type *Element) {
  auto *Vector = FixedVectorType::get(Element, 16);
#if LLVM_VERSION_MAJOR >= 21
  return TTI.isLegalMaskedLoad(Vector, Align(1), 0);
#else
  return TTI.isLegalMaskedLoad(Vector, Align(1));
#endif
}

} // namespace

extern "C" {

BasicBlock *polytile_loop_header(FunctionAnalysisManager *AM, BasicBlock *Block, bool OfParent) {
  Loop *L = loopOf(*AM, Block);
  if (L && OfParent)
    L = L->getParentLoop();
  return L ? L->getHeader() : nullptr;
}

bool polytile_has_loops(FunctionAnalysisManager *AM, Function *F) {
  return !AM->getResult<LoopAnalysis>(*F).empty();
}

bool polytile_dominates(FunctionAnalysisManager *AM, BasicBlock *A, BasicBlock *B) {
  return AM->getResult<DominatorTreeAnalysis>(*A->getParent()).dominates(A, B);
}

bool polytile_may_modify(FunctionAnalysisManager *AM, Instruction *Writer, LoadInst *Load) {
  auto &AA = AM->getResult<AAManager>(*Load->getFunction());
  return isModSet(AA.getModRefInfo(Writer, MemoryLocation::get(Load)));
}

const Value *polytile_underlying_object(Value *Pointer) { return getUnderlyingObject(Pointer, 32); }

bool polytile_is_identified_object(Value *Pointer) { return isIdentifiedObject(Pointer); }

bool polytile_can_speculate(Instruction *I) { return isSafeToSpeculativelyExecute(I); }

bool polytile_has_side_effects(Instruction *I) { return I->mayHaveSideEffects(); }

bool polytile_writes_memory(Instruction *I) { return I->mayWriteToMemory(); }

bool polytile_is_no_builtin(CallBase *Call) { return Call->isNoBuiltin(); }

bool polytile_has_vector_variant(FunctionAnalysisManager *AM, CallBase *Call) {
  Function *Callee = Call->getCalledFunction();
  return Callee &&
         AM->getResult<TargetLibraryAnalysis>(*Call->getFunction()).isFunctionVectorizable(Callee->getName());
}

Value *polytile_case_value(SwitchInst *Switch, unsigned Successor) {
  return SwitchInst::CaseIt::fromSuccessorIndex(Switch, Successor)->getCaseValue();
}

void polytile_float_bits(ConstantFP *Constant, uint64_t Words[2]) {
  APInt Bits = Constant->getValueAPF().bitcastToAPInt().zext(128);
  Words[0] = Bits.extractBitsAsZExtValue(64, 0);
  Words[1] = Bits.extractBitsAsZExtValue(64, 64);
}

void polytile_demangle(const char *Symbol, TextSink Sink, void *User) {
  std::string Text = demangle(Symbol);
  Sink(User, Text.data(), Text.size());
}

void polytile_operand_name(Value *V, TextSink Sink, void *User) {
  std::string Text;
  raw_string_ostream Stream(Text);
  V->printAsOperand(Stream, false);
  Sink(User, Text.data(), Text.size());
}

void polytile_loop_options(FunctionAnalysisManager *AM, BasicBlock *Header, TextSink Sink, void *User) {
  MDNode *Id = loopOf(*AM, Header)->getLoopID();
  for (unsigned N = 1; Id && N < Id->getNumOperands(); ++N) {
    auto *Option = dyn_cast_or_null<MDNode>(Id->getOperand(N).get());
    if (!Option || !Option->getNumOperands())
      continue;
    if (auto *Name = dyn_cast_or_null<MDString>(Option->getOperand(0).get()))
      Sink(User, Name->getString().data(), Name->getString().size());
  }
}

void polytile_add_loop_option(FunctionAnalysisManager *AM, BasicBlock *Header, const char *Name) {
  addStringMetadataToLoop(loopOf(*AM, Header), Name, 1);
}

void polytile_block_position(FunctionAnalysisManager *AM, BasicBlock *Block, TextSink Sink, void *User) {
  if (DebugLoc Start = startOf(*AM, Block)) {
    std::string Text =
        (Start->getFilename() + ":" + Twine(Start.getLine()) + ":" + Twine(Start.getCol())).str();
    Sink(User, Text.data(), Text.size());
  }
}

void polytile_outermost_line(Instruction *I, unsigned LineAndColumn[2]) {
  const DILocation *Location = I->getDebugLoc().get();
  while (Location && Location->getInlinedAt())
    Location = Location->getInlinedAt();
  LineAndColumn[0] = Location ? Location->getLine() : 0;
  LineAndColumn[1] = Location ? Location->getColumn() : 0;
}

bool polytile_wants_remarks(Function *F) {
  return OptimizationRemarkEmitter::allowExtraAnalysis(*F, "polytile");
}

void polytile_remark(FunctionAnalysisManager *AM, BasicBlock *Block, int Kind, const char *Text) {
  if (Kind == 0)
    emit<OptimizationRemark>(*AM, Block, "Optimized", Text);
  else if (Kind == 1)
    emit<OptimizationRemarkMissed>(*AM, Block, "Declined", Text);
  else
    emit<OptimizationRemarkAnalysis>(*AM, Block, "Detail", Text);
}

// Vector bits, vector registers, and masked access to 32-bit and 8-bit lanes.
void polytile_target(FunctionAnalysisManager *AM, Function *F, unsigned Facts[4]) {
  auto &TTI = AM->getResult<TargetIRAnalysis>(*F);
  Facts[0] = TTI.getRegisterBitWidth(TargetTransformInfo::RGK_FixedWidthVector).getFixedValue();
  Facts[1] = TTI.getNumberOfRegisters(TTI.getRegisterClassForType(true));
  Facts[2] = hasMaskedAccess(TTI, Type::getInt32Ty(F->getContext()));
  Facts[3] = hasMaskedAccess(TTI, Type::getInt8Ty(F->getContext()));
}

BasicBlock *polytile_split_predecessors(BasicBlock *Block, BasicBlock **Edges, size_t Count) {
  return SplitBlockPredecessors(Block, ArrayRef(Edges, Count), ".split");
}

// Makes `Uses` see `Replacement` on the paths that come through its block.
void polytile_merge_definitions(Instruction *Original, Instruction *Replacement, Use **Uses, size_t Count) {
  SSAUpdater Updater;
  Updater.Initialize(Original->getType(), (Original->getName() + ".merge").str());
  Updater.AddAvailableValue(Original->getParent(), Original);
  Updater.AddAvailableValue(Replacement->getParent(), Replacement);
  for (Use *U : ArrayRef(Uses, Count))
    Updater.RewriteUse(*U);
}

BasicBlock *polytile_block_of_use(Use *U) {
  auto *User = cast<Instruction>(U->getUser());
  auto *Phi = dyn_cast<PHINode>(User);
  return Phi ? Phi->getIncomingBlock(*U) : User->getParent();
}

void polytile_copy_code_attributes(Function *From, Function *To) {
  for (Attribute A : From->getAttributes().getFnAttrs())
    if (A.isStringAttribute() || A.hasAttribute(Attribute::UWTable) ||
        A.hasAttribute(Attribute::VScaleRange) || A.hasAttribute(Attribute::NoRedZone) ||
        A.hasAttribute(Attribute::NullPointerIsValid))
      To->addFnAttr(A);
#if LLVM_VERSION_MAJOR >= 23
  if (From->hasFnAttribute(Attribute::DenormalFPEnv))
    To->addFnAttr(From->getFnAttribute(Attribute::DenormalFPEnv));
#endif
}

// Gives `F` debug information like that of the function around `Call`.
void polytile_inherit_subprogram(Function *F, Instruction *Call) {
  if (!Call->getDebugLoc())
    return;
  DISubprogram *Host = Call->getDebugLoc()->getScope()->getSubprogram();
  if (!Host->getUnit())
    return;
  DIBuilder Builder(*F->getParent(), false, Host->getUnit());
  auto *Type = Builder.createSubroutineType(Builder.getOrCreateTypeArray({}));
  unsigned Line = Call->getDebugLoc().getLine();
  DISubprogram *Own = Builder.createFunction(
      Host->getFile(), Host->getName(), F->getName(), Host->getFile(), Line, Type, Line,
      DINode::FlagArtificial,
      DISubprogram::SPFlagDefinition | DISubprogram::SPFlagLocalToUnit | DISubprogram::SPFlagOptimized);
  F->setSubprogram(Own);
  Builder.finalizeSubprogram(Own);
}

bool polytile_verify(Function *F, TextSink Sink, void *User) {
  std::string Text;
  raw_string_ostream Stream(Text);
  bool Broken = verifyFunction(*F, &Stream);
  Sink(User, Text.data(), Text.size());
  return !Broken;
}

void polytile_delete_body(Function *F) { F->deleteBody(); }

void polytile_run_passes(FunctionAnalysisManager *AM, Function *F, const char *Pipeline) {
  AM->clear(*F, F->getName());
  FunctionPassManager Passes;
  cantFail(PassBuilder().parsePassPipeline(Passes, Pipeline));
  Passes.run(*F, *AM);
}

} // extern "C"
