/* A two-pole low-pass filter along each row, with its state in scalars. */
#include "../harness.h"

KERNEL recursive_filter(int n, int m, int passes, float *image) {
  for (int pass = 0; pass < passes; pass++)
    for (int i = 0; i < n; i++) {
      float last = image[i * m], earlier = last;
      for (int j = 0; j < m; j++) {
        float next = 0.36f * image[i * m + j] + 0.8f * last - 0.16f * earlier;
        earlier = last;
        image[i * m + j] = last = next;
      }
    }
}

void benchmark(const int *size) {
  int n = size[0], m = size[1], passes = size[2];
  void *image = floats(n * m);
  while (repeat())
    recursive_filter(n, m, passes, image);
}
