//! Reading IR. inkwell panics on some kinds of operand, so this goes through the C interface.
//!
//! SAFETY, for the whole file: every handle is alive while a pass runs, and a call that needs a
//! certain kind of value comes after a test for it.

use super::bridge::*;
use super::sys::core::*;
use super::sys::prelude::*;
use super::sys::target::{LLVMABISizeOfType, LLVMOffsetOfElement};
use super::sys::{LLVMAtomicOrdering, LLVMTypeKind};
use super::{Function, Module, collect_texts, string};
use crate::model::{SourceLine, Ty};
use std::iter::successors;

pub use super::sys::LLVMOpcode as Opcode;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value(pub(super) LLVMValueRef);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block(pub(super) LLVMBasicBlockRef);

/// One operand slot of one user.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Use(LLVMUseRef);

pub(super) unsafe fn model_type(ty: LLVMTypeRef) -> Option<Ty> {
    unsafe {
        use LLVMTypeKind::*;
        Some(match LLVMGetTypeKind(ty) {
            LLVMIntegerTypeKind if LLVMGetIntTypeWidth(ty) <= 128 => Ty::Int(LLVMGetIntTypeWidth(ty)),
            LLVMHalfTypeKind => Ty::Half,
            LLVMBFloatTypeKind => Ty::BFloat,
            LLVMFloatTypeKind => Ty::Float,
            LLVMDoubleTypeKind => Ty::Double,
            LLVMX86_FP80TypeKind => Ty::X87,
            LLVMFP128TypeKind => Ty::Quad,
            LLVMPointerTypeKind if LLVMGetPointerAddressSpace(ty) == 0 => Ty::Pointer,
            _ => return None,
        })
    }
}

