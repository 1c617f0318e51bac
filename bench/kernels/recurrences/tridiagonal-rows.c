/* Solves a tridiagonal system along each row, reusing one row of scratch. */
#include "../harness.h"

KERNEL tridiagonal(int n, int m, int passes, const double *diagonal, double *x, double *ratio) {
  for (int pass = 0; pass < passes; pass++)
    for (int i = 0; i < n; i++) {
      ratio[0] = 1 / (3 + diagonal[i * m]);
      x[i * m] *= ratio[0];
      for (int j = 1; j < m; j++) {
        ratio[j] = 1 / (3 + diagonal[i * m + j] - ratio[j - 1]);
        x[i * m + j] = (x[i * m + j] + x[i * m + j - 1]) * ratio[j];
      }
      for (int j = m - 2; j >= 0; j--)
        x[i * m + j] += ratio[j] * x[i * m + j + 1];
    }
}

void benchmark(const int *size) {
  int n = size[0], m = size[1], passes = size[2];
  void *diagonal = doubles(n * m), *x = doubles(n * m), *ratio = doubles(n * m);
  while (repeat())
    tridiagonal(n, m, passes, diagonal, x, ratio);
}
