// A recurrence keeps its order while its neighbours run beside it.

#include "harness.h"

// CHECK-DAG: along_rows: remark: optimized: {{.*}}{{jammed|vectorized}}
// CHECK-DAG: ran: along_rows
KERNEL along_rows(int n, float in[n][n], float out[n][n]) {
  for (int i = 0; i < n; i++) {
    float previous = 0, earlier = 0;
    for (int j = 0; j < n; j++) {
      out[i][j] = 0.3f * in[i][j] + 0.5f * previous - 0.1f * earlier;
      earlier = previous;
      previous = out[i][j];
    }
  }
}

// CHECK-DAG: down_columns: remark: optimized: {{.*}}interchanged
// CHECK-DAG: ran: down_columns
KERNEL down_columns(int n, double x[n][n]) {
  for (int j = 0; j < n; j++)
    for (int i = 1; i < n; i++)
      x[i][j] += 0.3 * x[i - 1][j];
}

// CHECK-DAG: in_both_directions: remark: optimized: {{.*}}skewed
// CHECK-DAG: ran: in_both_directions
KERNEL in_both_directions(int n, int sweeps, double u[n][n]) {
  for (int sweep = 0; sweep < sweeps; sweep++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[i][j] = 0.24 * (u[i - 1][j] + u[i][j - 1] + u[i][j + 1] + u[i + 1][j]);
}

// CHECK-DAG: with_running_sum: remark: optimized: {{.*}}distributed
// CHECK-DAG: ran: with_running_sum
KERNEL with_running_sum(int n, double x[n][n], double *totals, double *sums) {
  for (int j = 0; j < n; j++) {
    totals[j] = 0;
    for (int i = 0; i < n; i++)
      totals[j] = 0.5 * totals[j] + x[i][j];
    sums[j + 1] = sums[j] + totals[j];
  }
}

int main(void) {
  EACH_SIZE(n, 1003) {
    TRY(along_rows(n, floats(n * n), floats(n * n)));
    TRY(down_columns(n, doubles(n * n)));
    TRY(with_running_sum(n, doubles(n * n), doubles(n), doubles(n + 1)));
    TRY(in_both_directions(n, 21, doubles(n * n)));
  }
}
