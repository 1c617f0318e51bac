/* The cheapest way to halve each interval down to points, filled from the last row upward. */
#include "../harness.h"

KERNEL interval_splits(int n, int cost[n][n]) {
  for (int first = n - 2; first >= 0; first--)
    for (int last = first + 1; last < n; last++) {
      int best = cost[first][first] + cost[first + 1][last];
      for (int split = first + 1; split < last; split++) {
        int both = cost[first][split] + cost[split + 1][last];
        best = both < best ? both : best;
      }
      cost[first][last] += best;
    }
}

void benchmark(const int *size) {
  int n = size[0];
  void *cost = integers(n * n);
  while (repeat())
    interval_splits(n, cost);
}
