/* C += A B through OpenBLAS: the yardstick for products/product-*.c. */
#include "harness.h"

#include <cblas.h>
#include <stdio.h>

void benchmark(const int *size) {
  int n = size[0], m = size[1], p = size[2];
  double *a = doubles(n * p), *b = doubles(p * m), *c = doubles(n * m);
  openblas_set_num_threads(1);
  printf("%s\n", openblas_get_corename());
  while (repeat())
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, m, p, 1, a, p, b, m, 1, c, m);
}
