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

// The nest reads all of the matrix anyway, so the loads behind `&&` need no masks and can be copied.
// CHECK-DAG: with_missing_edges: remark: optimized: {{.*}}tiled{{.*}}vectorized
// CHECK-DAG: ran: with_missing_edges
KERNEL with_missing_edges(int n, int a[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (a[i][k] < 700 && a[k][j] < 700 && a[i][k] + a[k][j] < a[i][j])
          a[i][j] = a[i][k] + a[k][j];
}

// Only the first half of `b` is read for sure, and the second does not exist.
// FORCED-DAG: ran: half_is_sure
KERNEL half_is_sure(int n, const int *wanted, const int b[n][n], int c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      c[j][i] = 2 * i < n ? b[i][j] : 0;
      if (wanted[i] > 0)
        c[j][i] += b[i][j];
    }
}

static int *first_half(int n) {
  int *wanted = integers(n);
  for (int i = n / 2; i < n; i++)
    wanted[i] = 0;
  return wanted;
}

int main(void) {
  EACH_SIZE(n, 403) {
    TRY(blend(n, dominant(n)));
    TRY(gauss_jordan(n, dominant(n)));
    TRY(held_first_leg(n, doubles(n * n)));
    TRY(with_missing_edges(n, integers(n * n)));
    TRY(half_is_sure(n, first_half(n), integers((n + 1) / 2 * n), integers(n * n)));
  }
}
