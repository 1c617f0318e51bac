// Arrays of each type for the tests to work on. RUN refills them, makes a call and prints their hash.

#include <assert.h>
#include <float.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define RUN(...) (refill(), (void)(__VA_ARGS__), show(#__VA_ARGS__))

enum { COUNT = 4, LENGTH = 1 << 18, ROWS = 64 };
static double doubles[COUNT][LENGTH], *rows[COUNT][ROWS];
static float floats[COUNT][LENGTH];
static int ints[COUNT][LENGTH];
static uint8_t bytes[COUNT][LENGTH];

__attribute__((noinline, optnone)) static void refill(void) {
  uint32_t state = 1;
  for (int array = 0; array < COUNT; array++) {
    for (int at = 0; at < LENGTH; at++) {
      state = state * 1664525 + 1013904223;
      floats[array][at] = (float)(doubles[array][at] = (state >> 8) * 0x1p-24 + 0.25);
      ints[array][at] = state >> 28;
      bytes[array][at] = state >> 24;
    }
    for (int row = 0; row < ROWS; row++)
      rows[array][row] = doubles[array] + row * 37 % ROWS * 100;
  }
}

__attribute__((noinline, optnone)) static uint64_t digest(const void *start, size_t size) {
  uint64_t sum = 1, word;
  for (size_t at = 0; at + 8 <= size; at += 8) {
    memcpy(&word, (const char *)start + at, 8);
    sum = (sum ^ sum >> 29 ^ word) * 0x9fb21c651e98df25u;
  }
  return sum;
}

static void show(const char *call) {
  uint64_t all = digest(doubles, sizeof doubles) ^ digest(floats, sizeof floats) ^ digest(ints, sizeof ints) ^
                 digest(bytes, sizeof bytes);
  printf("%s: %016llx\n", call, (unsigned long long)all);
}
