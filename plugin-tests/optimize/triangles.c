// Register tiles that cross a diagonal leave the other triangle alone.

#include "harness.h"

// CHECK-DAG: lower_result: remark: optimized: {{.*}}jammed, vectorized
// CHECK-DAG: ran: lower_result
KERNEL lower_result(int n, double a[n][n], double c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * a[j][k];
}

// CHECK-DAG: in_place: remark: optimized: {{.*}}vectorized
// CHECK-DAG: ran: in_place
KERNEL in_place(int n, double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      for (int k = i + 1; k < n; k++)
        b[i][j] += a[k][i] * b[k][j];
      b[i][j] *= 0.7;
    }
}

int main(void) {
  EACH_SIZE(n, 203) {
    TRY(lower_result(n, doubles(n * n), doubles(n * n)));
    TRY(in_place(n, doubles(n * n), doubles(n * n)));
  }
}
