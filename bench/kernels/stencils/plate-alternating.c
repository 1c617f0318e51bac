/* Jacobi iteration for Laplace's equation, two steps at a time between two grids. */
#include "../harness.h"

KERNEL plate(int n, int m, int steps, double u[n][m], double next[n][m]) {
  for (int step = 0; step < steps; step += 2) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        next[i][j] = 0.25 * (u[i - 1][j] + u[i][j - 1] + u[i][j + 1] + u[i + 1][j]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        u[i][j] = 0.25 * (next[i - 1][j] + next[i][j - 1] + next[i][j + 1] + next[i + 1][j]);
  }
}

void benchmark(const int *size) {
  int n = size[0], m = size[1], steps = size[2];
  void *u = doubles(n * m), *next = doubles(n * m);
  while (repeat())
    plate(n, m, steps, u, next);
}
