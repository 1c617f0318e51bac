// Steps that update every row from a pivot row. The pivot changes during its own step, and the
// updates do not commute, so a copy taken at the wrong moment shows.

#include "harness.h"

// CHECK-DAG: blend: remark: optimized: {{.*}}split, tiled{{.*}}vectorized
// CHECK-DAG: ran: blend
KERNEL blend(int n, double a[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        a[i][j] = 0.999 * a[i][j] - 1e-4 * a[i][k] * a[k][j];
}

// CHECK-DAG: gauss_jordan: remark: optimized: {{.*}}split, tiled{{.*}}vectorized
// CHECK-DAG: ran: gauss_jordan
KERNEL gauss_jordan(int n, double a[n][n]) {
  for (int k = 0; k < n; k++) {
    double pivot = a[k][k];
    for (int j = 0; j < n; j++)
      a[k][j] /= pivot;
    for (int i = 0; i < n; i++)
      if (i != k) {
        double factor = 0.5 * a[i][k];
        for (int j = 0; j < n; j++)
          a[i][j] -= factor * a[k][j];
      }
  }
}

// CHECK-DAG: held_first_leg: remark: optimized: {{.*}}split, tiled{{.*}}vectorized
// CHECK-DAG: ran: held_first_leg
KERNEL held_first_leg(int n, double a[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++) {
      double leg = 0.9 * a[i][k];
      for (int j = 0; j < n; j++)
        if (leg + a[k][j] < a[i][j])
          a[i][j] = leg + a[k][j];
    }
}

int main(void) {
  EACH_SIZE(n, 403) {
    TRY(blend(n, dominant(n)));
    TRY(gauss_jordan(n, dominant(n)));
    TRY(held_first_leg(n, doubles(n * n)));
  }
}
