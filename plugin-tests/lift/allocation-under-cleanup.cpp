// With a destructor to run on the way out, `new` is an invoke. Its operand is a size and no condition.
//
// RUN: %compare force %plain_clangxx %flags %s | FileCheck %s

#include "harness.h"

struct Farewell {
  ~Farewell() { puts("done"); }
};

// CHECK: polytile: rows: optimized 1, too small 0, overlap 0, assumption 0,
extern "C" KERNEL rows(long n, const double *a, const double *b, double *c) {
  Farewell farewell;
  for (long i = 0; i < n; i++) {
    double *row = new double[n];
    for (long j = 0; j < n; j++)
      row[j] = a[i * n + j] + 1;
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        c[i * n + j] += row[k] * b[k * n + j];
    delete[] row;
  }
}

int main() {
  long n = 40;
  TRY(rows(n, (double *)doubles(n * n), (double *)doubles(n * n), (double *)doubles(n * n)));
}
