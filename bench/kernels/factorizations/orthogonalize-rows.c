/* Modified Gram-Schmidt on m rows of length n: each is scaled, then removed from all later ones. */
#include "../harness.h"

KERNEL orthogonalize(int n, int m, double *a, double *r) {
  for (int k = 0; k < m; k++) {
    double square = 0;
    for (int i = 0; i < n; i++)
      square += a[k * n + i] * a[k * n + i];
    double length = r[k * m + k] = sqrt(square);
    for (int i = 0; i < n; i++)
      a[k * n + i] /= length;
    for (int j = k + 1; j < m; j++) {
      double dot = 0;
      for (int i = 0; i < n; i++)
        dot += a[k * n + i] * a[j * n + i];
      r[k * m + j] = dot;
      for (int i = 0; i < n; i++)
        a[j * n + i] -= dot * a[k * n + i];
    }
  }
}

void benchmark(const int *size) {
  int n = size[0], m = size[1];
  void *a = doubles(n * m), *r = doubles(m * m);
  while (repeat())
    orthogonalize(n, m, a, r);
}
