// Nests that update a matrix from the part of it that is finished.

#include "harness.h"
#include <math.h>

// CHECK-DAG: cholesky: remark: optimized: {{.*}}vectorized
// CHECK-DAG: ran: cholesky
KERNEL cholesky(int n, double a[n][n]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++)
        a[i][j] -= a[i][k] * a[j][k];
      a[i][j] /= a[j][j];
    }
    for (int k = 0; k < i; k++)
      a[i][i] -= a[i][k] * a[i][k];
    a[i][i] = sqrt(a[i][i]);
  }
}

// CHECK-DAG: eliminate: remark: optimized: {{.*}}vectorized
// CHECK-DAG: ran: eliminate
KERNEL eliminate(int n, double a[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      a[i][k] /= a[k][k];
      for (int j = k + 1; j < n; j++)
        a[i][j] -= a[i][k] * a[k][j];
    }
}

// CHECK-DAG: solve_backward: remark: optimized: {{.*}}vectorized
// CHECK-DAG: ran: solve_backward
KERNEL solve_backward(int n, double upper[n][n], double x[n][n]) {
  for (int column = 0; column < n; column++)
    for (int i = n - 1; i >= 0; i--) {
      for (int k = i + 1; k < n; k++)
        x[i][column] -= upper[i][k] * x[k][column];
      x[i][column] /= upper[i][i];
    }
}

int main(void) {
  EACH_SIZE(n, 403) {
    TRY(cholesky(n, dominant(n)));
    TRY(eliminate(n, dominant(n)));
    TRY(solve_backward(n, dominant(n), doubles(n * n)));
  }
}
