/* Heat flow in one dimension, through the flux between neighbouring cells. */
#include "../harness.h"

KERNEL rod(size_t n, size_t steps, double *u, double *flux) {
  for (size_t step = 0; step < steps; step++) {
    for (size_t i = 1; i < n; i++)
      flux[i] = 0.25 * (u[i] - u[i - 1]);
    for (size_t i = 1; i + 1 < n; i++)
      u[i] += flux[i + 1] - flux[i];
  }
}

void benchmark(const int *size) {
  int n = size[0], steps = size[1];
  void *u = doubles(n), *next = doubles(n);
  while (repeat())
    rod(n, steps, u, next);
}
