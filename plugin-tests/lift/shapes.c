// Dimensions are recovered from flat subscripts. Where they turn out wrong, the original runs.
// RUN: %same_c | FileCheck %s

#include "Inputs/arrays.h"

// CHECK-DAG: polytile: stride_for_each_dimension: optimized 1, too small {{[0-9]+}}, overlap 0, assumption 1,
void stride_for_each_dimension(long m, long n, long k, const double *a, long ra, long ca, const double *b,
                               long rb, long cb, double *c, long rc, long cc) {
  for (long i = 0; i < m; i++)
    for (long j = 0; j < n; j++)
      for (long p = 0; p < k; p++)
        c[i * rc + j * cc] += a[i * ra + p * ca] * b[p * rb + j * cb];
}

// CHECK-DAG: polytile: four_dimensions: optimized 1,
void four_dimensions(int n, int m, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < m; k++)
        for (int l = 0; l < m; l++)
          c[(i * m + k) * (n * m) + j * m + l] = a[i * n + j] * b[k * m + l];
}

// CHECK-DAG: polytile: padded_planes: optimized 1,
void padded_planes(int C, int O, int H, int W, const float *x, const float *w, float *y) {
  for (int o = 0; o < O; o++)
    for (int c = 0; c < C; c++)
      for (int i = 0; i < H; i++)
        for (int j = 0; j < W; j++)
          for (int u = 0; u < 3; u++)
            for (int v = 0; v < 3; v++)
              y[(o * H + i) * W + j] +=
                  x[(c * (H + 2) + i + u) * (W + 2) + j + v] * w[(o * C + c) * 9 + u * 3 + v];
}

// CHECK-DAG: polytile: strided_windows: optimized 1,
void strided_windows(int C, int O, int H, int W, int K, int s, const float *x, const float *w, float *y) {
  int oh = (H - K) / s + 1, ow = (W - K) / s + 1;
  for (int o = 0; o < O; o++)
    for (int i = 0; i < oh; i++)
      for (int j = 0; j < ow; j++) {
        float t = 0;
        for (int c = 0; c < C; c++)
          for (int u = 0; u < K; u++)
            for (int v = 0; v < K; v++)
              t += x[c * H * W + (i * s + u) * W + j * s + v] * w[o * C * K * K + c * K * K + u * K + v];
        y[o * oh * ow + i * ow + j] = t;
      }
}

// CHECK-DAG: polytile: pitch_in_bytes: optimized 1,
void pitch_in_bytes(int w, int h, const uint8_t *s, ptrdiff_t sp, uint8_t *d, ptrdiff_t dp) {
  for (int y = 0; y < h; y++) {
    const float *r = (const float *)(s + y * sp);
    for (int x = 0; x < w; x++)
      ((float *)(d + x * dp))[y] = r[x];
  }
}

// CHECK-DAG: polytile: heads_within_rows: optimized 1,
void heads_within_rows(int T, int C, int NH, const float *in, float *att) {
  int hs = C / NH;
  for (int t = 0; t < T; t++)
    for (int h = 0; h < NH; h++)
      for (int u = 0; u <= t; u++) {
        const float *q = in + t * 3 * C + h * hs, *k = in + u * 3 * C + h * hs + C;
        float s = 0;
        for (int i = 0; i < hs; i++)
          s += q[i] * k[i];
        att[h * T * T + t * T + u] = s;
      }
}

// CHECK-DAG: polytile: three_matrices_in_one_buffer: optimized 1,
void three_matrices_in_one_buffer(int n, float *w) {
  float *a = w, *b = w + n * n, *c = w + 2 * n * n;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

// CHECK-DAG: polytile: banded: optimized 1,
void banded(int n, int b, const double *a, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    for (int j = MAX(0, i - b); j < MIN(n, i + b + 1); j++)
      y[i] += a[i * (2 * b + 1) + j - i + b] * x[j];
}

// CHECK-DAG: polytile: transposed_by_flags: optimized 2,
void transposed_by_flags(int ta, int tb, int m, int n, int k, const float *a, int lda, const float *b,
                         int ldb, float *c) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      float s = 0;
      for (int p = 0; p < k; p++)
        s += (ta ? a[p * lda + i] : a[i * lda + p]) * (tb ? b[j * ldb + p] : b[p * ldb + j]);
      c[i * n + j] = s;
    }
}

// CHECK-DAG: polytile: copy_of_a_whole_array: optimized 1,
void copy_of_a_whole_array(int n, int m, int T, double *u, double *v) {
  for (int t = 0; t < T; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++) {
        int p = i * m + j;
        v[p] = u[p - 1] + u[p + 1] + u[p - m] + u[p + m];
      }
    memcpy(u, v, sizeof(double) * n * m);
  }
}

