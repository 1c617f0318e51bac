// The loops of a product of square matrices, for tests that are about what surrounds a nest.

#define PRODUCT_PARAMETERS int n, const double *a, const double *b, double *c
#define PRODUCT_ARGUMENTS n, (double *)doubles(n * n), (double *)doubles(n * n), (double *)doubles(n * n)
#define PRODUCT_LOOPS             \
  for (int i = 0; i < n; i++)     \
    for (int j = 0; j < n; j++)   \
      for (int k = 0; k < n; k++) \
        c[i * n + j] += a[i * n + k] * b[k * n + j];
