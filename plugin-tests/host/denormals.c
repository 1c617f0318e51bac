// New code treats denormal numbers as its host function does. LLVM 23 changed how that is spelled.
//
// RUN: %clang %flags -fdenormal-fp-math=preserve-sign -S -emit-llvm %s -o - | FileCheck %s
// CHECK: define {{.*}} @product.polytile({{.*}} #[[NEW:[0-9]+]]
// CHECK: attributes #[[NEW]] = {{.*}}denormal{{.*}}preserve

#include "product.h"

void product(PRODUCT_PARAMETERS) { PRODUCT_LOOPS }
