// Threads give the same bits, however many there are and wherever the nest is called from.
//
// REQUIRES: openmp
// RUN: export OMP_WAIT_POLICY=passive OMP_NUM_THREADS=2
// DEFINE: %{others} = for count in 1 5; do OMP_NUM_THREADS=$count %t.exe | diff - %t.exe.expected || exit 1; done
// RUN: %compare parallel %plain_clang %flags -fopenmp %s -lm | FileCheck %s
// RUN: %{others}
// RUN: %compare 'parallel force' %plain_clang %flags -fopenmp %s -lm | FileCheck %s
// RUN: %{others}
// RUN: %compare 'parallel force tile-size=4' %plain_clang %flags -fopenmp %s -lm | FileCheck %s
// RUN: %{others}

#include "harness.h"
#include "product.h"
#include <errno.h>
#include <math.h>

// CHECK-DAG: product: remark: optimized: {{.*}}packed{{.*}}parallelized
// CHECK-DAG: ran: product
KERNEL product(PRODUCT_PARAMETERS) { PRODUCT_LOOPS }

// CHECK-DAG: roots: remark: optimized: {{.*}}parallelized
// CHECK-DAG: ran: roots
KERNEL roots(int n, double a[n][n], double c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i][k] * a[j][k];
      c[i][j] = sqrt(sum + c[i][j]);
    }
}

// Only the tiles of columns are independent, and they are few.
// CHECK-DAG: in_place: remark: optimized: {{.*}}parallelized
// CHECK-DAG: ran: in_place
KERNEL in_place(int n, double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = i + 1; k < n; k++)
        b[i][j] += a[k][i] * b[k][j];
}

int main(void) {
  EACH_SIZE(n, 301) {
    TRY(product(PRODUCT_ARGUMENTS));
    TRY(roots(n, doubles(n * n), doubles(n * n)));
    TRY(in_place(n, doubles(n * n), doubles(n * n)));
  }

  // Whichever thread meets the negative argument, the caller's errno is set.
  int n = 301;
  double *a = doubles(n * n), *c = doubles(n * n);
  c[n * n / 2] = -1e9;
  errno = 0;
  roots(n, (void *)a, (void *)c);
  printf("domain error: %d\n", errno == EDOM);
  c[n * n / 2] = 0;
  show("errno", n);

  a = doubles(n * n), c = doubles(3 * n * n);
#pragma omp parallel for num_threads(3)
  for (int part = 0; part < 3; part++)
    product(n, a, a, c + part * n * n);
  show("nested", n);
}
