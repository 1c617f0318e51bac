/* Solves a tridiagonal system down each column, with a full grid of scratch. */
#include "../harness.h"

KERNEL tridiagonal(int n, int m, int passes, double diagonal[m][n], double x[m][n], double ratio[m][n]) {
  for (int pass = 0; pass < passes; pass++)
    for (int j = 0; j < n; j++) {
      ratio[0][j] = 1 / (3 + diagonal[0][j]);
      x[0][j] *= ratio[0][j];
      for (int i = 1; i < m; i++) {
        ratio[i][j] = 1 / (3 + diagonal[i][j] - ratio[i - 1][j]);
        x[i][j] = (x[i][j] + x[i - 1][j]) * ratio[i][j];
      }
      for (int i = m - 2; i >= 0; i--)
        x[i][j] += ratio[i][j] * x[i + 1][j];
    }
}

void benchmark(const int *size) {
  int n = size[0], m = size[1], passes = size[2];
  void *diagonal = doubles(n * m), *x = doubles(n * m), *ratio = doubles(n * m);
  while (repeat())
    tridiagonal(n, m, passes, diagonal, x, ratio);
}
