//! Declarations of the functions in `bridge/ir.cpp` and `bridge/diagnostics.cpp`.

use super::sys::prelude::{
    LLVMBasicBlockRef as Block, LLVMContextRef, LLVMUseRef as Use, LLVMValueRef as Value,
};
use std::ffi::{c_char, c_void};

pub type TextSink = unsafe extern "C" fn(user: *mut c_void, start: *const c_char, length: usize);
type Manager = *mut c_void;

unsafe extern "C" {
    pub fn polytile_warn(context: LLVMContextRef, text: *const u8, length: usize);
    pub fn polytile_loop_header(manager: Manager, block: Block, of_parent: bool) -> Block;
    pub fn polytile_has_loops(manager: Manager, function: Value) -> bool;
    pub fn polytile_dominates(manager: Manager, a: Block, b: Block) -> bool;
    pub fn polytile_may_modify(manager: Manager, writer: Value, load: Value) -> bool;
    pub fn polytile_underlying_object(pointer: Value) -> Value;
    pub fn polytile_is_identified_object(pointer: Value) -> bool;
    pub fn polytile_can_speculate(instruction: Value) -> bool;
    pub fn polytile_has_side_effects(instruction: Value) -> bool;
    pub fn polytile_writes_memory(instruction: Value) -> bool;
    pub fn polytile_is_no_builtin(call: Value) -> bool;
    pub fn polytile_case_value(switch: Value, successor: u32) -> Value;
    pub fn polytile_float_bits(constant: Value, words: *mut [u64; 2]);
    pub fn polytile_demangle(symbol: *const c_char, sink: TextSink, user: *mut c_void);
    pub fn polytile_operand_name(value: Value, sink: TextSink, user: *mut c_void);
    pub fn polytile_loop_options(manager: Manager, header: Block, sink: TextSink, user: *mut c_void);
    pub fn polytile_add_loop_option(manager: Manager, header: Block, name: *const c_char);
    pub fn polytile_block_position(manager: Manager, block: Block, sink: TextSink, user: *mut c_void);
    pub fn polytile_outermost_line(instruction: Value, line_and_column: *mut [u32; 2]);
    pub fn polytile_wants_remarks(function: Value) -> bool;
    pub fn polytile_remark(manager: Manager, block: Block, kind: i32, text: *const c_char);
    pub fn polytile_target(manager: Manager, function: Value, facts: *mut [u32; 4]);
    pub fn polytile_split_predecessors(block: Block, edges: *const Block, count: usize) -> Block;
    pub fn polytile_merge_definitions(original: Value, replacement: Value, uses: *const Use, count: usize);
    pub fn polytile_block_of_use(edge: Use) -> Block;
    pub fn polytile_copy_code_attributes(from: Value, to: Value);
    pub fn polytile_inherit_subprogram(function: Value, call: Value);
    pub fn polytile_verify(function: Value, sink: TextSink, user: *mut c_void) -> bool;
    pub fn polytile_delete_body(function: Value);
    pub fn polytile_has_vector_variant(manager: Manager, call: Value) -> bool;
    pub fn polytile_run_passes(manager: Manager, function: Value, pipeline: *const c_char);
}
