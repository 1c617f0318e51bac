//! Declarations and calls.

use super::*;

fn signature(result: LLVMTypeRef, mut parameters: Vec<LLVMTypeRef>, variadic: bool) -> LLVMTypeRef {
    unsafe { LLVMFunctionType(result, parameters.as_mut_ptr(), parameters.len() as _, variadic.into()) }
}

// SAFETY, for the whole block: the builder, its context and all values are alive.
impl Builder {
    fn result(&self, ty: Option<Ty>) -> LLVMTypeRef {
        ty.map_or(unsafe { LLVMVoidTypeInContext(self.context) }, |ty| self.ty(ty))
    }

    /// A new declaration. LLVM changes the name if it is taken.
    pub fn declare(&self, name: &str, result: Option<Ty>, parameters: &[Ty]) -> Function {
        let signature =
            signature(self.result(result), parameters.iter().map(|ty| self.ty(*ty)).collect(), false);
        Function(unsafe { LLVMAddFunction(self.function.module().0, c_string(name).as_ptr(), signature) })
    }

    pub fn call(&self, callee: Function, arguments: &[Value]) -> Value {
        self.call_as(unsafe { LLVMGlobalGetValueType(callee.0) }, callee, arguments)
    }

    fn call_as(&self, signature: LLVMTypeRef, callee: Function, arguments: &[Value]) -> Value {
        let mut raw = raw_values(arguments);
        Value(unsafe {
            LLVMBuildCall2(self.raw(), signature, callee.0, raw.as_mut_ptr(), raw.len() as _, UNNAMED)
        })
    }

    /// Calls a function of the C library or of the OpenMP runtime.
    pub fn call_external(&self, name: &str, result: Option<Ty>, arguments: &[Value]) -> Value {
        self.call_variadic(name, result, arguments, arguments.len())
    }

    /// Like `call_external`, where only the first `fixed` arguments are declared.
    pub fn call_variadic(&self, name: &str, result: Option<Ty>, arguments: &[Value], fixed: usize) -> Value {
        self.call_by_name(name, self.result(result), arguments, fixed)
    }

    pub(super) fn complex_quotient(&self, operands: &[Value], ty: Ty, part: usize, is_vector: bool) -> Value {
        let name = if ty == Ty::Float { "__divsc3" } else { "__divdc3" };
        let call = |result| self.call_by_name(name, result, operands, operands.len());
        if is_vector {
            return self.extract(call(self.ty(Shape(ty, 2))), part);
        }
        let pair = unsafe { LLVMStructTypeInContext(self.context, [self.ty(ty); 2].as_mut_ptr(), 2, 0) };
        Value(unsafe { LLVMBuildExtractValue(self.raw(), call(pair).0, part as _, UNNAMED) })
    }

    fn call_by_name(&self, name: &str, result: LLVMTypeRef, arguments: &[Value], fixed: usize) -> Value {
        let parameters = arguments[..fixed].iter().map(|argument| argument.raw_type()).collect();
        let (signature, module) =
            (signature(result, parameters, fixed < arguments.len()), self.function.module());
        let declare = || Function(unsafe { LLVMAddFunction(module.0, c_string(name).as_ptr(), signature) });
        self.call_as(signature, module.function(name).unwrap_or_else(declare), arguments)
    }
}
