// Products get cache and register tiles whatever their type, operator and layout, with edges in
// every dimension.

#include "harness.h"

// CHECK-DAG: rectangular: remark: optimized: {{.*}}tiled, packed, jammed, vectorized
// CHECK-DAG: ran: rectangular
KERNEL rectangular(int n, int m, int depth, double a[n][depth], double b[depth][m], double c[n][m]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < depth; k++)
        c[i][j] += a[i][k] * b[k][j];
}

// CHECK-DAG: transposed: remark: optimized: {{.*}}packed{{.*}}vectorized
// CHECK-DAG: ran: transposed
KERNEL transposed(int n, int stride, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * stride + j] += a[i * stride + k] * b[j * stride + k];
}

// CHECK-DAG: widening: remark: optimized: {{.*}}vectorized
// CHECK-DAG: ran: widening
KERNEL widening(int n, const int8_t *a, const int8_t *b, int *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

int main(void) {
  EACH_SIZE(n, 301) {
    int m = n + 5, depth = n + 2;
    TRY(rectangular(n, m, depth, doubles(n * depth), doubles(depth * m), doubles(n * m)));
    TRY(transposed(n, m, floats(n * m), floats(n * m), floats(n * m)));
    TRY(widening(n, random_bytes(n * n), random_bytes(n * n), integers(n * n)));
  }
}
