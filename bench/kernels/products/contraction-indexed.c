/* C(i,j,k) += A(i,u,j,v) B(v,u,k), summed over u and v, on variable-length arrays. */
#include "../harness.h"

KERNEL contraction(int n, int m, int p, double a[n][p][n][p], double b[p][p][m], double c[n][n][m]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < m; k++)
        for (int u = 0; u < p; u++)
          for (int v = 0; v < p; v++)
            c[i][j][k] += a[i][u][j][v] * b[v][u][k];
}

void benchmark(const int *size) {
  int n = size[0], m = size[1], p = size[2];
  void *a = doubles(n * p * n * p), *b = doubles(p * p * m), *c = doubles(n * n * m);
  while (repeat())
    contraction(n, m, p, a, b, c);
}
