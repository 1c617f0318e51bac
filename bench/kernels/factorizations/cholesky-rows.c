/* A = L L' in place, a row at a time, with a branch for the diagonal. */
#include "../harness.h"

KERNEL cholesky(int n, double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) {
      double rest = a[i * n + j];
      for (int k = 0; k < j; k++)
        rest -= a[i * n + k] * a[j * n + k];
      a[i * n + j] = i == j ? sqrt(rest) : rest / a[j * n + j];
    }
}

void benchmark(const int *size) {
  int n = size[0];
  void *a = dominant_matrix(n);
  while (repeat())
    cholesky(n, a);
}
