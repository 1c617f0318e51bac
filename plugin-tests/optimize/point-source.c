// A store to one element, at a place that only the run knows, goes with the tile that holds it.

#include "harness.h"

// CHECK-DAG: driven: remark: optimized: {{.*}}skewed, tiled
// CHECK-DAG: ran: driven
KERNEL driven(int n, int steps, int row, int column, const double *drive, double e[n][n], double h[n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n; i++)
      for (int j = 1; j < n; j++)
        e[i][j] += 0.1 * (2 * h[i][j] - h[i - 1][j] - h[i][j - 1]);
    e[row][column] += drive[t];
    for (int i = 0; i < n - 1; i++)
      for (int j = 0; j < n - 1; j++)
        h[i][j] += 0.1 * (e[i + 1][j] + e[i][j + 1] - 2 * e[i][j]);
  }
}

int main(void) {
  EACH_SIZE(n, 1203) {
    for (int row = 0; row < n; row += n / 2 + 1)
      TRY(driven(n, 31, row, n - 1 - row, doubles(31), doubles(n * n), doubles(n * n)));
  }
}
