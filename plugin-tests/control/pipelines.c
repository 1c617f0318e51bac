// Iterations that depend on each other run in different threads, each behind the one before.
// With 40 threads, most of them wait, and there are more than a pipeline has room for.
//
// REQUIRES: openmp
// RUN: export OMP_WAIT_POLICY=passive OMP_NUM_THREADS=2
// DEFINE: %{others} = for count in 1 3 40; do OMP_NUM_THREADS=$count %t.exe | diff - %t.exe.expected || exit 1; done
// RUN: %compare parallel %plain_clang %flags -fopenmp %s | FileCheck %s
// RUN: %{others}
// RUN: %compare 'parallel force tile-size=4' %plain_clang %flags -fopenmp %s | FileCheck %s --check-prefix FORCED
// RUN: %{others}

#include "harness.h"

// CHECK-DAG: two_grids: remark: optimized: {{.*}}tiled{{.*}}pipelined
// CHECK-DAG: ran: two_grids
// FORCED-DAG: ran: two_grids
KERNEL two_grids(int n, int steps, double a[n][n], double b[n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        b[i][j] = 0.26 * (a[i - 1][j] + a[i][j - 1] + a[i][j + 1] + a[i + 1][j]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i][j] = 0.24 * (b[i - 1][j] + b[i][j - 1] + b[i][j + 1] + b[i + 1][j]);
  }
}

// CHECK-DAG: in_place: remark: optimized: {{.*}}pipelined
// CHECK-DAG: ran: in_place
// FORCED-DAG: ran: in_place
KERNEL in_place(int n, int steps, double u[n][n]) {
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[i][j] = (u[i - 1][j + 1] + u[i][j - 1] + u[i][j] + u[i + 1][j - 1]) / 4.01;
}

int main(void) {
  EACH_SIZE(n, 1003) {
    TRY(two_grids(n, 100, doubles(n * n), doubles(n * n)));
    TRY(in_place(n, 70, doubles(n * n)));
  }
}
