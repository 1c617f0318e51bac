// A matrix product as a textbook writes it. Usage: product [SIZE]
// Prints a hash of every bit of the result on stdout, and the time taken on stderr.

#define _POSIX_C_SOURCE 199309L

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void multiply(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 1000;
  if (n < 1 || n > 10000) {
    fputs("the size must be from 1 to 10000\n", stderr);
    return 1;
  }
  size_t count = (size_t)n * n;
  double *a = malloc(count * sizeof *a), *b = malloc(count * sizeof *b), *c = malloc(count * sizeof *c);
  if (!a || !b || !c) {
    perror("malloc");
    return 1;
  }
  for (size_t index = 0; index < count; index++) {
    a[index] = 1.0 / (1 + index % 97);
    b[index] = 0.1 * (index % 89) - 4;
    c[index] = -1;
  }

  double start = now();
  multiply(n, a, b, c);
  double seconds = now() - start;

  uint64_t hash = 0;
  for (size_t index = 0; index < count; index++) {
    uint64_t bits;
    memcpy(&bits, &c[index], sizeof bits);
    hash = (hash ^ hash >> 32 ^ bits) * 0x100000001b3;
  }
  printf("hash %016" PRIx64 "\n", hash);
  fprintf(stderr, "seconds %.6f\n", seconds);
  free(a);
  free(b);
  free(c);
  return 0;
}