impl Value {
    pub(super) fn new(raw: LLVMValueRef) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw))
    }

    pub(super) fn is(self, test: unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef) -> bool {
        unsafe { !test(self.0).is_null() }
    }

    /// Empty for an unnamed value.
    pub fn name(self) -> String {
        let mut length = 0;
        unsafe { string(LLVMGetValueName2(self.0, &mut length), length) }
    }

    /// As in printed IR, such as `%sum` or `%12`. Slow for an unnamed value.
    pub fn label(self) -> String {
        collect_texts(|sink, user| unsafe { polytile_operand_name(self.0, sink, user) }).concat()
    }

    pub fn set_name(self, name: &str) {
        unsafe { LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()) }
    }

    /// `None` for vectors, aggregates and everything else that the model has no type for.
    pub fn ty(self) -> Option<Ty> {
        unsafe { model_type(LLVMTypeOf(self.0)) }
    }

    /// The element type and length, if this is a vector.
    pub fn vector_type(self) -> Option<(Ty, usize)> {
        unsafe {
            let ty = LLVMTypeOf(self.0);
            if LLVMGetTypeKind(ty) != LLVMTypeKind::LLVMVectorTypeKind {
                return None;
            }
            Some((model_type(LLVMGetElementType(ty))?, LLVMGetVectorSize(ty) as usize))
        }
    }

    /// Of an instruction or a constant expression.
    pub fn opcode(self) -> Option<Opcode> {
        if self.is(LLVMIsAInstruction) {
            return Some(unsafe { LLVMGetInstructionOpcode(self.0) });
        }
        self.is(LLVMIsAConstantExpr).then(|| unsafe { LLVMGetConstOpcode(self.0) })
    }

    /// With a condition or without. A switch is none.
    pub fn is_branch(self) -> bool {
        self.opcode().is_some_and(|opcode| super::version::BRANCHES.contains(&opcode))
    }

    pub fn is_phi(self) -> bool {
        self.is(LLVMIsAPHINode)
    }

    fn is_call(self) -> bool {
        self.is(LLVMIsACallInst) || self.is(LLVMIsAInvokeInst)
    }

    /// Whether a call must be made as written, whatever its callee is called.
    pub fn is_no_builtin(self) -> bool {
        self.is_call() && unsafe { polytile_is_no_builtin(self.0) }
    }

    pub fn is_constant(self) -> bool {
        self.is(LLVMIsAConstant)
    }

    /// `None` unless this is an instruction.
    pub fn block(self) -> Option<Block> {
        self.is(LLVMIsAInstruction).then(|| Block(unsafe { LLVMGetInstructionParent(self.0) }))
    }

    pub fn as_block(self) -> Option<Block> {
        self.is(LLVMIsABasicBlock).then(|| Block(unsafe { LLVMValueAsBasicBlock(self.0) }))
    }

    /// For a call, the arguments.
    pub fn operands(self) -> Vec<Value> {
        unsafe {
            let count = match (self.is_call(), self.is(LLVMIsAUser)) {
                (true, _) => LLVMGetNumArgOperands(self.0),
                (_, true) => LLVMGetNumOperands(self.0) as u32,
                _ => 0,
            };
            (0..count).filter_map(|index| Value::new(LLVMGetOperand(self.0, index))).collect()
        }
    }

    pub fn operand(self, index: usize) -> Value {
        self.operands()[index]
    }

    pub fn set_operand(self, index: usize, value: Value) {
        assert!(index < self.operands().len() && self.block().is_some());
        unsafe { LLVMSetOperand(self.0, index as _, value.0) }
    }

    pub fn uses(self) -> impl Iterator<Item = Use> {
        let wrap = |raw: LLVMUseRef| (!raw.is_null()).then_some(Use(raw));
        successors(wrap(unsafe { LLVMGetFirstUse(self.0) }), move |edge| {
            wrap(unsafe { LLVMGetNextUse(edge.0) })
        })
    }

    /// Whether this division or shift promises to leave no remainder.
    pub fn is_exact(self) -> bool {
        let divides = matches!(
            self.opcode(),
            Some(Opcode::LLVMUDiv | Opcode::LLVMSDiv | Opcode::LLVMLShr | Opcode::LLVMAShr)
        );
        divides && unsafe { LLVMGetExact(self.0) } != 0
    }

    /// An integer constant of up to 64 bits, sign-extended.
    pub fn as_integer(self) -> Option<i128> {
        let fits = self.is(LLVMIsAConstantInt) && matches!(self.ty(), Some(Ty::Int(..=64)));
        fits.then(|| unsafe { LLVMConstIntGetSExtValue(self.0) }.into())
    }

    /// The bits of a plain constant. Undefined ones count as zero.
    pub fn constant_bits(self) -> Option<u128> {
        if self.is(LLVMIsAConstantFP) && self.ty().is_some() {
            let mut words = [0; 2];
            unsafe { polytile_float_bits(self.0, &mut words) };
            return Some(u128::from(words[1]) << 64 | u128::from(words[0]));
        }
        if self.is(LLVMIsAUndefValue) || self.is(LLVMIsAConstantPointerNull) {
            return Some(0);
        }
        self.as_integer().map(|_| unsafe { LLVMConstIntGetZExtValue(self.0) }.into())
    }

    /// Of a PHI; empty for anything else.
    pub fn incoming(self) -> Vec<(Block, Value)> {
        let count = if self.is_phi() { unsafe { LLVMCountIncoming(self.0) } } else { 0 };
        (0..count)
            .map(|n| unsafe {
                (Block(LLVMGetIncomingBlock(self.0, n)), Value(LLVMGetIncomingValue(self.0, n)))
            })
            .collect()
    }

    pub fn add_incoming(self, mut block: Block, mut value: Value) {
        assert!(self.is_phi());
        unsafe { LLVMAddIncoming(self.0, &mut value.0, &mut block.0, 1) }
    }

    /// The function that a direct call calls.
    pub fn callee(self) -> Option<Function> {
        let target = Value(self.is_call().then(|| unsafe { LLVMGetCalledValue(self.0) })?);
        target.is(LLVMIsAFunction).then_some(Function(target.0))
    }

    fn flag(self, opcodes: &[Opcode], get: unsafe extern "C" fn(LLVMValueRef) -> LLVMBool) -> bool {
        self.block().is_some()
            && self.opcode().is_some_and(|opcode| opcodes.contains(&opcode))
            && unsafe { get(self.0) != 0 }
    }

    pub fn has_no_signed_wrap(self) -> bool {
        self.flag(&[Opcode::LLVMAdd, Opcode::LLVMSub, Opcode::LLVMMul, Opcode::LLVMShl], LLVMGetNSW)
    }

    pub fn has_no_unsigned_wrap(self) -> bool {
        self.flag(&[Opcode::LLVMAdd, Opcode::LLVMSub, Opcode::LLVMMul, Opcode::LLVMShl], LLVMGetNUW)
    }

    pub fn is_disjoint_or(self) -> bool {
        self.flag(&[Opcode::LLVMOr], LLVMGetIsDisjoint)
    }

    pub fn is_non_negative_extension(self) -> bool {
        self.flag(&[Opcode::LLVMZExt], LLVMGetNNeg)
    }

    pub fn is_volatile_or_atomic(self) -> bool {
        matches!(self.opcode(), Some(Opcode::LLVMLoad | Opcode::LLVMStore))
            && unsafe {
                LLVMGetVolatile(self.0) != 0
                    || LLVMGetOrdering(self.0) != LLVMAtomicOrdering::LLVMAtomicOrderingNotAtomic
            }
    }

    /// Of a load or a store.
    pub fn alignment(self) -> u32 {
        assert!(matches!(self.opcode(), Some(Opcode::LLVMLoad | Opcode::LLVMStore)));
        unsafe { LLVMGetAlignment(self.0) }
    }

    pub fn has_side_effects(self) -> bool {
        self.block().is_some() && unsafe { polytile_has_side_effects(self.0) }
    }

    pub fn can_speculate(self) -> bool {
        self.block().is_some() && unsafe { polytile_can_speculate(self.0) }
    }

    pub fn underlying_object(self) -> Value {
        Value(unsafe { polytile_underlying_object(self.0) })
    }

    /// A global, an alloca, a fresh allocation or a `noalias` argument.
    pub fn is_identified_object(self) -> bool {
        unsafe { polytile_is_identified_object(self.0) }
    }

    pub fn source_line(self) -> SourceLine {
        let mut found = [0; 2];
        if self.block().is_some() {
            unsafe { polytile_outermost_line(self.0, &mut found) };
        }
        SourceLine { line: found[0], column: found[1] }
    }

    /// The size of one of the elements that an alloca reserves.
    pub fn allocated_element_bytes(self, module: Module) -> Option<i128> {
        let ty = self.is(LLVMIsAAllocaInst).then(|| unsafe { LLVMGetAllocatedType(self.0) })?;
        let is_fixed = unsafe { LLVMGetTypeKind(ty) } != LLVMTypeKind::LLVMScalableVectorTypeKind;
        is_fixed.then(|| unsafe { LLVMABISizeOfType(module.layout(), ty) }.into())
    }

    /// A `getelementptr` as a constant number of bytes, and its other indices with their scales.
    pub fn byte_offsets(self, module: Module) -> Option<(i128, Vec<(Value, i128)>)> {
        if self.opcode() != Some(Opcode::LLVMGetElementPtr) || self.ty() != Some(Ty::Pointer) {
            return None;
        }
        let (mut constant, mut scaled) = (0i64, Vec::new());
        unsafe {
            let mut ty = LLVMGetGEPSourceElementType(self.0);
            for (position, index) in self.operands().into_iter().skip(1).enumerate() {
                if position > 0 && LLVMGetTypeKind(ty) == LLVMTypeKind::LLVMStructTypeKind {
                    let field = index.as_integer()? as u32;
                    constant = constant.wrapping_add(LLVMOffsetOfElement(module.layout(), ty, field) as i64);
                    ty = LLVMStructGetTypeAtIndex(ty, field);
                    continue;
                }
                if position > 0 {
                    ty = LLVMGetElementType(ty);
                }
                if matches!(
                    LLVMGetTypeKind(ty),
                    LLVMTypeKind::LLVMScalableVectorTypeKind | LLVMTypeKind::LLVMTargetExtTypeKind
                ) {
                    return None;
                }
                let scale = LLVMABISizeOfType(module.layout(), ty) as i64;
                match index.as_integer() {
                    Some(value) => constant = constant.wrapping_add((value as i64).wrapping_mul(scale)),
                    None => scaled.push((index, scale.into())),
                }
            }
        }
        Some((constant.into(), scaled))
    }

    /// Makes `uses` of this instruction see `replacement` on the paths through its block.
    pub fn merge_with(self, replacement: Value, uses: &[Use]) {
        assert!(self.block().is_some() && replacement.block().is_some());
        unsafe { polytile_merge_definitions(self.0, replacement.0, uses.as_ptr().cast(), uses.len()) }
    }
}

