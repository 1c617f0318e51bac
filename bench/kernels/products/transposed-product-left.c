/* C = A' B, cleared first and then built from outer products. */
#include "../harness.h"

KERNEL transposed_product(long n, long m, long p, double a[p][n], double b[p][m], double c[n][m]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      c[i][j] = 0;
  for (long k = 0; k < p; k++)
    for (long i = 0; i < n; i++)
      for (long j = 0; j < m; j++)
        c[i][j] += a[k][i] * b[k][j];
}

void benchmark(const int *size) {
  int n = size[0], m = size[1], p = size[2];
  void *a = doubles(n * p), *b = doubles(p * m), *c = doubles(n * m);
  while (repeat())
    transposed_product(n, m, p, a, b, c);
}
