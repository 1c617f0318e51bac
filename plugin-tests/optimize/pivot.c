// One iteration of a loop feeds the others. Negative weights make it change what the later ones read,
// whether or not the plan splits the loop there.

#include "harness.h"

// DEFAULT-DAG: shortest_paths: remark: optimized: {{.*}}vectorized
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
