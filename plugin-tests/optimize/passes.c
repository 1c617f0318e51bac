// Each step makes a sum over a line and then updates the line with it. The update is put off until the
// next step's sum, in any order of the loops and along rows or columns.
//
// RUN: env POLYTILE_LOG=debug %clang %flags -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=PLAN

#include "harness.h"
#include <math.h>

#define ALONG for (int i = 0; i < n; i++)

// DEFAULT-DAG: later_columns: remark: optimized: {{.*}}vectorized
// CHECK-DAG: ran: later_columns
KERNEL later_columns(int n, double a[n][n], double q[n][n], double r[n][n]) {
  for (int k = 0; k < n; k++) {
    double square = 0;
    ALONG square += a[i][k] * a[i][k];
    r[k][k] = sqrt(square);
    ALONG q[i][k] = a[i][k] / r[k][k];
    for (int j = k + 1; j < n; j++) {
      r[k][j] = 0;
      ALONG r[k][j] += q[i][k] * a[i][j];
      ALONG a[i][j] -= q[i][k] * r[k][j];
    }
  }
}

// The two sums start from the same zero, and stay apart all the same.
// DEFAULT-DAG: earlier_rows: remark: optimized: {{.*}}split, tiled{{.*}}vectorized
// CHECK-DAG: ran: earlier_rows
KERNEL earlier_rows(int n, double a[n][n]) {
  for (int j = 0; j < n; j++) {
    for (int k = 0; k < j; k++) {
      double dot = 0;
      ALONG dot += a[k][i] * a[j][i];
      ALONG a[j][i] -= dot * a[k][i];
    }
    double square = 0;
    ALONG square += a[j][i] * a[j][i];
    double length = sqrt(square);
    ALONG a[j][i] /= length;
  }
}

// DEFAULT-DAG: reflect: remark: optimized: {{.*}}vectorized
// CHECK-DAG: ran: reflect
KERNEL reflect(int n, double a[n][n], double diagonal[n]) {
  for (int k = 0; k < n; k++) {
    double square = 0;
    for (int i = k; i < n; i++)
      square += a[i][k] * a[i][k];
    double length = diagonal[k] = sqrt(square);
    for (int i = k; i < n; i++)
      a[i][k] /= length;
    a[k][k] += 2;
    for (int j = k + 1; j < n; j++) {
      double dot = 0;
      for (int i = k; i < n; i++)
        dot += a[i][k] * a[i][j];
      for (int i = k; i < n; i++)
        a[i][j] -= dot / a[k][k] * a[i][k];
    }
  }
}

// PLAN: chosen {{.*}}tile{{.*}} {S4; S2}
// CHECK-DAG: ran: earlier_columns
KERNEL earlier_columns(int n, double a[n][n], double r[n][n]) {
  for (int j = 0; j < n; j++) {
    for (int k = 0; k < j; k++) {
      double dot = 0;
      ALONG dot += a[i][k] * a[i][j];
      r[k][j] = dot;
      ALONG a[i][j] -= dot * a[i][k];
    }
    double square = 0;
    ALONG square += a[i][j] * a[i][j];
    r[j][j] = sqrt(square);
    ALONG a[i][j] /= r[j][j];
  }
}

// PLAN: chosen {{.*}}tile{{.*}} {S2; S1}
// CHECK-DAG: ran: every_column
KERNEL every_column(int n, double a[n][n], double q[n][n]) {
  for (int k = 0; k < n; k++)
    for (int j = 0; j < n; j++) {
      double dot = 0;
      ALONG dot += q[i][k] * a[i][j];
      ALONG a[i][j] -= 1e-3 * dot * q[i][k];
    }
}

int main(void) {
  EACH_SIZE(n, 301) {
    TRY(later_columns(n, dominant(n), doubles(n * n), doubles(n * n)));
    TRY(earlier_rows(n, dominant(n)));
    TRY(reflect(n, dominant(n), doubles(n)));
    TRY(earlier_columns(n, dominant(n), doubles(n * n)));
    TRY(every_column(n, doubles(n * n), doubles(n * n)));
  }
}
