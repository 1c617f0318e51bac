// Loads through a pointer that a condition picks. No candidate may be read that the original skips.
// RUN: %same_c | FileCheck %s

#include "Inputs/arrays.h"

// CHECK-DAG: polytile: picked_by_data: optimized 2,
void picked_by_data(int n, const float *a, const float *b, const int *m, float *c) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      float x;
      if (m[i * n + j])
        x = a[i * n + j];
      else
        x = b[j * n + i];
      c[i * n + j] = x;
    }
}

// CHECK-DAG: polytile: picked_by_position: optimized 1,
void picked_by_position(int n, int m, const float *a, const float *b, const float *w, float *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float s = 0;
      for (int k = 0; k < 2 * m; k++)
        s += (k < m ? a[i * m + k] : b[i * m + k - m]) * w[j * 2 * m + k];
      c[i * n + j] = s;
    }
}

// CHECK-DAG: polytile: symmetric_storage: optimized 1,
void symmetric_storage(int n, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float s = 0;
      for (int k = 0; k < n; k++)
        s += (k <= i ? a[i * n + k] : a[k * n + i]) * b[k * n + j];
      c[i * n + j] = s;
    }
}

// CHECK-DAG: polytile: fields_of_the_pick: optimized 1,
void fields_of_the_pick(int n, const float (*a)[2], const float (*b)[2], const int *m, float *c) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      const float *p = m[i * n + j] ? a[i * n + j] : b[j * n + i];
      c[i * n + j] = p[0] - p[1];
    }
}

// CHECK-DAG: polytile: pointer_to_the_best: optimized 1,
void pointer_to_the_best(int n, int m, const float *a, float *o) {
  for (int j = 0; j < m; j++) {
    const float *best = a + j;
    float top = *best;
    for (int i = 1; i < n; i++) {
      const float *p = a + i * m + j;
      if (*p > top) {
        top = *p;
        best = p;
      }
    }
    o[j] = *best * 2;
  }
}

int main(void) {
  RUN(picked_by_data(23, floats[0], floats[1], ints[0], floats[2]));
  RUN((memset(ints[0], 1, sizeof ints[0]), picked_by_data(23, floats[0], NULL, ints[0], floats[2])));
  RUN(picked_by_position(19, 11, floats[0], floats[1], floats[2], floats[3]));
  RUN(symmetric_storage(23, floats[0], floats[1], floats[2]));
  RUN(fields_of_the_pick(23, (void *)floats[0], (void *)floats[1], ints[0], floats[2]));
  RUN(pointer_to_the_best(19, 23, floats[0], floats[1]));
}
