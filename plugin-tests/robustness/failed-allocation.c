// Without scratch memory the original runs. Allocation never shows in errno, and leaks nothing.
//
// DEFINE: %{build} = %plain_clang %flags %s -Wl,--wrap=malloc,--wrap=free
// RUN: %compare '' %{build} | FileCheck %s
// RUN: %compare 'force tile-size=64' %{build} | FileCheck %s
// CHECK-DAG: polytile: product: optimized 2, too small 0, overlap 0, assumption 0, no memory 1
// CHECK-DAG: polytile: tables: optimized 1, too small 0, overlap 0, assumption 0, no memory 2

#include "harness.h"
#include "product.h"
#include <errno.h>

void *__real_malloc(size_t);
void __real_free(void *);
static volatile int allowed, live;

void *__wrap_malloc(size_t bytes) {
  errno = ENOMEM;
  return allowed-- > 0 ? (live++, __real_malloc(bytes)) : 0;
}

void __wrap_free(void *block) {
  errno = EINVAL;
  live--;
  __real_free(block);
}

KERNEL product(PRODUCT_PARAMETERS) { PRODUCT_LOOPS }

// Allocates for its check, and again for packing.
KERNEL tables(int n, double **a, double **c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * a[j][k];
}

int main(void) {
  int n = 200;
  double *a[n], *c[n];
  for (int limit = 0; limit < 3; limit++) {
    for (int i = 0; i < n; i++)
      a[i] = doubles(n), c[i] = doubles(n);
    *(volatile int *)&errno = EINTR;
    allowed = limit;
    product(PRODUCT_ARGUMENTS);
    allowed = limit;
    tables(n, a, c);
    printf("errno %d, live blocks %d\n", *(volatile int *)&errno, live);
    show("limit", limit);
  }
}
