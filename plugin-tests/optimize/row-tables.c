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

static double **rows(int n) {
  double **table = malloc(n * sizeof *table);
  for (int i = 0; i < n; i++)
    table[i] = doubles(n);
  return table;
}

int main(void) {
  EACH_SIZE(n, 203) TRY(product(n, rows(n), rows(n), rows(n)));
  int n = 203;
  double **b = rows(n), **c = rows(n);
  c[150] = b[3];
  TRY(product(n, rows(n), b, c));
}
