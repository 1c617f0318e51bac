/* G = A' A: the upper triangle is summed in a scalar and stored on both sides. */
#include "../harness.h"

KERNEL gram_matrix(int n, int p, const double *a, double *gram) {
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < p; k++)
        sum += a[k * n + i] * a[k * n + j];
      gram[i * n + j] = gram[j * n + i] = sum;
    }
}

void benchmark(const int *size) {
  int n = size[0], p = size[1];
  void *a = doubles(n * p), *gram = doubles(n * n);
  while (repeat())
    gram_matrix(n, p, a, gram);
}
