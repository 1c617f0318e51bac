/* Jacobi iteration for Laplace's equation on flat arrays, copying back after each step. */
#include "../harness.h"

KERNEL plate(int n, int m, int steps, double *u, double *next) {
  for (int step = 0; step < steps; step++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        next[i * m + j] =
            0.25 * (u[(i - 1) * m + j] + u[i * m + j - 1] + u[i * m + j + 1] + u[(i + 1) * m + j]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        u[i * m + j] = next[i * m + j];
  }
}

void benchmark(const int *size) {
  int n = size[0], m = size[1], steps = size[2];
  void *u = doubles(n * m), *next = doubles(n * m);
  while (repeat())
    plate(n, m, steps, u, next);
}
