// A work array that every iteration reuses gets a copy for each. The caller's ends with the values of
// the last iteration.

#include "harness.h"

// CHECK-DAG: callers: remark: optimized: {{.*}}jammed, vectorized
// CHECK-DAG: ran: callers
KERNEL callers(int n, double x[n][n], double basis[n][n], double *work) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      work[j] = 0;
      for (int k = 0; k < n; k++)
        work[j] += x[i][k] * basis[k][j];
    }
    for (int j = 0; j < n; j++)
      x[i][j] = work[j];
  }
}

// CHECK-DAG: ran: local
KERNEL local(int n, double diagonal[n][64], double x[n][64]) {
  for (int i = 0; i < n; i++) {
    double ratio[64];
    ratio[0] = 1 / (3 + diagonal[i][0]);
    for (int j = 1; j < 64; j++) {
      ratio[j] = 1 / (3 + diagonal[i][j] - ratio[j - 1]);
      x[i][j] = (x[i][j] + x[i][j - 1]) * ratio[j];
    }
    for (int j = 62; j >= 0; j--)
      x[i][j] += ratio[j] * x[i][j + 1];
  }
}

int main(void) {
  EACH_SIZE(n, 203) {
    TRY(callers(n, doubles(n * n), doubles(n * n), doubles(n)));
    TRY(local(n, doubles(n * 64), doubles(n * 64)));
  }
}
