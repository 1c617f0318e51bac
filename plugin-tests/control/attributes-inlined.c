// An attribute stays with a function's loops when they are inlined into another.
//
// RUN: %clang %flags -S -emit-llvm %s -o - | FileCheck %s
// RUN: env POLYTILE_OPTIONS=only=nothing %clang %flags -S -emit-llvm %s -o - | FileCheck %s

#include "product.h"

#define INLINE(word) static inline __attribute__((annotate(word))) void
#define ALWAYS_INLINE(word) __attribute__((always_inline)) INLINE(word)

INLINE("polytile-off") off(PRODUCT_PARAMETERS) { PRODUCT_LOOPS }
ALWAYS_INLINE("polytile-off") always_off(PRODUCT_PARAMETERS) { PRODUCT_LOOPS }
INLINE("polytile-on") on(PRODUCT_PARAMETERS) { PRODUCT_LOOPS }
INLINE("polytile-parallel") parallel(PRODUCT_PARAMETERS) { PRODUCT_LOOPS }

// CHECK-LABEL: define {{.*}} @calls_off(
// CHECK-NOT: call {{.*}}off
// CHECK-NOT: .polytile
// CHECK: {{^}}}
void calls_off(PRODUCT_PARAMETERS) { off(n, a, b, c); }

// CHECK-LABEL: define {{.*}} @calls_always_off(
// CHECK-NOT: .polytile
// CHECK: {{^}}}
void calls_always_off(PRODUCT_PARAMETERS) { always_off(n, a, b, c); }

// CHECK-LABEL: define {{.*}} @calls_on(
// CHECK: call {{.*}} @on.polytile(
void calls_on(PRODUCT_PARAMETERS) { on(n, a, b, c); }

// CHECK-LABEL: define {{.*}} @calls_parallel(
// CHECK: call {{.*}} @parallel.polytile(
// CHECK: call {{.*}} @GOMP_parallel({{.*}} @parallel.polytile.worker
void calls_parallel(PRODUCT_PARAMETERS) { parallel(n, a, b, c); }
