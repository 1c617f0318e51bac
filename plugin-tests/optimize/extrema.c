// A floating-point maximum or minimum over a whole nest runs in lanes, wherever that gives the same bits.

#include "harness.h"
#include <math.h>

#define EVERYWHERE              \
  for (int i = 0; i < n; i++)   \
    for (int j = 0; j < n; j++)

// DEFAULT-DAG: residual: remark: optimized: {{.*}}vectorized
// CHECK-DAG: ran: residual
KERNEL residual(int n, float a[n][n], float b[n][n], float *out) {
  float most = 0;
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++) {
      b[i][j] = 0.25f * (a[i][j - 1] + a[i][j + 1] + a[i - 1][j] + a[i + 1][j]);
      most = fmaxf(most, fabsf(b[i][j] - a[i][j]));
    }
  *out = most;
}

// DEFAULT-DAG: closest_pair: remark: optimized: {{.*}}vectorized
// CHECK-DAG: ran: closest_pair
KERNEL closest_pair(int n, float *x, float *y, float *out) {
  float least = out[0] + 9;
  for (int i = 0; i < n; i++)
    for (int j = i + 1; j < n; j++) {
      float square = (x[i] - x[j]) * (x[i] - x[j]) + (y[i] - y[j]) * (y[i] - y[j]);
      if (square < least)
        least = square;
    }
  *out = least;
}

// DEFAULT-DAG: from_zero: remark: optimized: {{.*}}vectorized
// CHECK-DAG: ran: from_zero
KERNEL from_zero(int n, float a[n][n], float *out) {
  float most = 0;
  EVERYWHERE most = a[i][j] > most ? a[i][j] : most;
  *out = most;
}

// The value so far is read and changed between the rows.
// FORCED-DAG: ran: running
KERNEL running(int n, float a[n][n], float *out) {
  float most = 0;
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      most = fabsf(a[i][j]) > most ? fabsf(a[i][j]) : most;
    out[i] = most;
    most *= 0.5f;
  }
}

// Of two zeros, the first one wins.
// DEFAULT-DAG: signed_zeros: remark: not optimized
KERNEL signed_zeros(int n, float a[n][n], float *out) {
  float most = -1;
  EVERYWHERE most = a[i][j] > most ? a[i][j] : most;
  *out = most;
}

// Of two zeros, either may win.
// DEFAULT-DAG: ties: remark: not optimized
KERNEL ties(int n, float a[n][n], float *out) {
  float most = 0;
  EVERYWHERE most = fmaxf(a[i][j], most);
  *out = most;
}

// A NaN wipes out all that came before it.
// DEFAULT-DAG: forgetful: remark: not optimized
KERNEL forgetful(int n, float a[n][n], float *out) {
  float most = 0;
  EVERYWHERE most = most > fabsf(a[i][j]) ? most : fabsf(a[i][j]);
  *out = most;
}

// Nothing above zero. The first zero by rows is not the first by columns, and a NaN follows both.
static void *awkward(int n) {
  float *a = floats(n * n);
  for (int i = 0; i < n * n; i++)
    a[i] = -fabsf(a[i]) - 2;
  if (n > 3)
    a[0] = -100, a[n - 1] = -0.0f, a[n] = 0.0f, a[2 * n + 1] = NAN;
  return a;
}

int main(void) {
  EACH_SIZE(n, 703) {
    TRY(residual(n, floats(n * n), floats(n * n), floats(1)));
    TRY(closest_pair(n, floats(n), floats(n), floats(1)));
    TRY(from_zero(n, floats(n * n), floats(1)));
    TRY(from_zero(n, awkward(n), floats(1)));
    TRY(running(n, awkward(n), floats(n)));
    TRY(signed_zeros(n, awkward(n), floats(1)));
    TRY(ties(n, awkward(n), floats(1)));
    TRY(forgetful(n, awkward(n), floats(1)));
  }
}
