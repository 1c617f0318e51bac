/* Gauss-Seidel sweeps for Poisson's equation, in place. */
#include "../harness.h"

KERNEL relaxation(int n, int m, int sweeps, double u[n][m], double source[n][m]) {
  for (int sweep = 0; sweep < sweeps; sweep++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        u[i][j] = 0.25 * (u[i - 1][j] + u[i][j - 1] + u[i][j + 1] + u[i + 1][j] - source[i][j]);
}

void benchmark(const int *size) {
  int n = size[0], m = size[1], sweeps = size[2];
  void *u = doubles(n * m), *source = doubles(n * m);
  while (repeat())
    relaxation(n, m, sweeps, u, source);
}
