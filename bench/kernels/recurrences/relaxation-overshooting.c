/* Successive over-relaxation for Poisson's equation, on a flat array. */
#include "../harness.h"

KERNEL relaxation(size_t n, size_t m, size_t sweeps, double *u, const double *source) {
  for (size_t sweep = 0; sweep < sweeps; sweep++)
    for (size_t i = 1; i + 1 < n; i++)
      for (size_t j = 1; j + 1 < m; j++) {
        size_t at = i * m + j;
        double target = 0.25 * (u[at - m] + u[at - 1] + u[at + 1] + u[at + m] - source[at]);
        u[at] += 1.5 * (target - u[at]);
      }
}

void benchmark(const int *size) {
  int n = size[0], m = size[1], sweeps = size[2];
  void *u = doubles(n * m), *source = doubles(n * m);
  while (repeat())
    relaxation(n, m, sweeps, u, source);
}
