/* The cheapest way to halve each interval down to points, shortest intervals first. */
#include "../harness.h"

KERNEL interval_splits(int n, int *cost) {
  for (int length = 1; length < n; length++)
    for (int first = 0; first + length < n; first++) {
      int last = first + length, best = 1 << 30;
      for (int split = first; split < last; split++) {
        int both = cost[first * n + split] + cost[(split + 1) * n + last];
        if (both < best)
          best = both;
      }
      cost[first * n + last] += best;
    }
}

void benchmark(const int *size) {
  int n = size[0];
  void *cost = integers(n * n);
  while (repeat())
    interval_splits(n, cost);
}
