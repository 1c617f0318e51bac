// New code has its own copy of a variable that the nest declares, so it must never use the original's.
//
// RUN: %compare force %plain_clang %flags %s | FileCheck %s

#include "harness.h"

// No store names the array, yet its first element is no invariant.
// CHECK-DAG: polytile: filled_by_pointer: optimized 1,
KERNEL filled_by_pointer(int n, int m, int a[n][n], int c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      int window[64], *next = window;
      for (int k = 0; k < m; k++)
        *next++ = a[j][i] + k;
      if (window[0] > 500)
        c[j][i] = window[m - 1];
    }
}

// CHECK-DAG: chosen: remark: not optimized: the address of a variable that is declared inside it
KERNEL chosen(int n, int m, int first, int a[n][n], int c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      int one[64], other[64];
      for (int k = 0; k < m; k++)
        one[k] = other[k] = k;
      (first ? one : other)[m - 1] = a[j][i];
      c[j][i] = one[m - 1] - other[m - 1];
    }
}

int main(void) {
  int n = 40;
  TRY(filled_by_pointer(n, 5, integers(n * n), integers(n * n)));
  TRY(chosen(n, 5, 1, integers(n * n), integers(n * n)));
}
