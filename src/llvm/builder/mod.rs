//! Building IR. inkwell owns the builder and makes blocks and branches; instructions that must work
//! alike on every scalar and vector type go through the C interface beneath it.
//!
//! SAFETY, for the whole file: every handle is alive while a pass runs. Ill-typed IR is caught by
//! LLVM's verifier, which runs on everything that is built.

mod calls;
mod memory;

use super::inkwell::basic_block::BasicBlock;
use super::inkwell::context::ContextRef;
use super::inkwell::values::{InstructionValue, IntValue};
use super::operation::{WITH_POISON_FLAG, binary_opcode, cast_opcode};
use super::sys::core::*;
use super::sys::debuginfo::*;
use super::sys::prelude::*;
use super::{Block, Function, Value, c_string, inkwell};
use crate::model::{Binary, Cast, FastMath, Operation, Predicate, SourceLine, Ty};

/// A scalar type, or with more than one lane a vector of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Shape(pub Ty, pub usize);

impl From<Ty> for Shape {
    fn from(ty: Ty) -> Self {
        Self(ty, 1)
    }
}

pub struct Builder {
    inner: inkwell::builder::Builder<'static>,
    context: LLVMContextRef,
    pub function: Function,
}

const UNNAMED: *const std::ffi::c_char = c"".as_ptr();

fn raw_values(values: &[Value]) -> Vec<LLVMValueRef> {
    values.iter().map(|value| value.0).collect()
}

fn wrap(block: Block) -> BasicBlock<'static> {
    // inkwell 0.5 keeps its constructor private. The type holds this pointer alone, as the sizes prove.
    unsafe { std::mem::transmute::<LLVMBasicBlockRef, BasicBlock>(block.0) }
}

impl Value {
    pub fn shape(self) -> Shape {
        let vector = self.vector_type().map(|(ty, lanes)| Shape(ty, lanes));
        vector.or(self.ty().map(Shape::from)).expect("a value of a type that the model has")
    }

    pub fn promise_no_signed_wrap(self) {
        assert!(self.block().is_some() && self.opcode() == Some(super::Opcode::LLVMAdd));
        unsafe { LLVMSetNSW(self.0, 1) }
    }

    fn raw_type(self) -> LLVMTypeRef {
        unsafe { LLVMTypeOf(self.0) }
    }
}

impl Builder {
    pub fn new(function: Function) -> Self {
        let context = function.context();
        Self { inner: unsafe { ContextRef::new(context) }.create_builder(), context, function }
    }

    fn raw(&self) -> LLVMBuilderRef {
        self.inner.as_mut_ptr()
    }

    fn ty(&self, shape: impl Into<Shape>) -> LLVMTypeRef {
        let Shape(ty, lanes) = shape.into();
        unsafe {
            let scalar = match ty {
                Ty::Int(bits) => LLVMIntTypeInContext(self.context, bits),
                Ty::Half => LLVMHalfTypeInContext(self.context),
                Ty::BFloat => LLVMBFloatTypeInContext(self.context),
                Ty::Float => LLVMFloatTypeInContext(self.context),
                Ty::Double => LLVMDoubleTypeInContext(self.context),
                Ty::X87 => LLVMX86FP80TypeInContext(self.context),
                Ty::Quad => LLVMFP128TypeInContext(self.context),
                Ty::Pointer => LLVMPointerTypeInContext(self.context, 0),
            };
            if lanes == 1 {
                return scalar;
            }
            LLVMVectorType(scalar, lanes as _)
        }
    }

    pub fn new_block(&self, name: &str) -> Block {
        Block(unsafe {
            LLVMAppendBasicBlockInContext(self.context, self.function.0, c_string(name).as_ptr())
        })
    }

    pub fn block(&self) -> Block {
        Block(self.inner.get_insert_block().expect("a position").as_mut_ptr())
    }

    /// Continues at the end of `block`, and lists it after the block that was current.
    pub fn enter(&self, block: Block) {
        if let Some(current) = self.inner.get_insert_block().filter(|current| current.as_mut_ptr() != block.0)
        {
            wrap(block).move_after(current).expect("blocks of one function");
        }
        self.inner.position_at_end(wrap(block));
    }

    /// Continues before `instruction`, with its debug location.
    pub fn enter_before(&self, instruction: Value) {
        assert!(instruction.block().is_some());
        self.inner.position_before(&unsafe { InstructionValue::new(instruction.0) });
    }

    /// Removes the terminator of `block` and continues in its place.
    pub fn reopen(&self, block: Block) {
        self.enter_before(block.terminator());
        unsafe { LLVMInstructionEraseFromParent(block.terminator().0) };
        self.inner.position_at_end(wrap(block));
    }

