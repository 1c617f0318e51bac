// Sweeps over several fields in one time step run in one loop, where each takes the neighbours that the
// others have just stored from registers. A border that is set in between does not keep them apart.
//
// RUN: env POLYTILE_LOG=debug %clang %flags -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=PLAN

#include "harness.h"

// PLAN: chosen {{.*}} S0; {{.*}}vector{{[0-9x]+}} {S1; S2; S3}
// CHECK-DAG: ran: staggered
KERNEL staggered(int n, int steps, double u[n][n], double v[n][n], double p[n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int j = 0; j < n; j++)
      v[0][j] = t;
    for (int i = 1; i < n; i++)
      for (int j = 0; j < n; j++)
        v[i][j] -= 0.5 * (p[i][j] - p[i - 1][j]);
    for (int i = 0; i < n; i++)
      for (int j = 1; j < n; j++)
        u[i][j] -= 0.5 * (p[i][j] - p[i][j - 1]);
    for (int i = 0; i < n - 1; i++)
      for (int j = 0; j < n - 1; j++)
        p[i][j] -= 0.7 * (u[i][j + 1] - u[i][j] + v[i + 1][j] - v[i][j]);
  }
}

// Some of the elements are stored again, on a condition, before they are read.
// FORCED-DAG: ran: clipped
KERNEL clipped(int n, int steps, float a[n][n], float b[n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) {
        b[i][j] = 0.3f * (a[i][j - 1] + a[i][j + 1] + a[i - 1][j]);
        if (a[i + 1][j] < 0.2f)
          b[i][j] = 1;
      }
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i][j] = 0.3f * (b[i][j + 1] + b[i][j - 1] + b[i + 1][j]);
  }
}

int main(void) {
  EACH_SIZE(n, 803) {
    TRY(staggered(n, 30, doubles(n * n), doubles(n * n), doubles(n * n)));
    TRY(clipped(n, 30, floats(n * n), floats(n * n)));
  }
}
