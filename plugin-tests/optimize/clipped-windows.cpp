// A window whose loops stop at the border. Its radius is half of an odd number of weights.

#include "harness.h"
#include <algorithm>

struct Weights {
  const float *begin, *end;
  size_t size() const { return end - begin; }
};

// CHECK-DAG: smooth: remark: optimized: {{.*}}vectorized
// CHECK-DAG: ran: smooth
extern "C" KERNEL smooth(int n, const Weights &weights, const float *in, float *out) {
  const int r = weights.size() / 2;
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      float sum = 0;
      for (int v = std::max(0, y - r); v <= std::min(n - 1, y + r); v++)
        for (int u = std::max(0, x - r); u <= std::min(n - 1, x + r); u++)
          sum += weights.begin[u - x + r] * in[v * n + u];
      out[y * n + x] = sum;
    }
}

// CHECK-DAG: along_rows: remark: optimized: {{.*}}vectorized
// CHECK-DAG: ran: along_rows
extern "C" KERNEL along_rows(int n, const Weights &weights, const float *in, float *out) {
  const int r = weights.size() / 2;
  for (int y = 0; y < n; y++)
    for (int x = r; x < n - r; x++) {
      float sum = 0;
      for (int k = -r; k <= r; k++)
        sum += weights.begin[r - k] * in[y * n + x + k];
      out[y * n + x] = sum;
    }
}

int main() {
  EACH_SIZE(n, 403) {
    const float *all = (float *)floats(7);
    TRY(smooth(n, {all, all + 7}, (float *)floats(n * n), (float *)floats(n * n)));
    TRY(along_rows(n, {all, all + 7}, (float *)floats(n * n), (float *)floats(n * n)));
  }
}
