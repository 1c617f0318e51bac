/* A = L U in place without pivoting: step k finishes row k of U and column k of L. */
#include "../harness.h"

KERNEL lu(int n, double a[n][n]) {
  for (int k = 0; k < n; k++) {
    for (int j = k; j < n; j++) {
      double rest = a[k][j];
      for (int s = 0; s < k; s++)
        rest -= a[k][s] * a[s][j];
      a[k][j] = rest;
    }
    for (int i = k + 1; i < n; i++) {
      double rest = a[i][k];
      for (int s = 0; s < k; s++)
        rest -= a[i][s] * a[s][k];
      a[i][k] = rest / a[k][k];
    }
  }
}

void benchmark(const int *size) {
  int n = size[0];
  void *a = dominant_matrix(n);
  while (repeat())
    lu(n, a);
}
