// Counters of every type and direction, and pointers that serve as counters.
// RUN: %same_c | FileCheck %s

#include "Inputs/arrays.h"

// CHECK-DAG: polytile: bumped_pointers: optimized 1,
void bumped_pointers(int m, int n, int k, const float *a, const float *b, float *c) {
  for (int i = 0; i < m; i++) {
    for (int j = 0; j < n; j++) {
      const float *pa = a, *pb = b + j;
      float s = 0;
      for (int p = 0; p < k; p++) {
        s += *pa++ * *pb;
        pb += n;
      }
      *c++ = s;
    }
    a += k;
  }
}

// CHECK-DAG: polytile: up_to_an_end_pointer: optimized 1,
void up_to_an_end_pointer(int m, int n, const float *a, const float *x, float *y) {
  for (float *e = y + m; y != e; ++y) {
    float s = 0;
    for (const float *p = x; p < x + n;)
      s += *a++ * *p++;
    *y = s;
  }
}

// CHECK-DAG: polytile: unsigned_countdown: optimized 1,
void unsigned_countdown(unsigned m, unsigned n, const float *a, const float *x, float *y) {
  for (unsigned i = m; i-- > 0;) {
    float s = 0;
    for (unsigned j = n; j > 0; j--)
      s += a[i * n + j - 1] * x[j - 1];
    y[i] = s;
  }
}

// CHECK-DAG: polytile: post_decrement: optimized 1,
void post_decrement(size_t n, const double *u, double *x) {
  for (size_t i = n; i--;) {
    double s = x[i];
    for (size_t j = i + 1; j < n; j++)
      s -= u[i * n + j] * x[j];
    x[i] = s / u[i * n + i];
  }
}

// CHECK-DAG: polytile: running_index: optimized 1,
void running_index(int h, int w, const uint8_t *s, uint8_t *d) {
  int o = 0;
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      d[x * h + y] = s[o++];
    }
}

// CHECK-DAG: polytile: short_counters: optimized 1,
void short_counters(uint16_t n, uint16_t m, const float *a, const float *b, float *c) {
  for (uint16_t i = 0; i < n; i++)
    for (uint16_t j = 0; j < m; j++)
      for (uint16_t k = 0; k < n; k++)
        c[i * m + j] += a[i * n + k] * b[k * m + j];
}

// CHECK-DAG: polytile: tests_at_the_bottom: optimized 1,
void tests_at_the_bottom(int n, const double *a, const double *b, double *c) {
  int i = 0;
  do {
    int j = 0;
    do {
      double s = 0;
      int k = n;
      do {
        --k;
        s += a[i * n + k] * b[k * n + j];
      } while (k);
      c[i * n + j] = s;
    } while (++j != n);
  } while (++i < n);
}

// CHECK-DAG: polytile: trailing_counter: optimized 1,
void trailing_counter(int n, const double *a, double *b) {
  for (int j = 0; j < n; j++)
    for (int i = 0, p = n - 1; i < n; p = i++)
      b[i * n + j] = a[p * n + j] - a[i * n + j];
}

// CHECK-DAG: polytile: pointer_with_variable_step: optimized 1,
void pointer_with_variable_step(int n, int m, const double *a, double *s) {
  for (int j = 0; j < m; j++) {
    double t = 0;
    for (const double *p = a + j; p < a + (size_t)n * m; p += m)
      t += *p;
    s[j] = t;
  }
}

// CHECK-DAG: polytile: index_with_variable_step: optimized 1,
void index_with_variable_step(int n, int m, const double *a, double *s) {
  for (int j = 0; j < m; j++) {
    double t = 0;
    for (int p = j; p < n * m; p += m)
      t += a[p];
    s[j] = t;
  }
}

// CHECK-DAG: polytile: two_bounds: optimized 1,
void two_bounds(size_t n, size_t m, const float *x, const float *h, float *y) {
  for (size_t i = 0; i < n; i++) {
    float s = 0;
    for (size_t k = 0; k < m && k <= i; k++)
      s += h[k] * x[i - k];
    y[i] = s;
  }
}

// CHECK-DAG: polytile: bound_by_break: optimized 1,
void bound_by_break(int n, int m, const float *x, const float *h, float *y) {
  for (int i = 0; i < n; i++) {
    float s = 0;
    for (int k = 0; k < m; k++) {
      if (i - k < 0)
        break;
      s += h[k] * x[i - k];
    }
    y[i] = s;
  }
}

