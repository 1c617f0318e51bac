// Division of complex numbers stays a call of the run-time library, inside a nest that is tiled.

#include "harness.h"
#include <complex.h>

#define ELIMINATION(name, type)               \
  KERNEL name(int n, type a[n][n]) {          \
    for (int k = 0; k < n; k++)               \
      for (int i = k + 1; i < n; i++) {       \
        type factor = a[i][k] /= a[k][k];     \
        for (int j = k + 1; j < n; j++)       \
          a[i][j] -= factor * a[k][j];        \
      }                                       \
  }

// CHECK-DAG: of_doubles: remark: optimized: {{.*}}tiled{{.*}}vectorized
// CHECK-DAG: ran: of_doubles
ELIMINATION(of_doubles, double complex)

// CHECK-DAG: of_floats: remark: optimized: {{.*}}vectorized
// CHECK-DAG: ran: of_floats
ELIMINATION(of_floats, float complex)

int main(void) {
  EACH_SIZE(n, 403) {
    TRY(of_doubles(n, doubles(2 * n * n)));
    TRY(of_floats(n, floats(2 * n * n)));
  }
}
