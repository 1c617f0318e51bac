/* Runs every generated kernel in a process of its own, so that a crash, a hang and the plugin's
   report at exit each belong to one kernel. Arrays lie against guard pages, and those that a
   kernel never writes are read-only. Prints one hash per call. */
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TIMEOUT_SECONDS = 10, SCALAR_LIMIT = 64, ARRAY_LIMIT = 64 };
/* A multiple of every page size, and wide enough to catch an access that is several rows off. */
enum { GUARD_BYTES = 1 << 16 };
enum element { DOUBLE, FLOAT, INT8, UINT8, INT16, UINT16, INT32, UINT32, INT64, UINT64 };
enum row_order { ASCENDING, DESCENDING, REPEATED };
static const long element_bytes[] = {8, 4, 1, 1, 2, 2, 4, 4, 8, 8};

typedef void entry(const long *sizes, void **arrays, void *scalars);
struct kernel {
  long number;
  entry *enter;
  long scalar_type, call_count;
  const long *calls;
};
extern const struct kernel kernels[];

/* The array starts `offset` elements into the buffer of array `owner`. It is reached through a
   table of row pointers unless `rows` is negative. */
struct array {
  long element, count, at_end, writable, owner, offset, rows, row_length, row_order;
};

static uint64_t random_state = 1, hash;

static void require(int holds, const char *what) {
  if (!holds) {
    perror(what);
    exit(2);
  }
}

static long whole_guards(long bytes) { return (bytes + GUARD_BYTES - 1) / GUARD_BYTES * GUARD_BYTES; }

static char *allocate(long bytes, long at_end) {
  long inner = whole_guards(bytes);
  char *mapping = mmap(0, inner + 2 * GUARD_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(mapping != MAP_FAILED, "mmap");
  require(!mprotect(mapping + GUARD_BYTES, inner, PROT_READ | PROT_WRITE), "mprotect");
  return mapping + GUARD_BYTES + (at_end ? inner - bytes : 0);
}

static void make_read_only(char *data, long bytes, long at_end) {
  long inner = whole_guards(bytes);
  require(!mprotect(at_end ? data + bytes - inner : data, inner, PROT_READ), "mprotect");
}

/* Signed integers stay within 100 of zero, which the generator relies on for sums without overflow. */
static void fill(void *data, long element, long count) {
  for (long at = 0; at < count; at++) {
    random_state = random_state * 6364136223846793005u + 1442695040888963407u;
    uint32_t bits = random_state >> 32;
    int small = (int)(bits % 201) - 100;
    switch (element) {
    case DOUBLE:
      ((double *)data)[at] = (int32_t)bits / 2147483659.0;
      break;
    case FLOAT:
      ((float *)data)[at] = (int32_t)bits / 2147483659.0;
      break;
    case INT8:
      ((int8_t *)data)[at] = small;
      break;
    case UINT8:
      ((uint8_t *)data)[at] = bits;
      break;
    case INT16:
      ((int16_t *)data)[at] = small;
      break;
    case UINT16:
      ((uint16_t *)data)[at] = bits;
      break;
    case INT32:
      ((int32_t *)data)[at] = small;
      break;
    case UINT32:
      ((uint32_t *)data)[at] = bits;
      break;
    case INT64:
      ((int64_t *)data)[at] = small;
      break;
    case UINT64:
      ((uint64_t *)data)[at] = random_state;
      break;
    }
  }
}

static void mix_word(uint64_t word) {
  hash = (hash ^ word) * 0x9fb21c651e98df25u + 1;
  hash ^= hash >> 29;
}

/* Every NaN hashes alike, since its sign and payload are unspecified. */
static void mix(const void *data, long element, long count) {
  for (long at = 0; at < count; at++) {
    uint64_t word = 0;
    if ((element == DOUBLE && __builtin_isnan(((const double *)data)[at])) ||
        (element == FLOAT && __builtin_isnan(((const float *)data)[at])))
      word = UINT64_MAX;
    else
      memcpy(&word, (const char *)data + at * element_bytes[element], element_bytes[element]);
    mix_word(word);
  }
}

static void *row_table(const struct array *array, char *data) {
  long bytes = array->rows * sizeof(char *);
  char **table = (char **)allocate(bytes, array->at_end);
  for (long row = 0; row < array->rows; row++) {
    long position = array->row_order == DESCENDING ? array->rows - 1 - row
                    : array->row_order == REPEATED ? row / 2
                                                   : row;
    table[row] = data + position * array->row_length * element_bytes[array->element];
  }
  make_read_only((char *)table, bytes, array->at_end);
  return table;
}

/* A call is a counted list of sizes and a counted list of arrays. Returns the call after it. */
static const long *run_call(const struct kernel *kernel, const long *call) {
  const long *sizes = call + 1, array_count = sizes[call[0]];
  const struct array *arrays = (const struct array *)(sizes + call[0] + 1);
  char *buffers[ARRAY_LIMIT];
  void *arguments[ARRAY_LIMIT];
  for (long at = 0; at < array_count; at++) {
    long bytes = arrays[at].count * element_bytes[arrays[at].element];
    buffers[at] = allocate(bytes, arrays[at].at_end);
    fill(buffers[at], arrays[at].element, arrays[at].count);
    if (!arrays[at].writable)
      make_read_only(buffers[at], bytes, arrays[at].at_end);
  }
  for (long at = 0; at < array_count; at++) {
    char *data = buffers[arrays[at].owner] + arrays[at].offset * element_bytes[arrays[at].element];
    arguments[at] = arrays[at].rows < 0 ? data : row_table(arrays + at, data);
  }
  void *scalars = allocate(SCALAR_LIMIT * element_bytes[kernel->scalar_type], 0);
  errno = 0;
  kernel->enter(sizes, arguments, scalars);
  mix_word(errno);
  mix(scalars, kernel->scalar_type, SCALAR_LIMIT);
  for (long at = 0; at < array_count; at++)
    if (arrays[at].writable)
      mix(buffers[at], arrays[at].element, arrays[at].count);
  printf("hash %016llx\n", (unsigned long long)hash);
  return (const long *)(arrays + array_count);
}

int main(void) {
  /* One unbuffered stream keeps the plugin's report next to its kernel. */
  setbuf(stdout, 0);
  dup2(STDOUT_FILENO, STDERR_FILENO);
  for (const struct kernel *kernel = kernels; kernel->enter; kernel++) {
    printf("kernel %ld\n", kernel->number);
    pid_t child = fork();
    require(child >= 0, "fork");
    if (child == 0) {
      alarm(TIMEOUT_SECONDS);
      const long *call = kernel->calls;
      for (long done = 0; done < kernel->call_count; done++)
        call = run_call(kernel, call);
      exit(0);
    }
    int status;
    require(waitpid(child, &status, 0) == child, "waitpid");
    if (WIFSIGNALED(status))
      printf("stopped by %s\n", strsignal(WTERMSIG(status)));
    else if (WEXITSTATUS(status))
      printf("stopped by exit status %d\n", WEXITSTATUS(status));
  }
  /* The parent ran no kernel, so it skips the report. */
  _exit(0);
}
