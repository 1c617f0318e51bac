// Stores to the borders of a grid, and a line that is recorded at each step, go with their time tiles.

#include "harness.h"

// The order of the four stores matters at the corners.
// CHECK-DAG: insulated: remark: optimized: {{.*}}skewed, tiled
// CHECK-DAG: ran: insulated
KERNEL insulated(int n, int steps, int line, double u[n][n], double v[n][n], double record[steps][n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        v[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
    for (int i = 0; i < n; i++) {
      v[0][i] = v[1][i];
      v[n - 1][i] = 0.5 * v[n - 2][i];
      v[i][0] = v[i][1];
      v[i][n - 1] = 0.5 * v[i][n - 2];
    }
    for (int j = 0; j < n; j++)
      record[t][j] = v[line][j];
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        u[i][j] = v[i][j];
  }
}

// Both loads come before both stores, so these cannot run one after the other.
KERNEL exchanged(int n, int steps, double u[n][n]) {
  for (int t = 0; t < steps; t++)
    for (int j = 0; j < n; j++) {
      double top = u[0][j], bottom = u[n - 1][j];
      u[0][j] = bottom + t;
      u[n - 1][j] = 2 * top;
    }
}

// The grid fills only a corner of its array.
// CHECK-DAG: polytile: in_a_corner: optimized {{[1-9][0-9]*}}, too small {{[0-9]+}}, overlap 0, assumption 0
KERNEL in_a_corner(int n, int steps, double u[][1100], double v[][1100]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++)
      u[i][n - 1] = 0.5 * u[i][n - 2];
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        v[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[i][j] = v[i][j];
  }
}

// A fixed row belongs to its table.
// CHECK-DAG: in_rows: remark: optimized: {{.*}}skewed, tiled
// CHECK-DAG: polytile: in_rows: optimized {{[1-9][0-9]*}}, too small {{[0-9]+}}, overlap 0, assumption 0
KERNEL in_rows(int n, int steps, double **u, double **v) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        v[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
    for (int j = 0; j < n; j++) {
      u[0][j] = v[1][j];
      u[n - 1][j] = v[n - 2][j];
    }
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[i][j] = v[i][j];
  }
}

static double **rows(int n) {
  double **table = malloc(n * sizeof *table), *all = doubles(n * n);
  for (int i = 0; i < n; i++)
    table[i] = all + (n - 1 - i) * n;
  return table;
}

int main(void) {
  EACH_SIZE(n, 1003) {
    if (n < 2)
      continue;
    TRY(insulated(n, 31, n / 3, doubles(n * n), doubles(n * n), doubles(31 * n)));
    TRY(exchanged(n, 5, doubles(n * n)));
    TRY(in_a_corner(n, 31, doubles(n * 1100), doubles(n * 1100)));
    TRY(in_rows(n, 31, rows(n), rows(n)));
  }
}
