// A counter that is divided by a size stands for two loops.
// RUN: %same_c | FileCheck %s

#include "Inputs/arrays.h"

// CHECK-DAG: polytile: row_and_column: optimized 1, too small {{[0-9]+}}, overlap 0, assumption 1,
void row_and_column(int total, int m, int k, const float *a, const float *b, float *c) {
  for (int p = 0; p < total; p++) {
    int i = p / m, j = p % m;
    float s = 0;
    for (int q = 0; q < k; q++)
      s += a[i * k + q] * b[q * m + j];
    c[p] = s;
  }
}

// CHECK-DAG: polytile: enlarged: optimized 1,
void enlarged(int h, int w, int by, const float *s, float *d) {
  for (int y = 0; y < h * by; y++)
    for (int x = 0; x < w * by; x++)
      d[y * w * by + x] = s[y / by * w + x / by];
}

// CHECK-DAG: polytile: quotient_of_a_quotient: optimized 1,
void quotient_of_a_quotient(int C, int H, int W, int K, const float *x, float *col) {
  int oh = H - K + 1, ow = W - K + 1;
  for (int c = 0; c < C * K * K; c++) {
    int v = c % K, u = c / K % K, ch = c / K / K;
    for (int i = 0; i < oh; i++)
      for (int j = 0; j < ow; j++)
        col[(c * oh + i) * ow + j] = x[(ch * H + i + u) * W + j + v];
  }
}

// CHECK-DAG: polytile: quotient_of_a_remainder: optimized 1,
void quotient_of_a_remainder(int n, int h, int w, const float *a, float *o) {
  for (int p = 0; p < n * h * w; p++) {
    int c = p / (h * w), y = p % (h * w) / w, x = p % w;
    for (int k = 0; k < 3; k++)
      o[(y * w + x) * n + c] += a[p + k];
  }
}

int main(void) {
  RUN(row_and_column(437, 23, 29, floats[0], floats[1], floats[2]));
  RUN(row_and_column(430, 23, 29, floats[0], floats[1], floats[2]));
  RUN(enlarged(7, 9, 3, floats[0], floats[1]));
  RUN(quotient_of_a_quotient(3, 11, 13, 3, floats[0], floats[1]));
  RUN(quotient_of_a_remainder(3, 7, 9, floats[0], floats[1]));
}
