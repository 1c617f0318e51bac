/* Sound on a staggered grid in flat arrays, with both velocity components in one nest. */
#include "../harness.h"

KERNEL acoustics(long n, long m, long steps, double *pressure, double *down, double *across) {
  for (long step = 0; step < steps; step++) {
    for (long i = 0; i < n - 1; i++)
      for (long j = 0; j < m - 1; j++) {
        long at = i * m + j;
        down[at] -= 0.4 * (pressure[at + m] - pressure[at]);
        across[at] -= 0.4 * (pressure[at + 1] - pressure[at]);
      }
    for (long i = 1; i < n; i++)
      for (long j = 1; j < m; j++) {
        long at = i * m + j;
        pressure[at] -= 0.4 * (down[at] - down[at - m] + across[at] - across[at - 1]);
      }
  }
}

void benchmark(const int *size) {
  int n = size[0], m = size[1], steps = size[2];
  void *pressure = doubles(n * m), *down = doubles(n * m), *across = doubles(n * m);
  while (repeat())
    acoustics(n, m, steps, pressure, down, across);
}