// CHECK-DAG: polytile: unrolled_with_remainder: optimized 2,
void unrolled_with_remainder(int n, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float s = 0;
      int k = 0;
      for (; k + 4 <= n; k += 4)
        s += a[i * n + k] * b[j * n + k] + a[i * n + k + 1] * b[j * n + k + 1] +
             a[i * n + k + 2] * b[j * n + k + 2] + a[i * n + k + 3] * b[j * n + k + 3];
      for (; k < n; k++)
        s += a[i * n + k] * b[j * n + k];
      c[i * n + j] = s;
    }
}

// CHECK-DAG: polytile: tiles_with_minimum: optimized 1,
void tiles_with_minimum(int n, const double *a, const double *b, double *c) {
  for (int ii = 0; ii < n; ii += 32)
    for (int kk = 0; kk < n; kk += 32)
      for (int jj = 0; jj < n; jj += 32)
        for (int i = ii; i < MIN(ii + 32, n); i++)
          for (int k = kk; k < MIN(kk + 32, n); k++)
            for (int j = jj; j < MIN(jj + 32, n); j++)
              c[i * n + j] += a[i * n + k] * b[k * n + j];
}

// CHECK-DAG: polytile: tiles_with_two_tests: optimized 1,
void tiles_with_two_tests(size_t n, const double *a, const double *b, double *c) {
  for (size_t ii = 0; ii < n; ii += 32)
    for (size_t jj = 0; jj < n; jj += 32)
      for (size_t i = ii; i < ii + 32 && i < n; i++)
        for (size_t j = jj; j < jj + 32 && j < n; j++)
          for (size_t k = 0; k < n; k++)
            c[i * n + j] += a[i * n + k] * b[k * n + j];
}

// CHECK-DAG: polytile: checked_product: optimized 1,
void checked_product(long n, long stride, const float *a, float *b) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) {
      long at;
      if (__builtin_mul_overflow(i, stride, &at))
        abort();
      b[i * n + j] = a[at + j];
    }
}

// CHECK-DAG: polytile: tiles_of_variable_size: optimized 4,
void tiles_of_variable_size(int n, int bs, const double *a, const double *b, double *c) {
  for (int ii = 0; ii < n; ii += bs)
    for (int jj = 0; jj < n; jj += bs) {
      int ie = MIN(ii + bs, n), je = MIN(jj + bs, n);
      for (int i = ii; i < ie; i++)
        for (int j = jj; j < je; j++)
          for (int k = 0; k < n; k++)
            c[i * n + j] += a[i * n + k] * b[k * n + j];
    }
}

int main(void) {
  RUN(bumped_pointers(19, 23, 29, floats[0], floats[1], floats[2]));
  RUN(up_to_an_end_pointer(19, 23, floats[0], floats[1], floats[2]));
  RUN(unsigned_countdown(19, 23, floats[0], floats[1], floats[2]));
  RUN(post_decrement(23, doubles[0], doubles[1]));
  RUN(running_index(19, 23, bytes[0], bytes[1]));
  RUN(short_counters(19, 23, floats[0], floats[1], floats[2]));
  RUN(tests_at_the_bottom(23, doubles[0], doubles[1], doubles[2]));
  RUN(trailing_counter(23, doubles[0], doubles[1]));
  RUN(pointer_with_variable_step(19, 23, doubles[0], doubles[1]));
  RUN(index_with_variable_step(19, 23, doubles[0], doubles[1]));
  RUN(two_bounds(50, 9, floats[0], floats[1], floats[2]));
  RUN(bound_by_break(50, 9, floats[0], floats[1], floats[2]));
  RUN(unrolled_with_remainder(23, floats[0], floats[1], floats[2]));
  RUN(unrolled_with_remainder(24, floats[0], floats[1], floats[2]));
  RUN(tiles_with_minimum(45, doubles[0], doubles[1], doubles[2]));
  RUN(tiles_with_two_tests(45, doubles[0], doubles[1], doubles[2]));
  RUN(checked_product(19, 23, floats[0], floats[1]));
  RUN(tiles_of_variable_size(45, 32, doubles[0], doubles[1], doubles[2]));
}
