// With `no-heap` or -ffreestanding a nest is still optimized, and calls nothing.
//
// RUN: %compare no-heap %plain_clang %flags %s | FileCheck %s
// CHECK: ran: product
//
// DEFINE: %{symbols} = %flags -DALONE -c %s -o %t.o && llvm-nm %t.o | FileCheck %s --check-prefix
// RUN: %clang %{symbols} HEAP
// RUN: %clang -mllvm -polytile-no-heap %{symbols} NONE --implicit-check-not ' U '
// RUN: %clang -ffreestanding %{symbols} NONE --implicit-check-not ' U '
// HEAP: U malloc
// NONE: t product.polytile

#include "product.h"

__attribute__((noinline)) void product(PRODUCT_PARAMETERS) { PRODUCT_LOOPS }

// The check of a written table sorts its rows on the heap.
void tables(int n, double **a, double **c) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * a[k][j];
}

#ifndef ALONE
#include "harness.h"
int main(void) { EACH_SIZE(n, 203) TRY(product(PRODUCT_ARGUMENTS)); }
#endif
