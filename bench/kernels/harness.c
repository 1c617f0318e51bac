/* The implementation of harness.h. It is built once, without any loop optimizer, so that compile
   times and remarks belong to the kernels alone. */
#include "harness.h"

#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ARRAY_LIMIT = 8, SIZE_LIMIT = 4, CALL_LIMIT = 1 << 16 };
/* Short kernels are called until this much time has passed. */
static const double MEASURING_SECONDS = 0.05;

static struct array {
  void *data, *original;
  size_t bytes;
} arrays[ARRAY_LIMIT];
static int array_count, call_count;
static double durations[CALL_LIMIT];

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

static double uniform(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (state >> 11) * 0x1p-52 - 1;
}

static void *allocate(size_t bytes) {
  assert(array_count < ARRAY_LIMIT);
  struct array array = {malloc(bytes), malloc(bytes), bytes};
  assert(array.data && array.original);
  arrays[array_count++] = array;
  return array.data;
}

void *doubles(size_t count) {
  double *data = allocate(count * sizeof *data);
  for (size_t at = 0; at < count; at++)
    data[at] = uniform();
  return data;
}

void *floats(size_t count) {
  float *data = allocate(count * sizeof *data);
  for (size_t at = 0; at < count; at++)
    data[at] = uniform();
  return data;
}

void *integers(size_t count) {
  int *data = allocate(count * sizeof *data);
  for (size_t at = 0; at < count; at++)
    data[at] = 1 + (int)(500 * (uniform() + 1));
  return data;
}

void *dominant_matrix(size_t order) {
  double *data = allocate(order * order * sizeof *data);
  for (size_t row = 0; row < order; row++) {
    for (size_t column = 0; column < row; column++)
      data[row * order + column] = data[column * order + row] = uniform();
    data[row * order + row] = order + 1 + uniform();
  }
  return data;
}

int repeat(void) {
  static double first_start, start;
  double stop = now();
  if (start == 0) {
    for (int at = 0; at < array_count; at++)
      memcpy(arrays[at].original, arrays[at].data, arrays[at].bytes);
    start = first_start = now();
    return 1;
  }
  durations[call_count++] = stop - start;
  if (stop - first_start >= MEASURING_SECONDS || call_count == CALL_LIMIT)
    return 0;
  for (int at = 0; at < array_count; at++)
    memcpy(arrays[at].data, arrays[at].original, arrays[at].bytes);
  start = now();
  return 1;
}

static int ascending(const void *left, const void *right) {
  double difference = *(const double *)left - *(const double *)right;
  return (difference > 0) - (difference < 0);
}

/* The slow calls were disturbed, and the fastest alone would be rounded to the clock's tick. */
static double mean_of_fastest_tenth(void) {
  qsort(durations, call_count, sizeof *durations, ascending);
  int count = (call_count + 9) / 10;
  double sum = 0;
  for (int at = 0; at < count; at++)
    sum += durations[at];
  return sum / count;
}

int main(int argc, char **argv) {
  if (argc < 2 || argc > SIZE_LIMIT + 1) {
    fprintf(stderr, "usage: %s SIZE...\n", argv[0]);
    return 2;
  }
  int size[SIZE_LIMIT] = {0};
  for (int at = 1; at < argc; at++)
    size[at - 1] = atoi(argv[at]);
  benchmark(size);
  uint64_t hash = 1;
  for (int at = 0; at < array_count; at++)
    for (size_t word = 0; word < arrays[at].bytes / sizeof(uint32_t); word++) {
      uint32_t bits;
      memcpy(&bits, (char *)arrays[at].data + word * sizeof bits, sizeof bits);
      hash = (hash ^ bits) * 0x9fb21c651e98df25u + 1;
      hash ^= hash >> 29;
    }
  printf("%016llx\n", (unsigned long long)hash);
  fprintf(stderr, "seconds %.6e\n", mean_of_fastest_tenth());
}
