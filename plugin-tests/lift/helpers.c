// LLVM optimizes a helper before it inlines it, so its loop arrives rotated and guarded.
// RUN: %same_c | FileCheck %s

#include "Inputs/arrays.h"

static inline float dot(const float *a, const float *b, int n) {
  float s = 0;
  for (int i = 0; i < n; i++)
    s += a[i] * b[i];
  return s;
}

static inline double dots(const double *a, size_t ia, const double *b, size_t ib, size_t n) {
  double s = 0;
  while (n--) {
    s += *a * *b;
    a += ia;
    b += ib;
  }
  return s;
}

static void axpy(int n, double a, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    y[i] += a * x[i];
}

static void axpyi(int n, double a, const double *x, int ix, double *y, int iy) {
  if (n <= 0 || a == 0)
    return;
  for (int i = 0; i < n; i++)
    y[i * iy] += a * x[i * ix];
}

static void zero(double *y, int n) {
  for (int i = 0; i < n; i++)
    y[i] = 0;
}

static void copyv(double *y, const double *x, int n) {
  for (int i = 0; i < n; i++)
    y[i] = x[i];
}

// CHECK-DAG: polytile: dot_products: optimized 1,
void dot_products(int m, int n, int k, const float *a, const float *b, float *c) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      c[i * n + j] = dot(a + i * k, b + j * k, k);
}

// CHECK-DAG: polytile: strided_dot_products: optimized 1,
void strided_dot_products(size_t m, size_t n, size_t k, const double *a, const double *b, double *c) {
  for (size_t i = 0; i < m; i++)
    for (size_t j = 0; j < n; j++)
      c[i * n + j] = dots(a + i * k, 1, b + j, n, k);
}

// CHECK-DAG: polytile: row_updates: optimized 1,
void row_updates(int m, int n, int k, const double *a, const double *b, double *c) {
  for (int i = 0; i < m; i++) {
    zero(c + i * n, n);
    for (int p = 0; p < k; p++)
      axpy(n, a[i * k + p], b + p * n, c + i * n);
  }
}

// CHECK-DAG: polytile: row_updates_that_return_early: optimized 1,
void row_updates_that_return_early(int m, int n, int k, const double *a, const double *b, double *c) {
  for (int i = 0; i < m; i++) {
    for (int p = 0; p < k; p++)
      axpyi(n, a[i * k + p], b + p * n, 1, c + i * n, 1);
  }
}

// CHECK-DAG: polytile: copy_helper: optimized 1,
void copy_helper(int n, int T, double *a, double *b) {
  for (int t = 0; t < T; t++) {
    for (int i = 1; i < n - 1; i++)
      b[i] = a[i - 1] + a[i + 1];
    copyv(a + 1, b + 1, n - 2);
  }
}

static void matvec(int m, int n, const float *w, const float *x, float *y) {
  for (int i = 0; i < m; i++) {
    float s = 0;
    for (int j = 0; j < n; j++)
      s += w[i * n + j] * x[j];
    y[i] = s;
  }
}

// CHECK-DAG: polytile: around_an_optimized_helper: optimized 1,
void around_an_optimized_helper(int count, int m, int n, const float *w, const float *x, float *y) {
  for (int b = 0; b < count; b++)
    matvec(m, n, w, x + b * n, y + b * m);
}

typedef struct {
  int w, h;
  uint8_t *p;
} img;

static void row(const img *s, img *d, int y) {
  for (int x = 0; x < s->w; x++)
    d->p[x * d->w + y] = s->p[y * s->w + x];
}

// CHECK-DAG: polytile: sizes_reloaded_past_byte_stores: optimized 1,
void sizes_reloaded_past_byte_stores(const img *s, img *d) {
  for (int y = 0; y < s->h; y++)
    row(s, d, y);
}

int main(void) {
  RUN(dot_products(19, 23, 29, floats[0], floats[1], floats[2]));
  RUN(strided_dot_products(19, 23, 29, doubles[0], doubles[1], doubles[2]));
  RUN(row_updates(19, 23, 29, doubles[0], doubles[1], doubles[2]));
  RUN(row_updates_that_return_early(19, 23, 29, doubles[0], doubles[1], doubles[2]));
  RUN(copy_helper(50, 5, doubles[0], doubles[1]));
  RUN(around_an_optimized_helper(19, 23, 29, floats[0], floats[1], floats[2]));
  RUN(sizes_reloaded_past_byte_stores(&(img){19, 23, bytes[0]}, &(img){23, 19, bytes[1]}));
}
