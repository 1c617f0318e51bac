// The loops of an always_inline function are inlined before nests are looked at, and keep its attribute.
//
// REQUIRES: openmp
// RUN: export OMP_WAIT_POLICY=passive OMP_NUM_THREADS=2
// DEFINE: %{shorten} = sed -nE '/^ran: calls/p; s/: remark: optimized.*parallelized.*/ threaded/p; s/: remark: optimized.*/ serial/p'
// DEFINE: %{check} = %{shorten} | LC_ALL=C sort | FileCheck %s --implicit-check-not calls_ --check-prefixes
// RUN: %compare only=nothing %plain_clang %flags -fopenmp %s | %{check} MARKED
// RUN: %compare 'only=calls*' %plain_clang %flags -fopenmp %s | %{check} MARKED,PLAIN
//
// MARKED: calls_from_off serial
// MARKED: calls_in_a_loop threaded
// MARKED: calls_on serial
// PLAIN: calls_parallel_then_plain serial
// MARKED: calls_parallel_then_plain threaded
// MARKED: ran: calls_from_off
// MARKED: ran: calls_in_a_loop
// MARKED: ran: calls_on
// MARKED: ran: calls_parallel_then_plain
// PLAIN: ran: calls_parallel_then_plain

#include "harness.h"
#include "product.h"

#define ALWAYS_INLINE(word) static inline __attribute__((always_inline, annotate(word))) void

ALWAYS_INLINE("polytile-on") on(PRODUCT_PARAMETERS) { PRODUCT_LOOPS }
ALWAYS_INLINE("polytile-parallel") parallel(PRODUCT_PARAMETERS) { PRODUCT_LOOPS }

KERNEL calls_on(PRODUCT_PARAMETERS) { on(n, a, b, c); }

KERNEL calls_parallel_then_plain(PRODUCT_PARAMETERS) {
  parallel(n, a, b, c);
  PRODUCT_LOOPS
}

KERNEL calls_in_a_loop(int count, PRODUCT_PARAMETERS) {
  for (int turn = 0; turn < count; turn++)
    parallel(n, a, b, c);
}

__attribute__((annotate("polytile-off"))) KERNEL calls_from_off(PRODUCT_PARAMETERS) {
  PRODUCT_LOOPS
  on(n, a, b, c);
}

int main(void) {
  int n = 200;
  TRY(calls_on(PRODUCT_ARGUMENTS));
  TRY(calls_parallel_then_plain(PRODUCT_ARGUMENTS));
  TRY(calls_in_a_loop(2, PRODUCT_ARGUMENTS));
  TRY(calls_from_off(PRODUCT_ARGUMENTS));
}
