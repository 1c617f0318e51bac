// A scalar that carries an element from one iteration to the next is that element, unless a store
// has changed it since.

#include "harness.h"

// CHECK-DAG: sliding: remark: optimized: {{.*}}skewed, tiled
// CHECK-DAG: ran: sliding
KERNEL sliding(int n, int steps, double a[n][n], double b[n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) {
      double left = a[i][0], middle = a[i][1];
      for (int j = 1; j < n - 1; j++) {
        double right = a[i][j + 1];
        b[i][j] = 0.2 * (left + middle + right + a[i - 1][j] + a[i + 1][j]);
        left = middle;
        middle = right;
      }
    }
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i][j] = b[i][j];
  }
}

// FORCED-DAG: ran: old_values
KERNEL old_values(int n, double a[n][n]) {
  for (int i = 0; i < n; i++) {
    double before = a[i][0];
    for (int j = 1; j < n; j++) {
      double now = a[i][j];
      a[i][j] = now - 0.3 * before;
      before = now;
    }
  }
}

// FORCED-DAG: ran: other_start
KERNEL other_start(int n, double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++) {
    double before = a[i][n - 1];
    for (int j = 1; j < n; j++) {
      double now = a[i][j];
      b[i][j] = now - 0.3 * before;
      before = now;
    }
  }
}

int main(void) {
  EACH_SIZE(n, 1203) {
    TRY(sliding(n, 21, doubles(n * n), doubles(n * n)));
    TRY(old_values(n, doubles(n * n)));
    TRY(other_start(n, doubles(n * n), doubles(n * n)));
  }
}
