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

static double **rows(int n) {
  double **table = malloc(n * sizeof *table);
  for (int i = 0; i < n; i++)
    table[i] = doubles(n);
  return table;
}

int main(void) {
  EACH_SIZE(n, 203) TRY(product(n, rows(n), rows(n), rows(n)));
  EACH_SIZE(n, 203) TRY(shortest_paths(n, rows(n)));
  int n = 203;
  double **b = rows(n), **c = rows(n);
  c[150] = b[3];
  TRY(product(n, rows(n), b, c));
}
