// Each entry needs its neighbours above and to the left, so the lanes are rows, each behind the last.

#include "harness.h"
#include <algorithm>

// CHECK-DAG: edit_distance: remark: optimized: {{.*}}skewed{{.*}}vectorized
// CHECK-DAG: ran: edit_distance
extern "C" KERNEL edit_distance(int n, const int *a, const int *b, int *table) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      table[i * n + j] = std::min({table[(i - 1) * n + j] + 1, table[i * n + j - 1] + 1,
                                   table[(i - 1) * n + j - 1] + ((a[i] & 3) != (b[j] & 3))});
}

// The list is filled only where the symbols differ.
// CHECK-DAG: with_a_branch: remark: optimized: {{.*}}skewed{{.*}}vectorized
// CHECK-DAG: ran: with_a_branch
extern "C" KERNEL with_a_branch(int n, const int *a, const int *b, int *table) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      if ((a[i] & 3) == (b[j] & 3))
        table[i * n + j] = table[(i - 1) * n + j - 1];
      else
        table[i * n + j] = 1 + std::min({table[(i - 1) * n + j], table[i * n + j - 1], table[(i - 1) * n + j - 1]});
}

// The row above is needed one column ahead, which doubles the lag.
// CHECK-DAG: nine_points: remark: optimized: {{.*}}skewed{{.*}}vectorized
// CHECK-DAG: ran: nine_points
extern "C" KERNEL nine_points(int n, int sweeps, double *u) {
  for (int sweep = 0; sweep < sweeps; sweep++)
    for (int i = 1; i < n - 1; i++) {
      double *above = u + (i - 1) * n, *row = u + i * n, *below = u + (i + 1) * n;
      for (int j = 1; j < n - 1; j++)
        row[j] = (above[j - 1] + above[j] + above[j + 1] + row[j - 1] + row[j] + row[j + 1] + below[j - 1] +
                  below[j] + below[j + 1]) /
                 9;
    }
}

int main() {
  EACH_SIZE(n, 1003) {
    TRY(edit_distance(n, (int *)integers(n), (int *)integers(n), (int *)integers(n * n)));
    TRY(with_a_branch(n, (int *)integers(n), (int *)integers(n), (int *)integers(n * n)));
    TRY(nine_points(n, 3, (double *)doubles(n * n)));
  }
}
