// Each way for the run-time check to fail leaves the work to the original, and is counted.

#include "harness.h"

// DEFAULT-DAG: polytile: product: optimized 2, too small 1, overlap 1, assumption 1, no memory 0
// FORCED-DAG: polytile: product: optimized 3, too small 0, overlap 1, assumption 1, no memory 0
KERNEL product(int n, int stride, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * stride + j] += 0.01 * a[i * stride + k] * b[k * stride + j];
}

// The pivot and its column may lie in the matrix, among what is only read.
// CHECK-DAG: polytile: reflect: optimized 1, too small 0, overlap 2, assumption 0, no memory 0
KERNEL reflect(int n, double *a, const double *pivot, const double *column) {
  for (int j = 1; j < n; j++) {
    double sum = 0;
    for (int i = 0; i < n; i++)
      sum += a[i * n] * a[i * n + j];
    sum /= *pivot;
    for (int i = 0; i < n; i++)
      a[i * n + j] -= sum * column[i * n];
  }
}

int main(void) {
  int n = 150;
  TRY(product(n, n, doubles(n * n), doubles(n * n), doubles(n * n)));
  TRY(product(2, n, doubles(n * n), doubles(n * n), doubles(n * n)));
  double *shared = doubles(n * n + 1);
  TRY(product(n, n, doubles(n * n), shared, shared + 1));
  // The rows of the result run into each other.
  TRY(product(n, n - 1, doubles(n * n), doubles(n * n), doubles(n * n)));
  // Blocks of one matrix interleave without sharing an element.
  double *blocks = doubles(3 * n * n);
  TRY(product(n, 3 * n, blocks, blocks + n, blocks + 2 * n));
  double *a = doubles(n * n);
  TRY(reflect(n, a, a + 7 * n, a));
  a = doubles(n * n);
  TRY(reflect(n, a, a + 7 * n + 1, a));
  a = doubles(n * n);
  TRY(reflect(n, a, a + 7 * n, a + n - 1));
}
