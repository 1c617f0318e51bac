// Nests that gain only because LLVM leaves the original scalar.

#include "harness.h"

// The choice of a pivot keeps the outer loop out of the model. LLVM's own test for overlap fails in each step.
// CHECK-DAG: with_pivoting: remark: optimized: {{.*}}vectorized
// CHECK-DAG: ran: with_pivoting
KERNEL with_pivoting(int n, double *a) {
  for (int k = 0; k < n; k++) {
    int best = k;
    for (int i = k + 1; i < n; i++)
      if (a[i * n + k] > a[best * n + k])
        best = i;
    for (int j = 0; j < n; j++) {
      double upper = a[k * n + j];
      a[k * n + j] = a[best * n + j];
      a[best * n + j] = upper;
    }
    for (int i = k + 1; i < n; i++) {
      a[i * n + k] /= a[k * n + k];
      for (int j = k + 1; j < n; j++)
        a[i * n + j] -= a[i * n + k] * a[k * n + j];
    }
  }
}

// The first load is plain, and the others divide.
// CHECK-DAG: on_a_ring: remark: optimized: {{.*}}vectorized
// CHECK-DAG: ran: on_a_ring
KERNEL on_a_ring(int n, const double *from, double *to) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      to[i * n + j] = from[i * n + j] + from[i * n + (j + 1) % n] + from[i * n + (j + n - 1) % n];
}

int main(void) {
  EACH_SIZE(n, 403) {
    TRY(with_pivoting(n, doubles(n * n)));
    TRY(on_a_ring(n, doubles(n * n), doubles(n * n)));
  }
}
