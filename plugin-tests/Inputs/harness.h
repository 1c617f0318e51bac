// Arrays for test programs. Each is filled with repeatable values and ends at an unmapped page, and
// show() prints a hash of every bit of all of them.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define KERNEL __attribute__((noinline)) void

// Empty, too small to pay, and around the edges of vectors and tiles. The last is the caller's.
#define EACH_SIZE(n, largest) \
  for (int sizes[] = {0, 1, 2, 7, 16, 33, 65, largest}, turn = 0, n; turn < 8 && (n = sizes[turn], 1); turn++)

static struct {
  unsigned char *data;
  size_t bytes;
} arrays[1024];
static int array_count;

static inline int next_random(void) {
  static uint32_t state = 1;
  state = state * 1664525 + 1013904223;
  return state >> 16;
}

static inline void *random_bytes(size_t bytes) {
  size_t page = sysconf(_SC_PAGESIZE), rounded = (bytes + page - 1) / page * page;
  unsigned char *start =
      (unsigned char *)mmap(0, rounded + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED || mprotect(start + rounded, page, PROT_NONE) || array_count == 1024)
    abort();
  unsigned char *data = start + rounded - bytes;
  for (size_t index = 0; index < bytes; index++)
    data[index] = next_random();
  arrays[array_count].data = data;
  arrays[array_count++].bytes = bytes;
  return data;
}

#define DEFINE_ARRAY_OF(name, type, value)                   \
  static inline void *name(size_t count) {                   \
    type *data = (type *)random_bytes(count * sizeof(type)); \
    for (size_t index = 0; index < count; index++)           \
      data[index] = value;                                   \
    return data;                                             \
  }

// Thirds round, so a sum in another order has other bits.
DEFINE_ARRAY_OF(doubles, double, next_random() / 196608.0)
DEFINE_ARRAY_OF(floats, float, next_random() / 196608.0f)
DEFINE_ARRAY_OF(integers, int, next_random() % 1000)

// A matrix that can be factorized without pivoting.
static inline void *dominant(int n) {
  double *matrix = (double *)doubles(n * n);
  for (int i = 0; i < n; i++)
    matrix[i * n + i] += n;
  return matrix;
}

static inline void show(const char *label, int n) {
  uint64_t hash = 0;
  for (; array_count > 0; array_count--)
    for (size_t index = 0; index < arrays[array_count - 1].bytes; index++)
      hash = (hash ^ hash >> 32 ^ arrays[array_count - 1].data[index]) * 0x100000001b3;
  printf("%s %d: %016llx\n", label, n, (unsigned long long)hash);
}

#define TRY(call) (call, show(#call, n))
