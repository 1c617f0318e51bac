//! Questions to the host's own analyses, and remarks.
//!
//! SAFETY, for the whole file: the manager and every handle are alive while a pass runs.

use super::bridge::*;
use super::{Block, Function, Value, c_string, collect_texts};
use std::ffi::c_void;

/// The host's `llvm::FunctionAnalysisManager`.
#[derive(Clone, Copy)]
pub struct Analyses(pub *mut c_void);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum RemarkKind {
    Passed,
    Missed,
    Analysis,
}

/// What LLVM's cost model says of a function's target.
pub struct VectorUnit {
    pub preferred_bits: u32,
    pub registers: u32,
    pub masks_words: bool,
    pub masks_bytes: bool,
}

impl Analyses {
    /// # Safety
    /// `pointer` is an `llvm::FunctionAnalysisManager` that outlives every copy of the handle.
    pub unsafe fn from_raw(pointer: *mut c_void) -> Self {
        Self(pointer)
    }

    pub fn has_loops(self, function: Function) -> bool {
        unsafe { polytile_has_loops(self.0, function.0) }
    }

    /// The header of the innermost loop around `block`.
    pub fn loop_header(self, block: Block) -> Option<Block> {
        Block::new(unsafe { polytile_loop_header(self.0, block.0, false) })
    }

    pub fn parent_loop_header(self, header: Block) -> Option<Block> {
        Block::new(unsafe { polytile_loop_header(self.0, header.0, true) })
    }

    pub fn dominates(self, a: Block, b: Block) -> bool {
        unsafe { polytile_dominates(self.0, a.0, b.0) }
    }

    pub fn may_modify(self, writer: Value, load: Value) -> bool {
        assert!(load.opcode() == Some(super::Opcode::LLVMLoad) && writer.block().is_some());
        unsafe { polytile_may_modify(self.0, writer.0, load.0) }
    }

    /// Whether LLVM may replace the call by one of a vector math library.
    pub fn has_vector_variant(self, call: Value) -> bool {
        assert!(call.opcode() == Some(super::Opcode::LLVMCall) && call.block().is_some());
        unsafe { polytile_has_vector_variant(self.0, call.0) }
    }

    /// The names in the metadata of the loop with this header.
    pub fn loop_options(self, header: Block) -> Vec<String> {
        assert!(self.loop_header(header) == Some(header));
        collect_texts(|sink, user| unsafe { polytile_loop_options(self.0, header.0, sink, user) })
    }

    pub fn add_loop_option(self, header: Block, name: &str) {
        assert!(self.loop_header(header) == Some(header));
        unsafe { polytile_add_loop_option(self.0, header.0, c_string(name).as_ptr()) }
    }

    /// `file:line:column` of the loop or block, with debug information.
    pub fn position(self, block: Block) -> Option<String> {
        collect_texts(|sink, user| unsafe { polytile_block_position(self.0, block.0, sink, user) }).pop()
    }

    pub fn remark(self, block: Block, kind: RemarkKind, text: &str) {
        unsafe { polytile_remark(self.0, block.0, kind as i32, c_string(text).as_ptr()) }
    }

    pub fn vector_unit(self, function: Function) -> VectorUnit {
        let mut facts = [0; 4];
        unsafe { polytile_target(self.0, function.0, &mut facts) };
        let [preferred_bits, registers, words, bytes] = facts;
        VectorUnit { preferred_bits, registers, masks_words: words != 0, masks_bytes: bytes != 0 }
    }

    /// Runs passes, named as for `opt`, on a function that was just generated.
    pub fn run_passes(self, function: Function, pipeline: &str) {
        unsafe { polytile_run_passes(self.0, function.0, c_string(pipeline).as_ptr()) }
    }
}
