// The user's OpenMP loop keeps its threads, and each thread's share of the nest is optimized.
//
// REQUIRES: openmp
// RUN: export OMP_WAIT_POLICY=passive OMP_NUM_THREADS=3
// RUN: %compare '' %plain_clang %flags -fopenmp %s | FileCheck %s
// RUN: %compare 'parallel force tile-size=4' %plain_clang %flags -fopenmp %s | FileCheck %s
// CHECK: ran: shared_rows.omp_outlined

#include "harness.h"
#include "product.h"

KERNEL shared_rows(PRODUCT_PARAMETERS) {
#pragma omp parallel for
  PRODUCT_LOOPS
}

KERNEL in_turns(PRODUCT_PARAMETERS) {
#pragma omp parallel for schedule(dynamic, 5)
  PRODUCT_LOOPS
}

int main(void) {
  EACH_SIZE(n, 301) {
    TRY(shared_rows(PRODUCT_ARGUMENTS));
    TRY(in_turns(PRODUCT_ARGUMENTS));
  }
}
