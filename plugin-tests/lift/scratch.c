// Memory that lives for one iteration belongs to the nest.
// RUN: %same_c | FileCheck %s

#include "Inputs/arrays.h"

// CHECK-DAG: polytile: variable_length_array: optimized 1,
void variable_length_array(int n, int m, float *a) {
  for (int j = 0; j < m; j++) {
    float t[n];
    for (int i = 0; i < n; i++)
      t[i] = a[i * m + j];
    for (int i = 1; i < n; i++)
      a[i * m + j] = t[i] + t[i - 1];
  }
}

// CHECK-DAG: polytile: allocated: optimized 1,
void allocated(int n, int m, float *a) {
  for (int j = 0; j < m; j++) {
    float *t = malloc(n * sizeof *t);
    for (int i = 0; i < n; i++)
      t[i] = a[i * m + j];
    for (int i = 1; i < n; i++)
      a[i * m + j] = t[i] + t[i - 1];
    free(t);
  }
}

// CHECK-DAG: polytile: zeroed_and_growing: optimized 1,
void zeroed_and_growing(int n, float *a) {
  for (int j = 1; j < n; j++) {
    float *t = calloc(j + 1, sizeof *t);
    if (!t)
      abort();
    for (int i = 0; i < j; i++)
      t[i + 1] += t[i] + a[i * n + j];
    for (int i = 0; i < j; i++)
      a[i * n + j] = t[j - i];
    free(t);
  }
}

// CHECK-DAG: polytile: fixed_size: optimized 1,
void fixed_size(int n, double (*p)[3], double (*f)[3]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double d[3], r = 0.1;
      for (int k = 0; k < 3; k++) {
        d[k] = p[i][k] - p[j][k];
        r += d[k] * d[k];
      }
      r = pow(r, -1.5);
      for (int k = 0; k < 3; k++)
        f[i][k] += d[k] * r;
    }
}

// CHECK-DAG: polytile: allocation_that_is_kept: optimized 3,
void allocation_that_is_kept(int count, int n, double **out) {
  for (int q = 0; q < count; q++) {
    double *t = calloc(n * n, sizeof *t);
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        t[j * n + i] = out[i][j] + q;
    out[q][0] = t[n + 2];
    out[ROWS - 1 - q] = t;
  }
}

int main(void) {
  RUN(variable_length_array(19, 23, floats[0]));
  RUN(allocated(19, 23, floats[0]));
  RUN(zeroed_and_growing(23, floats[0]));
  RUN(fixed_size(23, (void *)doubles[0], (void *)doubles[1]));
  RUN(allocation_that_is_kept(3, 19, rows[0]));
}