    /// Moves an instruction here.
    pub fn adopt(&self, instruction: Value) {
        assert!(instruction.block().is_some());
        unsafe {
            LLVMInstructionRemoveFromParent(instruction.0);
            LLVMInsertIntoBuilder(self.raw(), instruction.0);
        }
    }

    pub fn set_source_line(&self, source: SourceLine) {
        unsafe {
            let scope = LLVMGetSubprogram(self.function.0);
            if !scope.is_null() {
                let none = std::ptr::null_mut();
                let location =
                    LLVMDIBuilderCreateDebugLocation(self.context, source.line, source.column, scope, none);
                LLVMSetCurrentDebugLocation2(self.raw(), location);
            }
        }
    }

    /// Takes the debug location of the first of these instructions that has one.
    pub fn locate_like(&self, instructions: impl Iterator<Item = Value>) {
        let mut locations =
            instructions.map(|instruction| unsafe { LLVMInstructionGetDebugLoc(instruction.0) });
        if let Some(location) = locations.find(|location| !location.is_null()) {
            unsafe { LLVMSetCurrentDebugLocation2(self.raw(), location) };
        }
    }

    pub fn jump(&self, target: Block) {
        self.inner.build_unconditional_branch(wrap(target)).expect("a position");
    }

    pub fn branch(&self, condition: Value, then: Block, otherwise: Block) {
        assert!(condition.ty() == Some(Ty::BOOL));
        let condition = unsafe { IntValue::new(condition.0) };
        self.inner.build_conditional_branch(condition, wrap(then), wrap(otherwise)).expect("a position");
    }

    /// Like `branch`, where the code on the way to `otherwise` is to get the registers and the short path.
    pub fn branch_seldom(&self, condition: Value, then: Block, otherwise: Block) {
        self.branch(condition, then, otherwise);
        unsafe {
            let name = "branch_weights";
            let weights = [1, 2000].map(|weight| LLVMValueAsMetadata(self.integer(weight, Ty::Int(32)).0));
            let name = LLVMMDStringInContext2(self.context, name.as_ptr().cast(), name.len());
            self.attach(self.block().terminator(), "prof", self.node(&[name, weights[0], weights[1]]));
        }
    }

    fn node(&self, parts: &[LLVMMetadataRef]) -> LLVMMetadataRef {
        unsafe { LLVMMDNodeInContext2(self.context, parts.as_ptr().cast_mut(), parts.len()) }
    }

    fn attach(&self, instruction: Value, kind: &str, node: LLVMMetadataRef) {
        unsafe {
            let kind = LLVMGetMDKindIDInContext(self.context, kind.as_ptr().cast(), kind.len() as _);
            LLVMSetMetadata(instruction.0, kind, LLVMMetadataAsValue(self.context, node));
        }
    }

    pub fn finish(&self, result: Option<Value>) {
        let result = result.map(|value| unsafe { inkwell::values::BasicValueEnum::new(value.0) });
        self.inner.build_return(result.as_ref().map(|value| value as _)).expect("a position");
    }

    /// Marks the branch that ends `latch` with options such as `llvm.loop.unroll.disable`.
    pub fn set_loop_options(&self, latch: Block, options: &[(&str, Option<i128>)]) {
        unsafe {
            let own_id = LLVMTemporaryMDNode(self.context, std::ptr::null_mut(), 0);
            let mut parts = vec![own_id];
            for (name, value) in options {
                let mut option = vec![LLVMMDStringInContext2(self.context, name.as_ptr().cast(), name.len())];
                option.extend(value.map(|value| LLVMValueAsMetadata(self.integer(value, Ty::Int(32)).0)));
                parts.push(self.node(&option));
            }
            let id = self.node(&parts);
            LLVMMetadataReplaceAllUsesWith(own_id, id);
            self.attach(latch.terminator(), "llvm.loop", id);
        }
    }

    pub fn phi(&self, shape: impl Into<Shape>, incoming: &[(Block, Value)]) -> Value {
        let phi = Value(unsafe { LLVMBuildPhi(self.raw(), self.ty(shape), UNNAMED) });
        incoming.iter().for_each(|(block, value)| phi.add_incoming(*block, *value));
        phi
    }

    /// Stack space in the entry block, which must already end in a branch.
    pub fn alloca(&self, shape: impl Into<Shape>, count: u32, align: u32, name: &str) -> Value {
        let at_entry = Builder::new(self.function);
        let entry = self.function.blocks().next().expect("an entry block");
        let is_other = |instruction: &Value| instruction.opcode() != Some(super::Opcode::LLVMAlloca);
        at_entry.enter_before(entry.instructions().find(is_other).expect("a terminator"));
        unsafe {
            let ty = if count == 1 { self.ty(shape) } else { LLVMArrayType2(self.ty(shape), count.into()) };
            let slot = LLVMBuildAlloca(at_entry.raw(), ty, c_string(name).as_ptr());
            LLVMSetAlignment(slot, align);
            Value(slot)
        }
    }

