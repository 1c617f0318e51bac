// A nest that reads errno between its math calls takes the original code, however it gets the address.
//
// RUN: %compare force %plain_clang %flags %s -lm | FileCheck %s

#include "harness.h"
#include <errno.h>
#include <math.h>

// CHECK-DAG: polytile: by_name: optimized 0, too small 0, overlap 1,
KERNEL by_name(int n, double a[n][n], double c[n][n], int codes[n][n]) {
  errno = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      errno = 0;
      c[j][i] = log(a[j][i]);
      codes[j][i] = errno;
    }
}

// CHECK-DAG: polytile: by_pointer: optimized 1, too small 0, overlap 1,
KERNEL by_pointer(int n, double a[n][n], double c[n][n], int codes[n][n], int *status) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      c[j][i] = sqrt(a[j][i]);
      codes[j][i] = *status;
    }
}

enum { N = 40 };
static double a[N][N], c[N][N];

int main(void) {
  int n = N, unrelated = 7;
  a[5][7] = -1;
  TRY(by_name(n, a, c, integers(n * n)));
  errno = 0;
  TRY(by_pointer(n, a, c, integers(n * n), &errno));
  TRY(by_pointer(n, a, c, integers(n * n), &unrelated));
}
