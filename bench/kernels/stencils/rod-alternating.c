/* Heat flow in one dimension, two steps at a time between two arrays. */
#include "../harness.h"

KERNEL rod(int n, int steps, double *u, double *next) {
  for (int step = 0; step < steps; step += 2) {
    for (int i = 1; i < n - 1; i++)
      next[i] = 0.5 * u[i] + 0.25 * (u[i - 1] + u[i + 1]);
    for (int i = 1; i < n - 1; i++)
      u[i] = 0.5 * next[i] + 0.25 * (next[i - 1] + next[i + 1]);
  }
}

void benchmark(const int *size) {
  int n = size[0], steps = size[1];
  void *u = doubles(n), *next = doubles(n);
  while (repeat())
    rod(n, steps, u, next);
}
