// Nests for which a new order looks faster than it is.
// REQUIRES: x86_64

#include "harness.h"

// In a vector across rows, the part of a row right of the diagonal would run in one lane.
// DEFAULT-DAG: gauss_seidel: remark: not optimized: no other order is predicted to be faster
// FORCED-DAG: ran: gauss_seidel
KERNEL gauss_seidel(int n, const double *a, const double *b, double *x) {
  for (int i = 0; i < n; i++) {
    double sum = b[i];
    for (int j = 0; j < n; j++)
      if (j != i)
        sum -= a[i * n + j] * x[j];
    x[i] = sum / a[i * n + i];
  }
}

// Jammed sums of x87 numbers do not fit in registers.
// DEFAULT-DAG: extended: remark: not optimized: no other order is predicted to be faster
// FORCED-DAG: ran: extended
KERNEL extended(int n, const long double *a, const long double *x, double *y) {
  for (int i = 0; i < n; i++) {
    long double sum = 0;
    for (int j = 0; j < n; j++)
      sum += a[i * n + j] * x[j];
    y[i] = sum;
  }
}

// Every other element, from a start that alternates: the stores are masked, and hold up the next row.
// DEFAULT-DAG: red_black: remark: not optimized: no other order is predicted to be faster
// FORCED-DAG: ran: red_black
KERNEL red_black(int n, double u[n][n], const double f[n][n], double *largest) {
  double error = 0;
  for (int colour = 0; colour < 2; colour++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1 + (i + colour) % 2; j < n - 1; j += 2) {
        double step = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1] - f[i][j]) - u[i][j];
        u[i][j] += 1.5 * step;
        error = __builtin_fmax(error, __builtin_fabs(step));
      }
  *largest = error;
}

int main(void) {
  static long double wide[50 * 50];
  for (int at = 0; at < 50 * 50; at++)
    wide[at] = next_random() / 3.0L;
  int n = 50;
  TRY(gauss_seidel(n, dominant(n), doubles(n), doubles(n)));
  TRY(extended(n, wide, wide + 7, doubles(n)));
  TRY(red_black(n, doubles(n * n), doubles(n * n), doubles(1)));
}
