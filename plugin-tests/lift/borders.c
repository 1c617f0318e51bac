// Clamps, mirrors, padding tests and wrap-around in subscripts.
// RUN: %same_c | FileCheck %s

#include "Inputs/arrays.h"

// CHECK-DAG: polytile: clamped: optimized 1,
void clamped(int w, int h, int r, const float *s, float *d) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float t = 0;
      for (int v = -r; v <= r; v++)
        for (int u = -r; u <= r; u++) {
          int yy = y + v, xx = x + u;
          if (yy < 0)
            yy = 0;
          if (yy >= h)
            yy = h - 1;
          if (xx < 0)
            xx = 0;
          else if (xx > w - 1)
            xx = w - 1;
          t += s[yy * w + xx];
        }
      d[y * w + x] = t;
    }
}

static int mirror(int i, int n) {
  if (i < 0)
    return -i;
  if (i >= n)
    return 2 * n - 2 - i;
  return i;
}

// CHECK-DAG: polytile: mirrored: optimized 1,
void mirrored(int w, int h, int r, const float *k, const float *s, float *d) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float t = 0;
      for (int v = -r; v <= r; v++)
        t += k[v + r] * s[mirror(y + v, h) * w + x];
      d[y * w + x] = t;
    }
}

// CHECK-DAG: polytile: clipped_window: optimized 1,
void clipped_window(int w, int h, int r, const float *s, float *d) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float t = 0;
      int n = 0;
      for (int v = MAX(0, y - r); v <= MIN(h - 1, y + r); v++)
        for (int u = MAX(0, x - r); u <= MIN(w - 1, x + r); u++) {
          t += s[v * w + u];
          n++;
        }
      d[y * w + x] = t / n;
    }
}

// CHECK-DAG: polytile: periodic: optimized 1,
void periodic(int n, const double *a, double *b) {
  for (int i = 0; i < n; i++) {
    int up = i == 0 ? n - 1 : i - 1, dn = i == n - 1 ? 0 : i + 1;
    for (int j = 0; j < n; j++) {
      int l = j ? j - 1 : n - 1, r = (j + 1) % n;
      b[i * n + j] = a[up * n + j] + a[dn * n + j] + a[i * n + l] + a[i * n + r];
    }
  }
}

static int wrap(int i, int n) {
  return (i % n + n) % n;
}

// CHECK-DAG: polytile: true_modulo: optimized 1,
void true_modulo(int n, const double *a, double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      b[i * n + j] = a[wrap(i - 1, n) * n + j] + a[i * n + wrap(j + 1, n)];
}

// CHECK-DAG: polytile: modulo_a_constant: optimized 1,
void modulo_a_constant(float a[512][512], float b[512][512]) {
  for (int i = 0; i < 512; i++)
    for (int j = 0; j < 512; j++)
      b[i][j] = a[(i + 1) & 511][j] + a[i][(j + 511) % 512];
}

// CHECK-DAG: polytile: circular: optimized 1,
void circular(int n, const double *a, const double *h, double *b) {
  for (int i = 0; i < n; i++) {
    double s = 0;
    for (int j = 0; j < n; j++)
      s += a[j] * h[(i - j + n) % n];
    b[i] = s;
  }
}

// CHECK-DAG: polytile: more_than_one_period_out: optimized 1, too small {{[0-9]+}}, overlap 0, assumption 1,
void more_than_one_period_out(int n, int shift, const double *a, double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      b[i * n + j] = a[(j + shift) % n * n + i];
}

static double at(const double *a, int n, int i, int j) {
  if (i < 0 || i >= n || j < 0 || j >= n)
    return 0;
  return a[i * n + j];
}

// CHECK-DAG: polytile: zero_outside: optimized 1,
void zero_outside(int n, const double *a, double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      b[i * n + j] = at(a, n, i - 1, j) + at(a, n, i + 1, j) + at(a, n, i, j - 1) + at(a, n, i, j + 1);
}

// CHECK-DAG: polytile: unsigned_range_test: optimized 1,
void unsigned_range_test(int C, int O, int H, int W, int K, const float *x, const float *w, float *y) {
  for (int i = 0; i < H; i++)
    for (int j = 0; j < W; j++)
      for (int o = 0; o < O; o++) {
        float t = 0;
        for (int u = 0; u < K; u++)
          for (int v = 0; v < K; v++) {
            int a = i + u - K / 2, b = j + v - K / 2;
            if ((unsigned)a < (unsigned)H && (unsigned)b < (unsigned)W)
              for (int c = 0; c < C; c++)
                t += x[(a * W + b) * C + c] * w[((u * K + v) * C + c) * O + o];
          }
        y[(i * W + j) * O + o] = t;
      }
}

// CHECK-DAG: polytile: padding_with_a_stride: optimized 1, too small {{[0-9]+}}, overlap 0, assumption 1,
void padding_with_a_stride(int H, int W, int K, int s, int d, int p, int oh, int ow, const float *x,
                           const float *w, float *y) {
  for (int i = 0; i < oh; i++)
    for (int j = 0; j < ow; j++) {
      float t = 0;
      for (int u = 0; u < K; u++) {
        int a = i * s - p + u * d;
        if (a < 0 || a >= H)
          continue;
        for (int v = 0; v < K; v++) {
          int b = j * s - p + v * d;
          if (b >= 0 && b < W)
            t += x[a * W + b] * w[u * K + v];
        }
      }
      y[i * ow + j] = t;
    }
}

int main(void) {
  RUN(clamped(19, 23, 2, floats[0], floats[1]));
  RUN(mirrored(19, 23, 3, floats[0], floats[1], floats[2]));
  RUN(clipped_window(19, 23, 2, floats[0], floats[1]));
  RUN(periodic(23, doubles[0], doubles[1]));
  RUN(true_modulo(23, doubles[0], doubles[1]));
  RUN(modulo_a_constant((void *)floats[0], (void *)floats[1]));
  RUN(circular(23, doubles[0], doubles[1], doubles[2]));
  RUN(more_than_one_period_out(23, 3, doubles[0], doubles[1]));
  RUN(more_than_one_period_out(23, 40, doubles[0], doubles[1]));
  RUN(zero_outside(23, doubles[0], doubles[1]));
  RUN(unsigned_range_test(5, 7, 11, 13, 3, floats[0], floats[1], floats[2]));
  RUN(padding_with_a_stride(19, 23, 3, 1, 1, 1, 19, 23, floats[0], floats[1], floats[2]));
  RUN(padding_with_a_stride(19, 23, 3, 2, 1, 1, 10, 12, floats[0], floats[1], floats[2]));
}
