// Buffers that change places in memory: fields, globals and vectors behind references.
//
// REQUIRES: standard-library
// RUN: %same_cxx | FileCheck %s

#include "Inputs/arrays.h"
#include <utility>
#include <vector>

#define KERNEL extern "C" __attribute__((noinline)) void

struct Grid {
  double *now;
  int n;
  double *next;
};

static inline void step(int n, const double *from, double *to) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      to[i * n + j] = from[i * n + j - n] + 0.3 * from[i * n + j + 1];
}

// CHECK-DAG: polytile: fields: optimized 2, too small 0, overlap 1,
KERNEL fields(Grid *grid, int steps) {
  for (int t = 0; t < steps; t++) {
    step(grid->n, grid->now, grid->next);
    std::swap(grid->now, grid->next);
  }
}

// With one cell under both names, nothing changes places.
// CHECK-DAG: polytile: two_pointers: optimized 1, too small 0, overlap 1,
KERNEL two_pointers(int n, double **a, double **b, double *out, int steps) {
  for (int t = 0; t < steps; t++) {
    std::swap(*a, *b);
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        out[i * n + j] += t * (*a)[j * n + i];
  }
}

// The nest also reads the cells as data.
// CHECK-DAG: polytile: watched: optimized 1, too small 0, overlap 1,
KERNEL watched(int n, long *cells, const long *seen, long *out, int steps) {
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < 2; j++)
        out[i * 2 + j] = out[i * 2 + j] * 3 + seen[j] + cells[0];
    std::swap(cells[0], cells[1]);
  }
}

// The swap is sometimes skipped, so each step is a nest of its own.
// CHECK-DAG: polytile: {{.*}}step{{.*}}: optimized 5,
KERNEL now_and_then(Grid *grid, int steps) {
  for (int t = 0; t < steps; t++) {
    step(grid->n, grid->now, grid->next);
    if (t != 2)
      std::swap(grid->now, grid->next);
  }
}

// With two steps, the second uses a pointer that only the first has loaded.
// CHECK-DAG: polytile: leaves_before_the_swap: optimized 3,
KERNEL leaves_before_the_swap(int n, double *now, double **other, int last) {
  for (int t = 0;; t++) {
    for (int i = 1; i < n; i++)
      for (int j = 1; j < n; j++)
        now[i * n + j] += now[i * n + j - n];
    if (t >= last)
      break;
    std::swap(now, *other);
  }
}

// CHECK-DAG: polytile: with_a_local: optimized 2,
KERNEL with_a_local(int n, std::vector<double> &u, int steps) {
  std::vector<double> next(u);
  for (int t = 0; t < steps; t++) {
    step(n, u.data(), next.data());
    u.swap(next);
  }
}

// CHECK-DAG: polytile: three_vectors: optimized 3,
KERNEL three_vectors(int n, std::vector<double> *u, int steps) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[2][i * n + j] = u[1][i * n + j - n] + u[1][i * n + j + 1] - u[0][i * n + j];
    std::swap(u[0], u[1]);
    std::swap(u[1], u[2]);
  }
}

// Each owner has a row length of its own, and the new code needs them to be equal.
// CHECK-DAG: polytile: two_owners: optimized 1, too small 0, overlap 0, assumption 1,
KERNEL two_owners(Grid *a, Grid *b, int steps) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < 20; i++)
      for (int j = 1; j < 20; j++)
        b->now[i * b->n + j] = a->now[(i - 1) * a->n + j] + 0.3 * a->now[i * a->n + j + 1];
    std::swap(a->now, b->now);
  }
}

// Another store may replace what was put in a cell that takes no part in the swap.
KERNEL overwritten(int n, double *a, double *b, double **cells, int at, int steps) {
  for (int t = 0; t < steps; t++) {
    cells[0] = a;
    cells[at] = doubles[2];
    const double *from = cells[0];
    for (int i = 1; i < n - 1; i++)
      b[i] = from[i - 1] + from[i + 1];
    std::swap(a, b);
  }
}

// The two swaps undo each other.
KERNEL swapped_twice(Grid *x, Grid *y, int steps) {
  Grid *a = x, *b = y;
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < 50; i++)
      b->now[i] = a->now[i - 1] + a->now[i + 1];
    std::swap(x->now, y->now);
    std::swap(a, b);
  }
}

static void run(void (*kernel)(Grid *, int), int steps, int other) {
  Grid grid = {doubles[0], 23, doubles[other]};
  kernel(&grid, steps);
  grid.now[0] = 7;
}

static void run(void (*kernel)(int, std::vector<double> *, int), int steps) {
  std::vector<double> u[3];
  for (int at = 0; at < 3; at++)
    u[at].assign(doubles[at], doubles[at] + 23 * 23 + at);
  kernel(23, u, steps);
  for (int at = 0; at < 3; at++)
    memcpy(doubles[at], u[at].data(), u[at].size() * sizeof(double));
}

static void watch(int distance) {
  long cells[4] = {1, 2, 3, 4}, out[18] = {};
  watched(9, cells, cells + distance, out, 5);
  memcpy(bytes[0], out, sizeof out);
  memcpy(bytes[1], cells, sizeof cells);
}

int main() {
  RUN(run(fields, 4, 1));
  RUN(run(fields, 5, 1));
  RUN(run(fields, 5, 0));
  RUN(run(now_and_then, 5, 1));
  double *a = doubles[0], *b = doubles[1];
  RUN(two_pointers(23, &a, &b, doubles[2], 5), *a = 7);
  RUN(two_pointers(23, &a, &a, doubles[2], 5), *a = 7);
  for (int last : {0, 1, 2})
    RUN(b = doubles[1], leaves_before_the_swap(23, doubles[2], &b, last));
  for (int n : {23, 24}) {
    Grid first = {doubles[0], 23}, second = {doubles[1], n};
    RUN(two_owners(&first, &second, 5));
    RUN(swapped_twice(&first, &second, 4));
  }
  RUN(overwritten(50, doubles[0], doubles[1], &a, 0, 4));
  RUN(watch(2));
  RUN(watch(0));
  for (int steps : {4, 5})
    RUN(run([](int n, std::vector<double> *u, int steps) { with_a_local(n, *u, steps); }, steps));
  for (int steps : {3, 4, 5})
    RUN(run(three_vectors, steps));
}
