// A total that runs through a whole nest keeps its order, apart from the work on its terms.

#include "harness.h"
#include <math.h>

// CHECK-DAG: relax: remark: optimized: distributed, {{.*}}skewed
// CHECK-DAG: ran: relax
KERNEL relax(int n, double u[n][n], double *result) {
  double squares = 0, largest = 0;
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++) {
      double change = (u[i - 1][j] + u[i][j - 1] + u[i + 1][j] + u[i][j + 1]) / 4.1 - u[i][j];
      u[i][j] += 1.3 * change;
      squares += change * change;
      if (change > largest)
        largest = change;
    }
  result[0] = squares;
  result[1] = largest;
}

// CHECK-DAG: potential: remark: optimized: distributed
// CHECK-DAG: ran: potential
KERNEL potential(int n, const float *x, const float *y, float *result) {
  float sum = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++)
      sum += y[i] / sqrtf((x[i] - x[j]) * (x[i] - x[j]) + (y[i] - y[j]) * (y[i] - y[j]) + 1);
  *result = sum;
}

// Here the update needs the total, so the two stay together.
KERNEL feeds_back(int n, double u[n][n], double *result) {
  double sum = 0;
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++) {
      sum += u[i][j] / 1e6;
      u[i][j] = (u[i - 1][j] + u[i][j - 1]) / 2.1 + sum;
    }
  *result = sum;
}

int main(void) {
  EACH_SIZE(n, 703) {
    TRY(relax(n, doubles(n * n), doubles(2)));
    TRY(potential(n, floats(n), floats(n), floats(1)));
    TRY(feeds_back(n, doubles(n * n), doubles(1)));
  }
}
