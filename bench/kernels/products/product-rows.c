/* C += A B on flat arrays, adding a multiple of a row of B at a time. */
#include "../harness.h"

KERNEL product(int n, int m, int p, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < p; k++)
      for (int j = 0; j < m; j++)
        c[i * m + j] += a[i * p + k] * b[k * m + j];
}

void benchmark(const int *size) {
  int n = size[0], m = size[1], p = size[2];
  void *a = doubles(n * p), *b = doubles(p * m), *c = doubles(n * m);
  while (repeat())
    product(n, m, p, a, b, c);
}
