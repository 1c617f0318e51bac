/* A = L U in place without pivoting, by Gaussian elimination on a flat array. */
#include "../harness.h"

KERNEL lu(int n, double *a) {
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      double factor = a[i * n + k] / a[k * n + k];
      a[i * n + k] = factor;
      for (int j = k + 1; j < n; j++)
        a[i * n + j] -= factor * a[k * n + j];
    }
}

void benchmark(const int *size) {
  int n = size[0];
  void *a = dominant_matrix(n);
  while (repeat())
    lu(n, a);
}
