// The `polytile` pass optimizes on its own, and print<polytile-ast> shows the loops that it makes.
//
// RUN: %plain_clang %flags -Xclang -disable-llvm-passes -fno-discard-value-names -emit-llvm -c %s -o %t.bc
// RUN: %plain_clang %flags %s -o %t.plain && %t.plain > %t.expected
// RUN: %opt -passes=sroa,polytile -polytile-report %t.bc -o %t.optimized.bc
// RUN: %plain_clang -O1 %target %t.optimized.bc -o %t.exe && %t.exe 2> %t.report | diff - %t.expected
// RUN: FileCheck %s < %t.report
// CHECK: polytile: product: optimized {{[1-9]}}
//
// RUN: %opt -passes='sroa,print<polytile-ast>' -polytile-only=product -disable-output %t.bc | FileCheck %s --check-prefix AST
// AST: Function: product
// AST-NEXT: Region: %for.cond
// AST: pack
// AST: vector
// AST: Stmt_

#include "harness.h"
#include "product.h"

KERNEL product(PRODUCT_PARAMETERS) { PRODUCT_LOOPS }

int main(void) { EACH_SIZE(n, 203) TRY(product(PRODUCT_ARGUMENTS)); }
