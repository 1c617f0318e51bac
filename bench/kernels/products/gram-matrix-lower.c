/* The lower triangle of G += A A'. */
#include "../harness.h"

KERNEL gram_matrix(int n, int p, double a[n][p], double gram[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < p; k++)
        gram[i][j] += a[i][k] * a[j][k];
}

void benchmark(const int *size) {
  int n = size[0], p = size[1];
  void *a = doubles(n * p), *gram = doubles(n * n);
  while (repeat())
    gram_matrix(n, p, a, gram);
}
