/* B = T B + C with T upper triangular; row i reads only rows that are still unchanged. */
#include "../harness.h"

KERNEL triangular_product(int n, int m, double t[n][n], double b[n][m], double c[n][m]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double sum = c[i][j];
      for (int k = i; k < n; k++)
        sum += t[i][k] * b[k][j];
      b[i][j] = sum;
    }
}

void benchmark(const int *size) {
  int n = size[0], m = size[1];
  void *t = doubles(n * n), *b = doubles(n * m), *c = doubles(n * m);
  while (repeat())
    triangular_product(n, m, t, b, c);
}