    pub fn constant(&self, bits: u128, ty: Ty) -> Value {
        let width = match ty {
            Ty::Int(width) => width,
            Ty::X87 => 80,
            _ => ty.bytes() as u32 * 8,
        };
        let words = [bits as u64, (bits >> 64) as u64];
        unsafe {
            let integer = LLVMConstIntOfArbitraryPrecision(self.ty(Ty::Int(width)), 2, words.as_ptr());
            Value(if ty == Ty::Pointer {
                LLVMConstIntToPtr(integer, self.ty(ty))
            } else {
                LLVMConstBitCast(integer, self.ty(ty))
            })
        }
    }

    pub fn integer(&self, value: i128, shape: impl Into<Shape>) -> Value {
        let Shape(ty, lanes) = shape.into();
        self.splat(self.constant(value as u128, ty), lanes)
    }

    pub fn real(&self, value: f64, shape: impl Into<Shape>) -> Value {
        Value(unsafe { LLVMConstReal(self.ty(shape), value) })
    }

    pub fn zero(&self, shape: impl Into<Shape>) -> Value {
        Value(unsafe { LLVMConstNull(self.ty(shape)) })
    }

    pub fn integers(&self, values: impl Iterator<Item = i128>, ty: Ty) -> Value {
        let mut lanes: Vec<_> = values.map(|value| self.constant(value as u128, ty).0).collect();
        Value(unsafe { LLVMConstVector(lanes.as_mut_ptr(), lanes.len() as _) })
    }

    pub fn text(&self, text: &str) -> Value {
        Value(unsafe {
            LLVMBuildGlobalString(self.raw(), c_string(text).as_ptr(), c"polytile.text".as_ptr())
        })
    }

    /// A vector of `lanes` copies of a scalar. A vector is returned as it is.
    pub fn splat(&self, value: Value, lanes: usize) -> Value {
        let Shape(ty, present) = value.shape();
        if present == lanes {
            return value;
        }
        let one = self.insert(self.zero(Shape(ty, lanes)), value, 0);
        self.shuffle(one, one, &vec![0; lanes])
    }

    pub fn extract(&self, vector: Value, lane: usize) -> Value {
        let lane = self.integer(lane as _, Ty::Int(32));
        Value(unsafe { LLVMBuildExtractElement(self.raw(), vector.0, lane.0, UNNAMED) })
    }

    pub fn insert(&self, vector: Value, element: Value, lane: usize) -> Value {
        let lane = self.integer(lane as _, Ty::Int(32));
        Value(unsafe { LLVMBuildInsertElement(self.raw(), vector.0, element.0, lane.0, UNNAMED) })
    }

    pub fn shuffle(&self, a: Value, b: Value, lanes: &[usize]) -> Value {
        let mask = self.integers(lanes.iter().map(|lane| *lane as i128), Ty::Int(32));
        Value(unsafe { LLVMBuildShuffleVector(self.raw(), a.0, b.0, mask.0, UNNAMED) })
    }

    pub fn binary(&self, binary: Binary, a: Value, b: Value) -> Value {
        self.apply(&Operation::Binary(binary), &[a, b], a.shape().0, FastMath::default())
    }

    pub fn compare(&self, predicate: Predicate, a: Value, b: Value) -> Value {
        self.apply(&Operation::Compare(predicate), &[a, b], Ty::BOOL, FastMath::default())
    }

    pub fn cast(&self, cast: Cast, value: Value, ty: Ty) -> Value {
        self.apply(&Operation::Cast(cast), &[value], ty, FastMath::default())
    }

    pub fn select(&self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.apply(&Operation::Select, &[condition, then, otherwise], then.shape().0, FastMath::default())
    }

    pub fn offset(&self, pointer: Value, bytes: Value) -> Value {
        self.apply(&Operation::Offset, &[pointer, bytes], Ty::Pointer, FastMath::default())
    }

    pub fn freeze(&self, value: Value) -> Value {
        Value(unsafe { LLVMBuildFreeze(self.raw(), value.0, UNNAMED) })
    }

    /// The same integer, at no cost, but hidden from scalar evolution. On nested bounds with minima and
    /// maxima, that analysis takes longer than all the rest of a compilation.
    pub fn opaque(&self, value: Value) -> Value {
        if value.is_constant() {
            return value;
        }
        self.intrinsic("expect", &[value.shape()], &[value, self.zero(value.shape())])
    }

