/* A = L L' in place; each finished column updates the trailing triangle. */
#include "../harness.h"

KERNEL cholesky(long n, double a[n][n]) {
  for (long k = 0; k < n; k++) {
    a[k][k] = sqrt(a[k][k]);
    for (long i = k + 1; i < n; i++)
      a[i][k] /= a[k][k];
    for (long i = k + 1; i < n; i++)
      for (long j = k + 1; j <= i; j++)
        a[i][j] -= a[i][k] * a[j][k];
  }
}

void benchmark(const int *size) {
  int n = size[0];
  void *a = dominant_matrix(n);
  while (repeat())
    cholesky(n, a);
}
