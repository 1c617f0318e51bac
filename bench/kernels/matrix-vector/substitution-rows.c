/* Solves T x = b in place, T lower triangular, with one dot product for each unknown. */
#include "../harness.h"

KERNEL substitution(int n, const double *t, double *x) {
  for (int i = 0; i < n; i++) {
    double rest = x[i];
    for (int k = 0; k < i; k++)
      rest -= t[i * n + k] * x[k];
    x[i] = rest / t[i * n + i];
  }
}

void benchmark(const int *size) {
  int n = size[0];
  void *t = dominant_matrix(n), *x = doubles(n);
  while (repeat())
    substitution(n, t, x);
}
