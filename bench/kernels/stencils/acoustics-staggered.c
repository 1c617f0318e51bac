/* Sound on a staggered grid: a nest for each velocity component, then one for pressure. */
#include "../harness.h"

KERNEL acoustics(int n, int m, int steps, double pressure[n][m], double down[n][m], double across[n][m]) {
  for (int step = 0; step < steps; step++) {
    for (int i = 0; i < n - 1; i++)
      for (int j = 0; j < m; j++)
        down[i][j] -= 0.4 * (pressure[i + 1][j] - pressure[i][j]);
    for (int i = 0; i < n; i++)
      for (int j = 0; j < m - 1; j++)
        across[i][j] -= 0.4 * (pressure[i][j + 1] - pressure[i][j]);
    for (int i = 1; i < n; i++)
      for (int j = 1; j < m; j++)
        pressure[i][j] -= 0.4 * (down[i][j] - down[i - 1][j] + across[i][j] - across[i][j - 1]);
  }
}

void benchmark(const int *size) {
  int n = size[0], m = size[1], steps = size[2];
  void *pressure = doubles(n * m), *down = doubles(n * m), *across = doubles(n * m);
  while (repeat())
    acoustics(n, m, steps, pressure, down, across);
}
