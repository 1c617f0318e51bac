/* C(i,j,k) = A(i,u,j,v) B(v,u,k), summed over u and v in a scalar, on flat arrays. */
#include "../harness.h"

KERNEL contraction(size_t n, size_t m, size_t p, const double *a, const double *b, double *c) {
  for (size_t k = 0; k < m; k++)
    for (size_t i = 0; i < n; i++)
      for (size_t j = 0; j < n; j++) {
        double sum = 0;
        for (size_t u = 0; u < p; u++)
          for (size_t v = 0; v < p; v++)
            sum += a[((i * p + u) * n + j) * p + v] * b[(v * p + u) * m + k];
        c[(i * n + j) * m + k] = sum;
      }
}

void benchmark(const int *size) {
  int n = size[0], m = size[1], p = size[2];
  void *a = doubles(n * p * n * p), *b = doubles(p * p * m), *c = doubles(n * n * m);
  while (repeat())
    contraction(n, m, p, a, b, c);
}
