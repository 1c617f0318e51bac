// Calls sweep and relay with n = 3, 10 and 37, and stages once. Prints each element that is wrong.
#include <stdio.h>

void sweep(long n, double *grid);
double relay(long n, double *in, double *out);
void stages(double *in, double *out);

enum { LENGTH = 38 * 37 };
static double in[LENGTH], out[LENGTH], expected[LENGTH];
static int wrong;

static void reset(void) {
  for (int i = 0; i < LENGTH; i++) {
    in[i] = i + 2;
    out[i] = expected[i] = -i;
  }
}

static void compare(const char *name) {
  for (int i = 0; i < LENGTH; i++)
    if (out[i] != expected[i])
      wrong = printf("%s: out[%d] is %g, not %g\n", name, i, out[i], expected[i]);
  reset();
}

int main(void) {
  const long sizes[] = {3, 10, 37};
  reset();
  for (int size = 0; size < 3; size++) {
    long n = sizes[size];
    for (long i = 0; i < n * n; i++)
      expected[i + n] = expected[i] + 1.5;
    sweep(n, out);
    compare("sweep");

    for (long i = 0; i < n; i++)
      expected[i] = in[i] * in[i] + 1;
    if (relay(n, in, out) != expected[n - 1])
      wrong = printf("relay: wrong result\n");
    compare("relay");
  }
  for (int i = 0; i < 8; i++)
    expected[i] = in[i] * 0.5;
  stages(in, out);
  compare("stages");
  return wrong != 0;
}
