// A short loop of constant length is planned for as the expression that it spells.

#include "harness.h"

#define NEIGHBOURS(to, from)                          \
  for (int i = 1; i < n - 1; i++)                     \
    for (int j = 1; j < n - 1; j++) {                 \
      float sum = 0;                                  \
      for (int down = -1; down <= 1; down++)          \
        for (int across = -1; across <= 1; across++)  \
          if (down || across)                         \
            sum += from[i + down][j + across];        \
      to[i][j] = 0.12f * sum;                         \
    }

// Large arrays are worth time tiles even for a few steps.
// DEFAULT-DAG: smooth: remark: optimized: {{.*}}skewed, tiled
// CHECK-DAG: ran: smooth
KERNEL smooth(int n, int steps, float a[n][n], float b[n][n]) {
  for (int step = 0; step < steps; step++) {
    NEIGHBOURS(b, a)
    NEIGHBOURS(a, b)
  }
}

// DEFAULT-DAG: diameter: remark: optimized: {{.*}}vectorized
// CHECK-DAG: ran: diameter
KERNEL diameter(int n, double points[n][3], double *out) {
  double most = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) {
      double square = 0;
      for (int k = 0; k < 3; k++)
        square += (points[i][k] - points[j][k]) * (points[i][k] - points[j][k]);
      if (square > most)
        most = square;
    }
  *out = most;
}

int main(void) {
  EACH_SIZE(n, 1503) {
    TRY(smooth(n, 7, floats(n * n), floats(n * n)));
    TRY(diameter(n, doubles(3 * n), doubles(1)));
  }
}
