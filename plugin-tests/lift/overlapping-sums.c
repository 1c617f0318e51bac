// Sums into words that overlap in part keep their order, since a carry out of one word is lost.
//
// RUN: %compare force %plain_clang %flags %s | FileCheck %s

#include "harness.h"

typedef uint16_t __attribute__((may_alias, aligned(1))) word;

// CHECK-DAG: ran: straddling
KERNEL straddling(int n, unsigned char a[n][n], unsigned char *sums) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      *(word *)(sums + j) += a[j][i] * 200;
}

// CHECK-DAG: ran: two_widths
KERNEL two_widths(int n, unsigned char a[n][n], unsigned char *sums) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      sums[2 * j + 2] += a[j][i];
      *(word *)(sums + 2 * j) += a[j][i];
    }
}

int main(void) {
  int n = 100;
  TRY(straddling(n, random_bytes(n * n), random_bytes(n + 1)));
  TRY(two_widths(n, random_bytes(n * n), random_bytes(2 * n + 1)));
}
