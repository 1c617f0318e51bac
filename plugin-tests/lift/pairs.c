// Structures of two numbers, which front ends pass as vectors, and complex products.
// RUN: %same_c | FileCheck %s

#include "Inputs/arrays.h"
#include <complex.h>

typedef struct {
  float re, im;
} cf;
static cf cmul(cf a, cf b) {
  return (cf){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
static cf cadd(cf a, cf b) {
  return (cf){a.re + b.re, a.im + b.im};
}

// CHECK-DAG: polytile: pairs_by_value: optimized 1,
void pairs_by_value(int n, cf *a, cf *b, cf *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      cf s = {0, 0};
      for (int k = 0; k < n; k++)
        s = cadd(s, cmul(a[i * n + k], b[k * n + j]));
      c[i * n + j] = s;
    }
}

// CHECK-DAG: polytile: complex_doubles: optimized 2,
void complex_doubles(int n, double complex *a, double complex *b, double complex *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double complex s = 0;
      for (int k = 0; k < n; k++)
        s += a[i * n + k] * b[k * n + j];
      c[i * n + j] = s;
    }
}

// CHECK-DAG: polytile: complex_floats: optimized 2,
void complex_floats(int n, float complex *a, float complex *b, float complex *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

// CHECK-DAG: polytile: rounded_to_integers: optimized 1,
void rounded_to_integers(int n, int k, const int8_t *a, const int8_t *b, int8_t *o, float sc) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      int s = 0;
      for (int p = 0; p < k; p++)
        s += a[i * k + p] * b[j * k + p];
      long q = lrintf(s * sc) + lround(s * .5);
      o[i * n + j] = q > 127 ? 127 : q;
    }
}

int main(void) {
  RUN(pairs_by_value(23, (cf *)floats[0], (cf *)floats[1], (cf *)floats[2]));
  RUN(complex_doubles(23, (void *)doubles[0], (void *)doubles[1], (void *)doubles[2]));
  RUN((doubles[0][6] = INFINITY, doubles[0][7] = NAN,
       complex_doubles(23, (void *)doubles[0], (void *)doubles[1], (void *)doubles[2])));
  RUN(complex_floats(23, (void *)floats[0], (void *)floats[1], (void *)floats[2]));
  RUN((floats[1][6] = NAN, floats[1][7] = -INFINITY,
       complex_floats(23, (void *)floats[0], (void *)floats[1], (void *)floats[2])));
  RUN(rounded_to_integers(19, 23, (int8_t *)bytes[0], (int8_t *)bytes[1], (int8_t *)bytes[2], 0.01f));
}
