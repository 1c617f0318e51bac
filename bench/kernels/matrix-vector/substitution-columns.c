/* Solves T x = b in place, T lower triangular; each unknown is removed from the rows below. */
#include "../harness.h"

KERNEL substitution(int n, double t[n][n], double *x) {
  for (int k = 0; k < n; k++) {
    x[k] /= t[k][k];
    for (int i = k + 1; i < n; i++)
      x[i] -= t[i][k] * x[k];
  }
}

void benchmark(const int *size) {
  int n = size[0];
  void *t = dominant_matrix(n), *x = doubles(n);
  while (repeat())
    substitution(n, t, x);
}
