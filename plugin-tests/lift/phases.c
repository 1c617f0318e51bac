// Time loops whose iterations take turns are lifted whole, for any number of steps.
// RUN: %same_c | FileCheck %s

#include "Inputs/arrays.h"

// CHECK-DAG: polytile: swapped_tables: optimized 2,
void swapped_tables(double **u, double **v, int n, int T) {
  for (int t = 0; t < T; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        v[i][j] = u[i - 1][j] + u[i][j + 1];
    double **x = u;
    u = v;
    v = x;
  }
}

// CHECK-DAG: polytile: three_buffers: optimized 3,
float *three_buffers(float *p, float *c, float *x, int n, int T) {
  for (int t = 0; t < T; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        x[i * n + j] = c[i * n + j - n] + c[i * n + j + 1] - p[i * n + j];
    float *q = p;
    p = c;
    c = x;
    x = q;
  }
  return c;
}

// CHECK-DAG: polytile: picked_by_parity: optimized 1,
void picked_by_parity(float *a, float *b, int n, int T) {
  for (int t = 0; t < T; t++) {
    float *s = t % 2 ? b : a, *d = t % 2 ? a : b;
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        d[i * n + j] = s[i * n + j - n] + s[i * n + j + 1];
  }
}

// CHECK-DAG: polytile: indexed_by_parity: optimized 1,
void indexed_by_parity(int n, int T, double u[2][n][n]) {
  for (int t = 0; t < T; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[(t + 1) % 2][i][j] = u[t % 2][i - 1][j] + u[t % 2][i][j + 1];
}

// CHECK-DAG: polytile: indexed_by_a_flag: optimized 1,
void indexed_by_a_flag(int n, int T, double *u[2]) {
  int c = 0;
  for (int t = 0; t < T; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[1 - c][i * n + j] = u[c][(i - 1) * n + j] + u[c][i * n + j + 1];
    c = 1 - c;
  }
}

// CHECK-DAG: polytile: swapped_indices: optimized 1,
void swapped_indices(int n, int T, double *u) {
  int old = 0, now = 1;
  for (int t = 0; t < T; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[(now * n + i) * n + j] = u[(old * n + i - 1) * n + j] + u[(old * n + i) * n + j + 1];
    int x = old;
    old = now;
    now = x;
  }
}

// CHECK-DAG: polytile: step_that_is_swapped_too: optimized 5,
void step_that_is_swapped_too(int n, int T, double *u, double *v, int s, int o) {
  int at = 0;
  for (int t = 0; t < T; t++) {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        v[at + i * n + j] = u[at + j * n + i] + 1;
    at += s;
    double *p = u;
    u = v;
    v = p;
    int q = s;
    s = o;
    o = q;
  }
}

int main(void) {
  RUN(swapped_tables(rows[0], rows[1], 23, 5));
  RUN(swapped_tables(rows[0], rows[1], 23, 6));
  RUN(*three_buffers(floats[0], floats[1], floats[2], 23, 3) = 7);
  RUN(*three_buffers(floats[0], floats[1], floats[2], 23, 4) = 7);
  RUN(*three_buffers(floats[0], floats[1], floats[2], 23, 5) = 7);
  RUN(picked_by_parity(floats[0], floats[1], 23, 5));
  RUN(indexed_by_parity(23, 5, (void *)doubles[0]));
  RUN(indexed_by_a_flag(23, 5, (double *[]){doubles[0], doubles[1]}));
  RUN(swapped_indices(23, 5, doubles[0]));
  RUN(step_that_is_swapped_too(23, 5, doubles[0], doubles[1], 1, 2));
}
