/* C += T B with T lower triangular, a row at a time. */
#include "../harness.h"

KERNEL triangular_product(int n, int m, const double *t, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k <= i; k++)
      for (int j = 0; j < m; j++)
        c[i * m + j] += t[i * n + k] * b[k * m + j];
}

void benchmark(const int *size) {
  int n = size[0], m = size[1];
  void *t = doubles(n * n), *b = doubles(n * m), *c = doubles(n * m);
  while (repeat())
    triangular_product(n, m, t, b, c);
}