impl Use {
    pub fn user(self) -> Value {
        Value(unsafe { LLVMGetUser(self.0) })
    }

    /// Where an instruction uses the value: for a PHI, in the incoming block.
    pub fn block(self) -> Option<Block> {
        self.user().block().map(|_| Block(unsafe { polytile_block_of_use(self.0) }))
    }
}

impl Block {
    pub(super) fn new(raw: LLVMBasicBlockRef) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw))
    }

    pub fn as_value(self) -> Value {
        Value(unsafe { LLVMBasicBlockAsValue(self.0) })
    }

    pub fn function(self) -> Function {
        Function(unsafe { LLVMGetBasicBlockParent(self.0) })
    }

    pub fn instructions(self) -> impl Iterator<Item = Value> {
        successors(Value::new(unsafe { LLVMGetFirstInstruction(self.0) }), |instruction| {
            Value::new(unsafe { LLVMGetNextInstruction(instruction.0) })
        })
    }

    pub fn phis(self) -> impl Iterator<Item = Value> {
        self.instructions().take_while(|instruction| instruction.is_phi())
    }

    pub fn terminator(self) -> Value {
        Value::new(unsafe { LLVMGetBasicBlockTerminator(self.0) }).expect("a finished block")
    }

    /// A switch's default comes first. A block is listed once for each edge.
    pub fn successors(self) -> Vec<Block> {
        let end = self.terminator().0;
        unsafe { (0..LLVMGetNumSuccessors(end)).map(|index| Block(LLVMGetSuccessor(end, index))).collect() }
    }

    pub fn predecessors(self) -> Vec<Block> {
        self.as_value().uses().filter_map(|edge| edge.user().block()).collect()
    }

    /// The constant that leads a switch to its successor number `index`, which is not zero.
    pub fn case_value(self, index: usize) -> Value {
        assert!(
            self.terminator().opcode() == Some(Opcode::LLVMSwitch)
                && (1..self.successors().len()).contains(&index)
        );
        Value(unsafe { polytile_case_value(self.terminator().0, index as u32) })
    }

    /// Routes the edges from `sources` through a new block.
    pub fn split_predecessors(self, sources: &[Block]) -> Block {
        let raw: Vec<_> = sources.iter().map(|block| block.0).collect();
        Block::new(unsafe { polytile_split_predecessors(self.0, raw.as_ptr(), raw.len()) })
            .expect("plain edges")
    }
}