// CHECK-DAG: polytile: loop_over_a_whole_array: optimized 1,
void loop_over_a_whole_array(int n, int m, int T, double *u, double *v) {
  for (int t = 0; t < T; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++) {
        int p = i * m + j;
        v[p] = u[p - 1] + u[p + 1] + u[p - m] + u[p + m];
      }
    for (int p = 0; p < n * m; p++)
      u[p] = v[p];
  }
}

// CHECK-DAG: polytile: zeroing_of_a_plane: optimized 1,
void zeroing_of_a_plane(int B, int n, const float *a, const float *b, float *c) {
  for (int q = 0; q < B; q++) {
    const float *x = a + (size_t)q * n * n, *y = b + (size_t)q * n * n;
    float *z = c + (size_t)q * n * n;
    memset(z, 0, n * n * sizeof *z);
    for (int i = 0; i < n; i++)
      for (int k = 0; k < n; k++)
        for (int j = 0; j < n; j++)
          z[i * n + j] += x[i * n + k] * y[k * n + j];
  }
}

typedef struct {
  int rows, cols;
  double *data;
} mat;
typedef struct {
  size_t r, c;
  double **v;
} rmat;

#define AT(m, i, j) (m)->data[(i) * (m)->cols + (j)]

// CHECK-DAG: polytile: sizes_in_structures: optimized 1,
void sizes_in_structures(const mat *a, const mat *b, mat *c) {
  for (int i = 0; i < a->rows; i++)
    for (int j = 0; j < b->cols; j++) {
      AT(c, i, j) = 0;
      for (int k = 0; k < a->cols; k++)
        AT(c, i, j) += AT(a, i, k) * AT(b, k, j);
    }
}

// CHECK-DAG: polytile: tables_of_rows: optimized 1, too small {{[0-9]+}}, overlap 1, assumption 0,
void tables_of_rows(double **a, double **b, double **c, int n) {
  int i, j, k;
  for (i = 1; i <= n; i++)
    for (j = 1; j <= n; j++)
      for (c[i][j] = 0, k = 1; k <= n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

// CHECK-DAG: polytile: rows_loaded_under_a_condition: optimized 1,
void rows_loaded_under_a_condition(int n, double **d) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++) {
      if (d[i][k] > 1)
        continue;
      for (int j = 0; j < n; j++)
        if (d[i][k] + d[k][j] < d[i][j])
          d[i][j] = d[i][k] + d[k][j];
    }
}

int main(void) {
  RUN(stride_for_each_dimension(19, 23, 29, doubles[0], 29, 1, doubles[1], 23, 1, doubles[2], 23, 1));
  RUN(stride_for_each_dimension(19, 23, 29, doubles[0], 58, 2, doubles[1], 23, 1, doubles[2], 23, 1));
  RUN(four_dimensions(5, 7, doubles[0], doubles[1], doubles[2]));
  RUN(padded_planes(3, 5, 11, 13, floats[0], floats[1], floats[2]));
  RUN(strided_windows(3, 5, 15, 17, 3, 2, floats[0], floats[1], floats[2]));
  RUN(pitch_in_bytes(19, 23, (uint8_t *)floats[0], 96, (uint8_t *)floats[1], 100));
  RUN(heads_within_rows(13, 24, 3, floats[0], floats[1]));
  RUN(three_matrices_in_one_buffer(23, floats[0]));
  RUN(banded(40, 3, doubles[0], doubles[1], doubles[2]));
  RUN(transposed_by_flags(0, 1, 19, 23, 29, floats[0], 40, floats[1], 40, floats[2]));
  RUN(transposed_by_flags(1, 0, 19, 23, 29, floats[0], 40, floats[1], 40, floats[2]));
  RUN(copy_of_a_whole_array(19, 23, 4, doubles[0], doubles[1]));
  RUN(loop_over_a_whole_array(19, 23, 4, doubles[0], doubles[1]));
  RUN(zeroing_of_a_plane(3, 19, floats[0], floats[1], floats[2]));
  RUN(sizes_in_structures(&(mat){19, 29, doubles[0]}, &(mat){29, 23, doubles[1]},
                          &(mat){19, 23, doubles[2]}));
  RUN(tables_of_rows(rows[0], rows[1], rows[2], 23));
  RUN(tables_of_rows(rows[0], rows[1], rows[0], 23));
  RUN(rows_loaded_under_a_condition(23, rows[0]));
}
