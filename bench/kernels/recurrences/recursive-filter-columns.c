/* A two-pole low-pass filter down each column, with its state in the image. */
#include "../harness.h"

KERNEL recursive_filter(int n, int m, int passes, float image[m][n]) {
  for (int pass = 0; pass < passes; pass++)
    for (int j = 0; j < n; j++)
      for (int i = 2; i < m; i++)
        image[i][j] = 0.36f * image[i][j] + 0.8f * image[i - 1][j] - 0.16f * image[i - 2][j];
}

void benchmark(const int *size) {
  int n = size[0], m = size[1], passes = size[2];
  void *image = floats(n * m);
  while (repeat())
    recursive_filter(n, m, passes, image);
}
