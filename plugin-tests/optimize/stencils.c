// Stencils are skewed and tiled across time.

#include "harness.h"

// CHECK-DAG: plate: remark: optimized: {{.*}}skewed{{.*}}tiled
// CHECK-DAG: ran: plate
KERNEL plate(int n, int steps, double u[n][n], double next[n][n]) {
  for (int step = 0; step < steps; step++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        next[i][j] = 0.25 * (u[i - 1][j] + u[i][j - 1] + u[i][j + 1] + u[i + 1][j]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[i][j] = 0.25 * (next[i - 1][j] + next[i][j - 1] + next[i][j + 1] + next[i + 1][j]);
  }
}

// FORCED-DAG: ran: rod
KERNEL rod(int n, int steps, double *u, double *next) {
  for (int step = 0; step < steps; step++) {
    for (int i = 1; i < n - 1; i++)
      next[i] = 0.5 * u[i] + 0.25 * (u[i - 1] + u[i + 1]);
    for (int i = 1; i < n - 1; i++)
      u[i] = 0.5 * next[i] + 0.25 * (next[i - 1] + next[i + 1]);
  }
}

int main(void) {
  EACH_SIZE(n, 1203) {
    TRY(plate(n, 131, doubles(n * n), doubles(n * n)));
    TRY(rod(n * n, 37, doubles(n * n), doubles(n * n)));
  }
}
