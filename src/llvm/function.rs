//! Functions and modules.
//!
//! SAFETY, for the whole file: every handle is alive while a pass runs, and is of the kind that
//! its type says.

use super::bridge::*;
use super::sys::core::*;
use super::sys::prelude::*;
use super::sys::target::{LLVMGetModuleDataLayout, LLVMPointerSize, LLVMTargetDataRef};
use super::sys::{LLVMAttributeFunctionIndex as WHOLE_FUNCTION, LLVMLinkage};
use super::{Block, Value, c_string, collect_texts, string};
use std::ffi::{CStr, c_void};
use std::iter::successors;

/// An `llvm::Function`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Function(pub(super) LLVMValueRef);

/// An `llvm::Module`.
#[derive(Clone, Copy)]
pub struct Module(pub LLVMModuleRef);

impl Function {
    /// # Safety
    /// `pointer` is an `llvm::Function` that outlives every copy of the handle.
    pub unsafe fn from_raw(pointer: *mut c_void) -> Self {
        Self(pointer.cast())
    }

    pub fn as_value(self) -> Value {
        Value(self.0)
    }

    pub fn name(self) -> String {
        self.as_value().name()
    }

    pub fn module(self) -> Module {
        Module(unsafe { LLVMGetGlobalParent(self.0) })
    }

    pub(super) fn context(self) -> LLVMContextRef {
        unsafe { LLVMGetModuleContext(self.module().0) }
    }

    pub fn warn(self, text: &str) {
        self.module().warn(text)
    }

    pub fn wants_remarks(self) -> bool {
        unsafe { polytile_wants_remarks(self.0) }
    }

    pub fn blocks(self) -> impl Iterator<Item = Block> {
        successors(Block::new(unsafe { LLVMGetFirstBasicBlock(self.0) }), |block| {
            Block::new(unsafe { LLVMGetNextBasicBlock(block.0) })
        })
    }

    pub fn arguments(self) -> Vec<Value> {
        unsafe { (0..LLVMCountParams(self.0)).map(|index| Value(LLVMGetParam(self.0, index))).collect() }
    }

    /// For attributes of both kinds: LLVM's own and strings.
    pub fn has_attribute(self, name: &str) -> bool {
        let (start, length) = (name.as_ptr().cast(), name.len());
        unsafe {
            match LLVMGetEnumAttributeKindForName(start, length) {
                0 => !LLVMGetStringAttributeAtIndex(self.0, WHOLE_FUNCTION, start, length as _).is_null(),
                kind => !LLVMGetEnumAttributeAtIndex(self.0, WHOLE_FUNCTION, kind).is_null(),
            }
        }
    }

    /// The value of a string attribute.
    pub fn attribute(self, name: &str) -> Option<String> {
        unsafe {
            let attribute =
                LLVMGetStringAttributeAtIndex(self.0, WHOLE_FUNCTION, name.as_ptr().cast(), name.len() as _);
            let mut length = 0;
            (!attribute.is_null())
                .then(|| string(LLVMGetStringAttributeValue(attribute, &mut length), length as _))
        }
    }

    pub fn add_attribute(self, name: &str, value: &str) {
        self.add_attribute_at(WHOLE_FUNCTION, name, value)
    }

    pub fn promise_not_to_capture(self, parameter: usize) {
        self.add_attribute_at(parameter as u32 + 1, super::version::NOT_CAPTURED, "")
    }

    fn add_attribute_at(self, index: u32, name: &str, value: &str) {
        let (start, length, context) = (name.as_ptr().cast(), name.len(), self.context());
        unsafe {
            let attribute = match LLVMGetEnumAttributeKindForName(start, length) {
                0 => LLVMCreateStringAttribute(
                    context,
                    start,
                    length as _,
                    value.as_ptr().cast(),
                    value.len() as _,
                ),
                kind => LLVMCreateEnumAttribute(context, kind, 0),
            };
            LLVMAddAttributeAtIndex(self.0, index, attribute);
        }
    }

    /// Copies the attributes that choose instructions, frames and unwind tables.
    pub fn copy_code_attributes(self, from: Function) {
        unsafe { polytile_copy_code_attributes(from.0, self.0) }
    }

    /// Gives the function debug information, if `call` has some.
    pub fn inherit_subprogram(self, call: Value) {
        assert!(call.block().is_some());
        unsafe { polytile_inherit_subprogram(self.0, call.0) }
    }

    /// Whether it exists only for its callers in this module, and may be inlined into them.
    pub fn is_helper(self) -> bool {
        use LLVMLinkage::*;
        let linkage = unsafe { LLVMGetLinkage(self.0) };
        matches!(linkage, LLVMInternalLinkage | LLVMPrivateLinkage | LLVMLinkOnceODRLinkage)
            && !self.has_attribute("noinline")
    }

    pub fn make_internal(self) {
        unsafe { LLVMSetLinkage(self.0, LLVMLinkage::LLVMInternalLinkage) }
    }

    /// Handles on the old body must not be used afterwards.
    pub fn delete_body(self) {
        unsafe { polytile_delete_body(self.0) }
    }

    pub fn verify(self) -> Result<(), String> {
        let mut valid = false;
        let texts = collect_texts(|sink, user| valid = unsafe { polytile_verify(self.0, sink, user) });
        valid.then_some(()).ok_or(texts.concat())
    }

    /// The texts of `__attribute__((annotate("...")))` on the function.
    pub fn annotations(self) -> Vec<String> {
        let is_entry =
            |user: &Value| unsafe { !LLVMIsAConstantStruct(user.0).is_null() } && user.operands().len() == 5;
        let text = |entry: Value| unsafe {
            let global = Value::new(LLVMIsAGlobalVariable(entry.operand(1).0))?;
            let bytes = Value::new(LLVMIsAConstantDataArray(Value::new(LLVMGetInitializer(global.0))?.0))?;
            let mut length = 0;
            let start =
                (LLVMIsConstantString(bytes.0) != 0).then(|| LLVMGetAsString(bytes.0, &mut length))?;
            Some(string(start, length).trim_end_matches('\0').to_owned())
        };
        self.as_value().uses().map(|edge| edge.user()).filter(is_entry).filter_map(text).collect()
    }
}

impl Module {
    /// # Safety
    /// `pointer` is an `llvm::Module` that outlives every copy of the handle.
    pub unsafe fn from_raw(pointer: *mut c_void) -> Self {
        Self(pointer.cast())
    }

    /// Shows `text` as one of the host's warnings.
    pub fn warn(self, text: &str) {
        unsafe { polytile_warn(LLVMGetModuleContext(self.0), text.as_ptr(), text.len()) }
    }

    pub fn function(self, name: &str) -> Option<Function> {
        Value::new(unsafe { LLVMGetNamedFunction(self.0, c_string(name).as_ptr()) })
            .map(|value| Function(value.0))
    }

    pub fn triple(self) -> String {
        unsafe { CStr::from_ptr(LLVMGetTarget(self.0)) }.to_string_lossy().into_owned()
    }

    pub(super) fn layout(self) -> LLVMTargetDataRef {
        unsafe { LLVMGetModuleDataLayout(self.0) }
    }

    pub fn pointer_bytes(self) -> u32 {
        unsafe { LLVMPointerSize(self.layout()) }
    }
}
