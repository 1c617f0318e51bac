// Two nests that pass over one matrix share strips of it, if they can.

#include "harness.h"

// CHECK-DAG: normal_equations: remark: optimized: fused
// CHECK-DAG: normal_equations: remark: optimized: fused with the nest before it
// CHECK-DAG: ran: normal_equations
KERNEL normal_equations(int n, double a[n][n], const double *x, double *y, double *z) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      y[i] += a[i][j] * x[j];
  for (int j = 0; j < n; j++) {
    z[j] = 0;
    for (int i = 0; i < n; i++)
      z[j] += a[i][j] * y[i];
    z[j] /= 3;
  }
}

// The second nest needs all of the first, so each keeps its own plan.
// DEFAULT-DAG: twice: remark: optimized: vectorized
// DEFAULT-DAG: twice: remark: optimized: vectorized
// CHECK-DAG: ran: twice
KERNEL twice(int n, double a[n][n], const double *x, double *y, double *z) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      y[i] += a[i][j] * x[j];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      z[i] += a[i][j] * y[j];
}

int main(void) {
  EACH_SIZE(n, 1503) {
    TRY(normal_equations(n, doubles(n * n), doubles(n), doubles(n), doubles(n)));
    TRY(twice(n, doubles(n * n), doubles(n), doubles(n), doubles(n)));
  }
}
