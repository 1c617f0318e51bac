// Matrices that are tables of row pointers. The check finds a row that two tables share.

#include "harness.h"

// CHECK-DAG: product: remark: optimized: {{.*}}jammed, vectorized
// CHECK-DAG: polytile: product: optimized {{[1-9][0-9]*}}, too small {{[0-9]+}}, overlap 1, assumption 0
KERNEL product(int n, double **a, double **b, double **c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

// A store that depends on data still has its row.
// CHECK-DAG: polytile: shortest_paths: optimized {{[1-9][0-9]*}}, too small {{[0-9]+}}, overlap 0, assumption 0
KERNEL shortest_paths(int n, double **d) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (d[i][k] * d[i][k] + d[k][j] < d[i][j])
          d[i][j] = d[i][k] * d[i][k] + d[k][j];
}

// The table ends with the last row in use, before the loop does.
KERNEL every_fourth(int n, double **a) {
  for (int i = 1; i < n; i++)
    if (i % 4 == 1)
      for (int j = 0; j < 9; j++)
        a[i][j] += a[i - 1][j];
}

// The divisor may lie in a column that is only read, but not in one that is written.
// CHECK-DAG: polytile: reflect: optimized {{[1-9][0-9]*}}, too small {{[0-9]+}}, overlap 1, assumption 0
KERNEL reflect(int n, double **q, const double *divisor) {
  for (int j = 1; j < n; j++) {
    double dot = 0;
    for (int i = 0; i < n; i++)
      dot += q[i][0] * q[i][j];
    dot /= *divisor;
    for (int i = 0; i < n; i++)
      q[i][j] -= dot * q[i][0];
  }
}

static double **rows(int n) {
  double **table = malloc(n * sizeof *table);
  for (int i = 0; i < n; i++)
    table[i] = doubles(n);
  return table;
}

int main(void) {
  EACH_SIZE(n, 203) TRY(product(n, rows(n), rows(n), rows(n)));
  EACH_SIZE(n, 203) TRY(shortest_paths(n, rows(n)));
  EACH_SIZE(n, 8) {
    int count = n < 2 ? 0 : (n - 2) / 4 * 4 + 2;
    double **table = random_bytes(count * sizeof *table);
    for (int i = 0; i < count; i++)
      table[i] = doubles(9);
    every_fourth(n, table);
    // Addresses differ from run to run.
    for (int i = 0; i < count; i++)
      table[i] = 0;
    TRY((void)0);
  }
  int n = 203;
  double **b = rows(n), **c;
  TRY(reflect(n, b, &b[5][0]));
  b = rows(n);
  TRY(reflect(n, b, &b[5][1]));
  b = rows(n), c = rows(n);
  c[150] = b[3];
  TRY(product(n, rows(n), b, c));
}
