//! Memory for temporaries and buffers: a little from the stack, and the rest in one heap block.

use super::Generator;
use crate::algebra::Poly;
use crate::check::Reason;
use crate::llvm::Value;
use crate::loops::{ALIGNMENT, Layout};
use crate::model::{Binary, Cast, Predicate, Ty};

impl Generator<'_> {
    pub(super) fn keeping_errno<T>(&self, work: impl FnOnce() -> T) -> T {
        self.builder.preserving(self.builder.call_external("__errno_location", Some(Ty::Pointer), &[]), work)
    }

    /// Fails the check if there is no such block to be had.
    pub(super) fn heap_block(&mut self, bytes: &Poly) -> Value {
        let builder = self.builder;
        let (bytes, exact) = self.values.checked(|values| values.poly(bytes));
        self.require(exact, Reason::NoMemory);
        let block = self.keeping_errno(|| builder.call_external("malloc", Some(Ty::Pointer), &[bytes]));
        self.require(builder.compare(Predicate::NE, block, builder.zero(Ty::Pointer)), Reason::NoMemory);
        block
    }

    pub(super) fn release(&self, block: Value) {
        self.keeping_errno(|| self.builder.call_external("free", None, &[block]));
    }

    /// Returns the block to release, if there is one.
    pub(super) fn allocate(&mut self) -> Option<Value> {
        let builder = self.builder;
        let (shared, private) = self.definition.program.layouts();
        let bytes = &shared.heap_bytes + self.plan_team(private);
        let block = (!bytes.is_zero()).then(|| self.heap_block(&(bytes + ALIGNMENT)));
        let aligned = block.map(|block| {
            let gap = builder.binary(
                Binary::Sub,
                builder.zero(Ty::INDEX),
                builder.cast(Cast::PtrToInt, block, Ty::INDEX),
            );
            builder.offset(block, builder.binary(Binary::And, gap, builder.integer(ALIGNMENT - 1, Ty::INDEX)))
        });
        self.place(&shared, aligned);
        if let Some((team, aligned)) = self.team.as_mut().zip(aligned) {
            team.scratch = builder.offset(aligned, self.values.poly(&shared.heap_bytes));
        }
        block
    }

    pub(super) fn place(&mut self, layout: &Layout, block: Option<Value>) {
        for (index, bytes) in &layout.stack {
            let name = &self.definition.program.arrays[*index].name;
            self.bases[*index] = Some(self.builder.alloca(Ty::Int(8), *bytes as u32, ALIGNMENT as u32, name));
        }
        for (index, offset) in &layout.heap {
            self.bases[*index] = block.map(|block| self.builder.offset(block, self.values.poly(offset)));
        }
    }
}
