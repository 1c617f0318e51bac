/* y += A' x, walking down each column of A. */
#include "../harness.h"

KERNEL matrix_vector(int n, int m, double a[n][m], const double *x, double *y) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      y[j] += a[i][j] * x[i];
}

void benchmark(const int *size) {
  int n = size[0], m = size[1];
  void *a = doubles(n * m), *x = doubles(n + m), *y = doubles(n + m);
  while (repeat())
    matrix_vector(n, m, a, x, y);
}
