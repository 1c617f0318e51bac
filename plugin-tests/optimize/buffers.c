// A packed operand is used in fewer lanes than its neighbours: its first column is not theirs.

#include "harness.h"

// CHECK-DAG: lower_product: remark: optimized: {{.*}}vectorized
// CHECK-DAG: ran: lower_product
KERNEL lower_product(int n, double a[n][n], double b[n][n], double c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < i; k++)
        sum -= a[k][i] * b[j][k];
      c[i][j] += sum;
    }
}

// With a constant size, no cache tile starts the strips.
// CHECK-DAG: fixed_factors: remark: optimized: {{.*}}vectorized
// CHECK-DAG: ran: fixed_factors
KERNEL fixed_factors(double a[120][120]) {
  for (int i = 0; i < 120; i++) {
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++)
        a[i][j] -= a[i][k] * a[k][j];
      a[i][j] /= a[j][j];
    }
    for (int j = i; j < 120; j++)
      for (int k = 0; k < i; k++)
        a[i][j] -= a[i][k] * a[k][j];
  }
}

int main(void) {
  EACH_SIZE(n, 289) {
    TRY(lower_product(n, doubles(n * n), doubles(n * n), doubles(n * n)));
  }
  int n = 120;
  TRY(fixed_factors(dominant(n)));
}
