/* Solves T X = B in place for m right-hand sides, T lower triangular, by row operations. */
#include "../harness.h"

KERNEL triangular_solve(int n, int m, double t[n][n], double x[n][m]) {
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < i; k++)
      for (int j = 0; j < m; j++)
        x[i][j] -= t[i][k] * x[k][j];
    for (int j = 0; j < m; j++)
      x[i][j] /= t[i][i];
  }
}

void benchmark(const int *size) {
  int n = size[0], m = size[1];
  void *t = dominant_matrix(n), *x = doubles(n * m);
  while (repeat())
    triangular_solve(n, m, t, x);
}
