/* Adds the least-squares gradient A' (A x - b) to the slope, one row of A at a time. */
#include "../harness.h"

KERNEL gradient(int n, int m, const double *a, const double *x, double *residual, double *slope) {
  for (int i = 0; i < n; i++) {
    const double *row = a + i * m;
    double error = -residual[i];
    for (int j = 0; j < m; j++)
      error += row[j] * x[j];
    residual[i] = error;
    for (int j = 0; j < m; j++)
      slope[j] += error * row[j];
  }
}

void benchmark(const int *size) {
  int n = size[0], m = size[1];
  void *a = doubles(n * m), *x = doubles(m), *residual = doubles(n), *slope = doubles(m);
  while (repeat())
    gradient(n, m, a, x, residual, slope);
}
