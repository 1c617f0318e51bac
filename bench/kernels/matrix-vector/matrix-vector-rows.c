/* y = A x, each element summed in a scalar. */
#include "../harness.h"

KERNEL matrix_vector(size_t n, size_t m, const double *a, const double *x, double *y) {
  for (size_t i = 0; i < n; i++) {
    double sum = 0;
    for (size_t j = 0; j < m; j++)
      sum += a[i * m + j] * x[j];
    y[i] = sum;
  }
}

void benchmark(const int *size) {
  int n = size[0], m = size[1];
  void *a = doubles(n * m), *x = doubles(n + m), *y = doubles(n + m);
  while (repeat())
    matrix_vector(n, m, a, x, y);
}
