/* All shortest paths on a flat array, always storing the minimum. */
#include "../harness.h"

KERNEL shortest_paths(size_t n, int *distance) {
  for (size_t via = 0; via < n; via++)
    for (size_t from = 0; from < n; from++)
      for (size_t to = 0; to < n; to++) {
        int direct = distance[from * n + to];
        int detour = distance[from * n + via] + distance[via * n + to];
        distance[from * n + to] = detour < direct ? detour : direct;
      }
}

void benchmark(const int *size) {
  int n = size[0];
  void *distance = integers(n * n);
  while (repeat())
    shortest_paths(n, distance);
}
