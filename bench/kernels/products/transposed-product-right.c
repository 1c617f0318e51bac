/* C = A B' / 3 + C / 2, each element summed in a scalar from two rows. */
#include "../harness.h"

KERNEL transposed_product(size_t n, size_t m, size_t p, const double *a, const double *b, double *c) {
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < m; j++) {
      double sum = 0;
      for (size_t k = 0; k < p; k++)
        sum += a[i * p + k] * b[j * p + k];
      c[i * m + j] = sum / 3 + 0.5 * c[i * m + j];
    }
}

void benchmark(const int *size) {
  int n = size[0], m = size[1], p = size[2];
  void *a = doubles(n * p), *b = doubles(p * m), *c = doubles(n * m);
  while (repeat())
    transposed_product(n, m, p, a, b, c);
}
