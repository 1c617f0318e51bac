// Updates of rows that are shorter than a vector would wait for each other's masked stores, so they
// take the original code. Wider ones run under masks, half a strip or one vector at a time.

#include "harness.h"

// DEFAULT-DAG: polytile: narrow: optimized 0, too small 1,
KERNEL narrow(int n, int m, double a[n][m], const double *x, double *y) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      y[j] += a[i][j] * x[i];
}

// CHECK-DAG: ran: project
KERNEL project(int n, int m, double q[n][n], double a[n][m]) {
  for (int k = 0; k < n; k++)
    for (int j = 0; j < m; j++) {
      double dot = 0;
      for (int i = 0; i < n; i++)
        dot += q[k][i] * a[i][j];
      for (int i = 0; i < n; i++)
        a[i][j] -= 1e-2 * dot * q[k][i];
    }
}

int main(void) {
  volatile int three = 3;
  int n = 20000;
  TRY(narrow(n, three, doubles(3 * n), doubles(n), doubles(3)));
  n = 70;
  for (int m = 1; m < 70; m++)
    TRY(project(n, m, doubles(n * n), doubles(n * m)));
}
