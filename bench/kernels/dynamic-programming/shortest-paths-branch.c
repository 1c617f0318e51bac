/* All shortest paths, through each node in turn, storing only an improvement. */
#include "../harness.h"

KERNEL shortest_paths(int n, int distance[n][n]) {
  for (int via = 0; via < n; via++)
    for (int from = 0; from < n; from++)
      for (int to = 0; to < n; to++)
        if (distance[from][via] + distance[via][to] < distance[from][to])
          distance[from][to] = distance[from][via] + distance[via][to];
}

void benchmark(const int *size) {
  int n = size[0];
  void *distance = integers(n * n);
  while (repeat())
    shortest_paths(n, distance);
}
