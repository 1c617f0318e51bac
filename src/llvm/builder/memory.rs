//! Loads, stores, atomic operations and global arrays.
//!
//! SAFETY: as for the rest of the builder.

use super::{Builder, Shape, UNNAMED};
use crate::llvm::sys::core::*;
use crate::llvm::sys::{LLVMAtomicOrdering, LLVMAtomicRMWBinOp, LLVMLinkage};
use crate::llvm::version::MASKED_ACCESS_TAKES_ALIGNMENT;
use crate::llvm::{Value, c_string};
use crate::model::Ty;

impl Builder {
    pub fn load(&self, shape: impl Into<Shape>, pointer: Value, align: u32) -> Value {
        unsafe {
            let load = LLVMBuildLoad2(self.raw(), self.ty(shape), pointer.0, UNNAMED);
            LLVMSetAlignment(load, align);
            Value(load)
        }
    }

    /// Loads something that does not change while the function runs.
    pub fn load_unchanging(&self, ty: Ty, pointer: Value) -> Value {
        let load = self.load(ty, pointer, 1);
        self.attach(load, "invariant.load", self.node(&[]));
        load
    }

    /// Builds `work` between a save and a restore of the `int` at `pointer`, which LLVM must keep.
    pub fn preserving<T>(&self, pointer: Value, work: impl FnOnce() -> T) -> T {
        let saved = self.load(Ty::Int(32), pointer, 4);
        let result = work();
        unsafe {
            LLVMSetVolatile(saved.0, 1);
            LLVMSetVolatile(LLVMBuildStore(self.raw(), saved.0, pointer.0), 1);
        }
        result
    }

    pub fn store(&self, value: Value, pointer: Value, align: u32) {
        unsafe { LLVMSetAlignment(LLVMBuildStore(self.raw(), value.0, pointer.0), align) }
    }

    /// For reading, into every cache.
    pub fn prefetch(&self, pointer: Value) -> Value {
        let [read, near, data] = [0, 3, 1].map(|flag| self.integer(flag, Ty::Int(32)));
        self.intrinsic("prefetch", &[pointer.shape()], &[pointer, read, near, data])
    }

    /// Loads the lanes that `mask` selects. The other lanes are zero.
    pub fn masked_load(&self, shape: Shape, pointer: Value, mask: Value) -> Value {
        let arguments = [&[pointer], &self.alignment_argument()[..], &[mask, self.zero(shape)]].concat();
        self.byte_aligned(self.intrinsic("masked.load", &[shape, pointer.shape()], &arguments), 0)
    }

    pub fn masked_store(&self, value: Value, pointer: Value, mask: Value) {
        let arguments = [&[value, pointer], &self.alignment_argument()[..], &[mask]].concat();
        self.byte_aligned(self.intrinsic("masked.store", &[value.shape(), pointer.shape()], &arguments), 1);
    }

    fn alignment_argument(&self) -> Vec<Value> {
        Vec::from_iter(MASKED_ACCESS_TAKES_ALIGNMENT.then(|| self.integer(1, Ty::Int(32))))
    }

    fn byte_aligned(&self, call: Value, pointer_position: u32) -> Value {
        if !MASKED_ACCESS_TAKES_ALIGNMENT {
            unsafe { LLVMSetInstrParamAlignment(call.0, pointer_position + 1, 1) };
        }
        call
    }

    /// A new internal array of zeroed 64-bit counters.
    pub fn counters(&self, name: &str, count: u64) -> Value {
        unsafe {
            let ty = LLVMArrayType2(self.ty(Ty::INDEX), count);
            let global = LLVMAddGlobal(self.function.module().0, ty, c_string(name).as_ptr());
            LLVMSetInitializer(global, LLVMConstNull(ty));
            LLVMSetLinkage(global, LLVMLinkage::LLVMInternalLinkage);
            Value(global)
        }
    }

    /// Like `counters`, but one array serves the whole module, and nothing may write to it.
    pub fn shared_zeros(&self, name: &str, count: u64) -> Value {
        let known =
            Value::new(unsafe { LLVMGetNamedGlobal(self.function.module().0, c_string(name).as_ptr()) });
        known.unwrap_or_else(|| {
            let zeros = self.counters(name, count);
            unsafe { LLVMSetGlobalConstant(zeros.0, 1) };
            zeros
        })
    }

    /// Adds one atomically, and returns the old value.
    pub fn increment(&self, counter: Value) -> Value {
        self.advance(counter, self.integer(1, Ty::INDEX))
    }

    /// Likewise for any amount.
    pub fn advance(&self, counter: Value, amount: Value) -> Value {
        let (add, order) =
            (LLVMAtomicRMWBinOp::LLVMAtomicRMWBinOpAdd, LLVMAtomicOrdering::LLVMAtomicOrderingAcquireRelease);
        Value(unsafe { LLVMBuildAtomicRMW(self.raw(), add, counter.0, amount.0, order, 0) })
    }

    /// Stores an index. A thread that observes it also sees all earlier stores.
    pub fn publish(&self, value: Value, pointer: Value) {
        unsafe {
            let store = LLVMBuildStore(self.raw(), value.0, pointer.0);
            LLVMSetAlignment(store, 8);
            LLVMSetOrdering(store, LLVMAtomicOrdering::LLVMAtomicOrderingRelease);
        }
    }

    pub fn observe(&self, pointer: Value) -> Value {
        let value = self.load(Ty::INDEX, pointer, 8);
        unsafe { LLVMSetOrdering(value.0, LLVMAtomicOrdering::LLVMAtomicOrderingAcquire) };
        value
    }
}
