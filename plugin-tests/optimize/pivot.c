// The loop is split at the one iteration that the others depend on. Negative weights make that
// iteration change what the later ones read.

#include "harness.h"

// DEFAULT-DAG: shortest_paths: remark: optimized: {{.*}}split{{.*}}vectorized
// CHECK-DAG: ran: shortest_paths
KERNEL shortest_paths(int n, double distance[n][n]) {
  for (int via = 0; via < n; via++)
    for (int from = 0; from < n; from++)
      for (int to = 0; to < n; to++) {
        double detour = 0.5 * distance[from][via] + 0.4 * distance[via][to] - 0.2;
        distance[from][to] = detour < distance[from][to] ? detour : distance[from][to];
      }
}

int main(void) {
  EACH_SIZE(n, 203) TRY(shortest_paths(n, doubles(n * n)));
}
