// The last strip of a loop of constant length is cut to fit, and a constant part of a vector moves in pieces.
// Every array ends at an unmapped page, so a piece too many would fault.
//
// RUN: %compare '' %plain_clang -O3 -I%S/../Inputs %s | FileCheck %s

#include "harness.h"

#define PRODUCT(name, type, ROWS, STEPS, COLUMNS)                                 \
  KERNEL name(type a[ROWS][STEPS], type b[STEPS][COLUMNS], type c[ROWS][COLUMNS]) { \
    for (int k = 0; k < STEPS; k++)                                               \
      for (int i = 0; i < ROWS; i++)                                              \
        for (int j = 0; j < COLUMNS; j++)                                         \
          c[i][j] += a[i][k] * b[k][j];                                           \
  }

// CHECK-DAG: ran: one_strip
PRODUCT(one_strip, double, 8, 9, 8)
// CHECK-DAG: ran: one_lane_left
PRODUCT(one_lane_left, double, 13, 11, 17)
// CHECK-DAG: ran: three_lanes_left
PRODUCT(three_lanes_left, float, 19, 10, 11)
// CHECK-DAG: ran: seven_lanes_left
PRODUCT(seven_lanes_left, float, 23, 12, 23)
// CHECK-DAG: ran: short_words
PRODUCT(short_words, short, 21, 17, 22)

// Each row reads those before it, just after they were stored.
// CHECK-DAG: ran: substitution
KERNEL substitution(double l[21][21], double x[21][14]) {
  for (int i = 0; i < 21; i++)
    for (int k = 0; k < i; k++)
      for (int j = 0; j < 14; j++)
        x[i][j] -= l[i][k] * x[k][j];
}

// LLVM can tell these arrays apart, and so makes a register tile of its own.
// DEFAULT-DAG: told_apart: remark: not optimized: no other order is predicted to be faster
KERNEL told_apart(float a[restrict 12][12], float b[restrict 12][12], float c[restrict 12][12]) {
  for (int i = 0; i < 12; i++)
    for (int j = 0; j < 12; j++) {
      float sum = 0;
      for (int k = 0; k < 12; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
}

static inline void transform(int count, int n, double x[][12], double m[][12], double y[][12]) {
  for (int row = 0; row < count; row++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        y[row][j] += x[row][k] * m[k][j];
}

// These sizes fail the test of the helper's own plan, which was made for unknown ones.
// DEFAULT-DAG: ran: inlined_with_constants
KERNEL inlined_with_constants(double x[][12], double m[][12], double y[][12]) { transform(10, 12, x, m, y); }

int main(void) {
  volatile int n = 5;
  TRY(one_strip(doubles(8 * 9), doubles(9 * 8), doubles(8 * 8)));
  TRY(one_lane_left(doubles(13 * 11), doubles(11 * 17), doubles(13 * 17)));
  TRY(three_lanes_left(floats(19 * 10), floats(10 * 11), floats(19 * 11)));
  TRY(seven_lanes_left(floats(23 * 12), floats(12 * 23), floats(23 * 23)));
  TRY(short_words(random_bytes(2 * 21 * 17), random_bytes(2 * 17 * 22), random_bytes(2 * 21 * 22)));
  TRY(substitution(doubles(21 * 21), doubles(21 * 14)));
  TRY(told_apart(floats(144), floats(144), floats(144)));
  TRY(inlined_with_constants(doubles(120), doubles(144), doubles(120)));
  TRY(transform(n, n, doubles(60), doubles(60), doubles(60)));
}
