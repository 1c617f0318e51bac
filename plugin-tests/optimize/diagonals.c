// A table that is filled in order of length is filled row by row, unless that changes what it reads.

#include "harness.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))

// CHECK-DAG: by_length: remark: optimized: {{.*}}vectorized
// CHECK-DAG: ran: by_length
KERNEL by_length(int n, const int *weight, int cost[n][n]) {
  for (int length = 1; length < n; length++)
    for (int i = 0; i + length < n; i++) {
      int j = i + length, best = 1 << 30;
      for (int k = i; k < j; k++)
        best = MIN(best, cost[i][k] + cost[k + 1][j]);
      cost[i][j] = best / 2 + weight[i] + weight[j];
    }
}

// It reads new values from the row below and from the row above, which no order of rows provides.
// FORCED-DAG: ran: from_both_sides
KERNEL from_both_sides(int n, int cost[n][n]) {
  for (int length = 1; length < n; length++)
    for (int i = 1; i + length < n; i++) {
      int j = i + length, best = cost[i - 1][j - 1] + 300;
      for (int k = i; k < j; k++)
        best = MIN(best, cost[i][k] + cost[k + 1][j]);
      cost[i][j] = best / 2 + cost[i - 1][j - 1] / 3 + 400;
    }
}

int main(void) {
  EACH_SIZE(n, 403) {
    TRY(by_length(n, integers(n), integers(n * n)));
    TRY(from_both_sides(n, integers(n * n)));
  }
}
