/* C += A B on variable-length arrays, finishing one element at a time. */
#include "../harness.h"

KERNEL product(int n, int m, int p, double a[n][p], double b[p][m], double c[n][m]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        c[i][j] += a[i][k] * b[k][j];
}

void benchmark(const int *size) {
  int n = size[0], m = size[1], p = size[2];
  void *a = doubles(n * p), *b = doubles(p * m), *c = doubles(n * m);
  while (repeat())
    product(n, m, p, a, b, c);
}
