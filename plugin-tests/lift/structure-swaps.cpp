// Structures that change places as a whole, with their sizes.
//
// REQUIRES: standard-library
// RUN: %same_cxx | FileCheck %s

#include "Inputs/arrays.h"
#include <utility>
#include <vector>

#define KERNEL extern "C" __attribute__((noinline)) void

struct Image {
  int width, height;
  double *pixels;
  float scale;
  char tag[3];
};

static inline void step(const Image &from, Image &to) {
  for (int i = 1; i < from.height - 1; i++)
    for (int j = 1; j < from.width - 1; j++)
      to.pixels[i * to.width + j] = from.pixels[(i - 1) * from.width + j] + from.scale * from.pixels[i * from.width + j + 1];
}

// CHECK-DAG: polytile: plain: optimized 2, too small 0, overlap 1, assumption 1,
KERNEL plain(Image *images, int other, int steps) {
  Image &a = images[0], &b = images[other];
  for (int t = 0; t < steps; t++) {
    step(a, b);
    std::swap(a, b);
  }
}

// CHECK-DAG: polytile: three: optimized 3,
KERNEL three(Image *images, int, int steps) {
  for (int t = 0; t < steps; t++) {
    step(images[0], images[1]);
    Image first = images[0];
    images[0] = images[1];
    images[1] = images[2];
    images[2] = first;
  }
}

// The last old value stays in sight, so the copies are no mere swap, and each step is a nest of its own.
// So it is in the two calls of `plain` that fail their check.
// CHECK-DAG: polytile: {{.*}}step{{.*}}: optimized 10, too small 0, overlap 5,
KERNEL keeps_a_copy(Image *images, int, int steps) {
  for (int t = 0; t < steps; t++) {
    step(images[0], images[1]);
    images[2] = images[0];
    images[0] = images[1];
    images[1] = images[2];
  }
}

struct Field {
  size_t rows, columns;
  std::vector<double> values;
  double &operator()(size_t i, size_t j) { return values[i * columns + j]; }
};

// Moving a vector clears it, just before it gets its new contents.
// CHECK-DAG: polytile: with_vectors: optimized 2,
KERNEL with_vectors(Field &u, Field &next, int steps) {
  for (int t = 0; t < steps; t++) {
    for (size_t i = 1; i + 1 < u.rows; i++)
      for (size_t j = 1; j + 1 < u.columns; j++)
        next(i, j) = u(i - 1, j) + 0.3 * u(i, j + 1);
    std::swap(u, next);
  }
}

// A pointer that the nest stores must still be known to lead to its object.
// CHECK-DAG: polytile: stores_a_pointer: optimized 1,
KERNEL stores_a_pointer(int n, double **table, double *out) {
  double local[2] = {1, 2};
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      table[j * n + i] = local + (i & 1);
  *table[n + 1] = 7;
  *out = local[1];
}

static void run(void (*kernel)(Image *, int, int), int other, int steps, int second_height = 21) {
  Image images[3] = {{23, 21, doubles[0], 0.5f, "ab"}, {23, second_height, doubles[1], 0.25f, "cd"}, {23, 21, doubles[2], 2, "ef"}};
  kernel(images, other, steps);
  for (Image &image : images)
    printf("%d %d %td %g %s\n", image.width, image.height, image.pixels - doubles[0], image.scale, image.tag);
}

static void run_with_vectors(int steps) {
  Field u = {21, 23, {doubles[0], doubles[0] + 500}}, next = {21, 23, {doubles[1], doubles[1] + 510}};
  with_vectors(u, next, steps);
  memcpy(doubles[0], u.values.data(), u.values.capacity() * sizeof(double));
  memcpy(doubles[1], next.values.data(), next.values.size() * sizeof(double));
}

int main() {
  for (int steps : {4, 5}) {
    RUN(run(plain, 1, steps));
    RUN(run_with_vectors(steps));
  }
  RUN(run(plain, 0, 5));
  RUN(run(plain, 1, 5, 19));
  for (int steps : {3, 4, 5})
    RUN(run(three, 1, steps));
  RUN(run(keeps_a_copy, 1, 5));
  double *table[81];
  RUN(stores_a_pointer(9, table, doubles[0]));
}
