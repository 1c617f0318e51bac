/* Solves T X = B in place, T upper triangular, one right-hand side after another. */
#include "../harness.h"

KERNEL triangular_solve(int n, int m, const double *t, double *x) {
  for (int j = 0; j < m; j++)
    for (int i = n - 1; i >= 0; i--) {
      double rest = x[i * m + j];
      for (int k = n - 1; k > i; k--)
        rest -= t[i * n + k] * x[k * m + j];
      x[i * m + j] = rest / t[i * n + i];
    }
}

void benchmark(const int *size) {
  int n = size[0], m = size[1];
  void *t = dominant_matrix(n), *x = doubles(n * m);
  while (repeat())
    triangular_solve(n, m, t, x);
}
