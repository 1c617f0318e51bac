// A scalar accumulator lives in the element that it ends in, or in a temporary if that element is
// still needed. Either frees the loops around it.

#include "harness.h"

// CHECK-DAG: in_its_element: remark: optimized: {{.*}}jammed, vectorized
// CHECK-DAG: ran: in_its_element
KERNEL in_its_element(int n, float a[n][n], float b[n][n], const float *bias, float c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = bias[j];
      for (int k = 0; k < n; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = sum > 1 ? sum : 0;
    }
}

// CHECK-DAG: expanded: remark: optimized: {{.*}}jammed, vectorized
// CHECK-DAG: ran: expanded
KERNEL expanded(int n, double a[n][n], double b[n][n], double c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = 1.5 * sum + 0.3 * c[i][j];
    }
}

// FORCED-DAG: ran: escaping
KERNEL escaping(int n, double a[n][n], double b[n][n], double c[n][n], double *last) {
  double sum = -1;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
  *last = sum;
}

int main(void) {
  EACH_SIZE(n, 203) {
    TRY(in_its_element(n, floats(n * n), floats(n * n), floats(n), floats(n * n)));
    TRY(expanded(n, doubles(n * n), doubles(n * n), doubles(n * n)));
    TRY(escaping(n, doubles(n * n), doubles(n * n), doubles(n * n), doubles(1)));
  }
}
