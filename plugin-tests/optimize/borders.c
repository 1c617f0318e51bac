// Filters whose subscripts are clamped to the image, or whose taps are skipped outside it.

#include "harness.h"

static int clamp(int index, int n) { return index < 0 ? 0 : index >= n ? n - 1 : index; }

// CHECK-DAG: clamped: remark: optimized: {{.*}}vectorized
// CHECK-DAG: ran: clamped
KERNEL clamped(int n, int radius, const float *weights, const float *in, float *out) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      float sum = 0;
      for (int tap = -radius; tap <= radius; tap++)
        sum += weights[tap + radius] * in[y * n + clamp(x + tap, n)];
      out[y * n + x] = sum;
    }
}

// CHECK-DAG: padded: remark: optimized: {{.*}}vectorized
// CHECK-DAG: ran: padded
KERNEL padded(int n, int radius, const float *weights, const float *in, float *out) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      float sum = 0;
      for (int tap = -radius; tap <= radius; tap++)
        if (x + tap >= 0 && x + tap < n)
          sum += weights[tap + radius] * in[y * n + x + tap];
      out[y * n + x] = sum;
    }
}

int main(void) {
  EACH_SIZE(n, 515) {
    TRY(clamped(n, 20, floats(41), floats(n * n), floats(n * n)));
    TRY(padded(n, 20, floats(41), floats(n * n), floats(n * n)));
  }
}
