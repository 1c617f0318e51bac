/* Modified Gram-Schmidt in place: each column is cleared of all earlier ones, then scaled. */
#include "../harness.h"

KERNEL orthogonalize(int n, int m, double a[n][m], double r[m][m]) {
  for (int j = 0; j < m; j++) {
    for (int k = 0; k < j; k++) {
      double dot = 0;
      for (int i = 0; i < n; i++)
        dot += a[i][k] * a[i][j];
      r[k][j] = dot;
      for (int i = 0; i < n; i++)
        a[i][j] -= dot * a[i][k];
    }
    double square = 0;
    for (int i = 0; i < n; i++)
      square += a[i][j] * a[i][j];
    r[j][j] = sqrt(square);
    for (int i = 0; i < n; i++)
      a[i][j] /= r[j][j];
  }
}

void benchmark(const int *size) {
  int n = size[0], m = size[1];
  void *a = doubles(n * m), *r = doubles(m * m);
  while (repeat())
    orthogonalize(n, m, a, r);
}
