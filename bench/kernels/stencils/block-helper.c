/* Heat flow in three dimensions; a helper makes one step and is called in both directions. */
#include "../harness.h"

static inline void advance(int n, int m, double from[n][n][m], double to[n][n][m]) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      for (int k = 1; k < m - 1; k++)
        to[i][j][k] = 0.4 * from[i][j][k] + 0.1 * (from[i - 1][j][k] + from[i + 1][j][k] + from[i][j - 1][k] +
                                                   from[i][j + 1][k] + from[i][j][k - 1] + from[i][j][k + 1]);
}

KERNEL block(int n, int m, int steps, double u[n][n][m], double next[n][n][m]) {
  for (int step = 0; step < steps; step += 2) {
    advance(n, m, u, next);
    advance(n, m, next, u);
  }
}

void benchmark(const int *size) {
  int n = size[0], m = size[1], steps = size[2];
  void *u = doubles(n * n * m), *next = doubles(n * n * m);
  while (repeat())
    block(n, m, steps, u, next);
}
