/* The least-squares gradient A' (A x - b), as two nests; b arrives in the residual. */
#include "../harness.h"

KERNEL gradient(int n, int m, double a[n][m], const double *x, double *residual, double *slope) {
  for (int i = 0; i < n; i++) {
    residual[i] = -residual[i];
    for (int j = 0; j < m; j++)
      residual[i] += a[i][j] * x[j];
  }
  for (int j = 0; j < m; j++) {
    slope[j] = 0;
    for (int i = 0; i < n; i++)
      slope[j] += a[i][j] * residual[i];
  }
}

void benchmark(const int *size) {
  int n = size[0], m = size[1];
  void *a = doubles(n * m), *x = doubles(m), *residual = doubles(n), *slope = doubles(m);
  while (repeat())
    gradient(n, m, a, x, residual, slope);
}