    /// The same, but it folds if the value turns out to be a constant, as after inlining.
    pub fn opaque_unless_constant(&self, value: Value) -> Value {
        self.select(self.intrinsic("is.constant", &[value.shape()], &[value]), value, self.opaque(value))
    }

    /// Whether any lane of a mask is set.
    pub fn any(&self, mask: Value) -> Value {
        if mask.shape().1 == 1 {
            return mask;
        }
        self.intrinsic("vector.reduce.or", &[mask.shape()], &[mask])
    }

    /// The bare instruction, on as many lanes as the widest operand has. Library calls are scalar.
    pub fn apply(&self, operation: &Operation, operands: &[Value], ty: Ty, flags: FastMath) -> Value {
        let lanes = operands.iter().map(|operand| operand.shape().1).max().unwrap_or(1);
        let mut wide: Vec<_> = operands.iter().map(|operand| self.splat(*operand, lanes)).collect();
        let (builder, shape, raw) = (self.raw(), Shape(ty, lanes), raw_values(&wide));
        let result = Value(unsafe {
            match operation {
                Operation::Binary(binary) => {
                    LLVMBuildBinOp(builder, binary_opcode(*binary), raw[0], raw[1], UNNAMED)
                }
                Operation::Negate => LLVMBuildFNeg(builder, raw[0], UNNAMED),
                Operation::Compare(Predicate(code @ ..=15)) => {
                    let predicate = std::mem::transmute::<u32, super::sys::LLVMRealPredicate>(*code);
                    LLVMBuildFCmp(builder, predicate, raw[0], raw[1], UNNAMED)
                }
                Operation::Compare(Predicate(code)) => {
                    assert!((32..=41).contains(code));
                    let predicate = std::mem::transmute::<u32, super::sys::LLVMIntPredicate>(*code);
                    LLVMBuildICmp(builder, predicate, raw[0], raw[1], UNNAMED)
                }
                Operation::Cast(cast) => {
                    LLVMBuildCast(builder, cast_opcode(*cast), raw[0], self.ty(shape), UNNAMED)
                }
                Operation::Select => LLVMBuildSelect(builder, raw[0], raw[1], raw[2], UNNAMED),
                Operation::Freeze => return self.freeze(wide[0]),
                Operation::Offset => LLVMBuildGEP2(
                    builder,
                    self.ty(Ty::Int(8)),
                    operands[0].0,
                    [raw[1]].as_mut_ptr(),
                    1,
                    UNNAMED,
                ),
                Operation::Intrinsic(name) => {
                    let source = name.starts_with("fpto").then(|| wide[0].shape());
                    wide.extend(WITH_POISON_FLAG.contains(name).then(|| self.zero(Ty::BOOL)));
                    self.intrinsic(name, &Vec::from_iter([shape].into_iter().chain(source)), &wide).0
                }
                Operation::ComplexProduct(_) => unreachable!("it takes a branch of its own"),
                Operation::ComplexQuotient { part, is_vector } => {
                    self.complex_quotient(&wide, ty, *part, *is_vector).0
                }
                Operation::Library(name, _) => self.call_external(name, Some(ty), &wide).0,
            }
        });
        if flags != FastMath::default()
            && result.block().is_some()
            && unsafe { LLVMCanValueUseFastMathFlags(result.0) } != 0
        {
            unsafe { LLVMSetFastMathFlags(result.0, flags.0) };
        }
        result
    }

    pub fn intrinsic(&self, name: &str, overloads: &[Shape], arguments: &[Value]) -> Value {
        let name = format!("llvm.{name}");
        let mut types: Vec<_> = overloads.iter().map(|shape| self.ty(*shape)).collect();
        unsafe {
            let id = LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len());
            assert!(id != 0, "{name} is an intrinsic");
            self.call(
                Function(LLVMGetIntrinsicDeclaration(
                    self.function.module().0,
                    id,
                    types.as_mut_ptr(),
                    types.len(),
                )),
                arguments,
            )
        }
    }

    /// The signed sum or product of two 64-bit values, and whether it overflowed.
    pub fn checked(&self, binary: Binary, a: Value, b: Value) -> (Value, Value) {
        let name = if binary == Binary::Add { "sadd.with.overflow" } else { "smul.with.overflow" };
        let pair = self.intrinsic(name, &[Ty::INDEX.into()], &[a, b]);
        let part = |index| Value(unsafe { LLVMBuildExtractValue(self.raw(), pair.0, index, UNNAMED) });
        (part(0), part(1))
    }
}
