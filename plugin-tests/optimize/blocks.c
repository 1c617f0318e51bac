// A nest inside the programmer's own tiles is planned for the size of a tile.

#include "harness.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))

// CHECK-DAG: product_block: remark: optimized: {{.*}}vectorized
// CHECK-DAG: ran: product_block
KERNEL product_block(int n, double a[n][n], double b[n][n], double c[n][n]) {
  int size = MIN(n, 96);
  for (int i = 0; i < size; i++)
    for (int j = 0; j < size; j++)
      for (int k = 0; k < size; k++)
        c[i][j] += a[i][k] * b[k][j];
}

// DEFAULT-DAG: transposed_block: remark: not optimized: no other order
// FORCED-DAG: ran: transposed_block
KERNEL transposed_block(int n, double a[n][n], double b[n][n]) {
  int size = MIN(n, 24);
  for (int i = 0; i < size; i++)
    for (int j = 0; j < size; j++)
      b[j][i] = a[i][j];
}

int main(void) {
  EACH_SIZE(n, 101) {
    TRY(product_block(n, doubles(n * n), doubles(n * n), doubles(n * n)));
    TRY(transposed_block(n, doubles(n * n), doubles(n * n)));
  }
}
