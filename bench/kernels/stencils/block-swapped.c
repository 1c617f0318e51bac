/* Heat flow in three dimensions on flat arrays, whose pointers are swapped after each step. */
#include "../harness.h"

KERNEL block(int n, int m, int steps, double *u, double *next) {
  int plane = n * m;
  for (int step = 0; step < steps; step++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        for (int k = 1; k < m - 1; k++) {
          int at = i * plane + j * m + k;
          next[at] = 0.4 * u[at] +
                     0.1 * (u[at - plane] + u[at + plane] + u[at - m] + u[at + m] + u[at - 1] + u[at + 1]);
        }
    double *old = u;
    u = next;
    next = old;
  }
}

void benchmark(const int *size) {
  int n = size[0], m = size[1], steps = size[2];
  void *u = doubles(n * n * m), *next = doubles(n * n * m);
  while (repeat())
    block(n, m, steps, u, next);
}
