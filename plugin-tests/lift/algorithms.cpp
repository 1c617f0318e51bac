// Standard algorithms as the inner loops of a nest.
// REQUIRES: standard-library
// RUN: %same_cxx | FileCheck %s

#include "Inputs/vectors.h"

// CHECK-DAG: polytile: inner_products: optimized 1,
extern "C" void inner_products(const Vector &a, const Vector &b, Vector &c, size_t n, size_t k) {
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < n; j++)
      c[i * n + j] = inner_product(a.begin() + i * k, a.begin() + (i + 1) * k, b.begin() + j * k, 0.0);
}

// CHECK-DAG: polytile: inner_products_of_rows: optimized 1,
extern "C" void inner_products_of_rows(const Table &a, const Table &b, Table &c) {
  for (size_t i = 0; i < a.size(); i++)
    for (size_t j = 0; j < b.size(); j++)
      c[i][j] = inner_product(a[i].begin(), a[i].end(), b[j].begin(), 0.0);
}

// CHECK-DAG: polytile: fill_and_transform: optimized 1,
extern "C" void fill_and_transform(const Vector &a, const Vector &b, Vector &c, size_t n) {
  for (size_t i = 0; i < n; i++) {
    fill(c.begin() + i * n, c.begin() + (i + 1) * n, 0.0);
    for (size_t k = 0; k < n; k++) {
      double t = a[i * n + k];
      transform(b.begin() + k * n, b.begin() + (k + 1) * n, c.begin() + i * n, c.begin() + i * n,
                [t](double x, double y) { return y + t * x; });
    }
  }
}

// CHECK-DAG: polytile: copy_of_a_vector: optimized 1,
extern "C" void copy_of_a_vector(Vector &u, Vector &v, int n, int T) {
  for (int t = 0; t < T; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        v[i * n + j] = u[i * n + j - 1] + u[(i + 1) * n + j];
    copy(v.begin(), v.end(), u.begin());
  }
}

// CHECK-DAG: polytile: largest_element: optimized 1,
extern "C" void largest_element(Floats &a, size_t n, size_t m) {
  for (size_t i = 0; i < n; i++) {
    auto b = a.begin() + i * m, e = b + m;
    float mx = *max_element(b, e);
    transform(b, e, b, [=](float v) { return exp(v - mx); });
    float s = accumulate(b, e, 0.f);
    for_each(b, e, [=](float &v) { v /= s; });
  }
}

// CHECK-DAG: polytile: maximum_of_a_list: optimized 1,
extern "C" void maximum_of_a_list(const Floats &a, Floats &o, int n) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      o[i * n + j] = max({a[i * n + j], a[i * n + j - 1], a[(i - 1) * n + j], a[(i + 1) * n + j]});
}

// CHECK-DAG: polytile: reverse_iterators: optimized 1,
extern "C" void reverse_iterators(const Vector &x, const Vector &h, Vector &y) {
  for (size_t i = 0; i < y.size(); i++)
    y[i] = inner_product(h.rbegin(), h.rend(), x.begin() + i, 0.0);
}

// CHECK-DAG: polytile: transform_and_reduce: optimized 1,
extern "C" void transform_and_reduce(const Vector &a, const Vector &b, Vector &c, size_t n, size_t k) {
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < n; j++)
      c[i * n + j] = transform_reduce(&a[i * k], &a[i * k] + k, &b[j * k], 0.0);
}

// CHECK-DAG: polytile: swapped_elements: optimized 1,
extern "C" void swapped_elements(Table &a) {
  for (size_t i = 0; i < a.size(); i++)
    for (size_t j = 0; j < i; j++)
      swap(a[i][j], a[j][i]);
}

int main() {
  refill();
  {
    auto a = sample(529), b = sample(529), c = sample(529);
    inner_products(a, b, c, 23, 23);
    print(c);
  }
  {
    auto a = table(19, 29), b = table(23, 29), c = table(19, 23);
    inner_products_of_rows(a, b, c);
    print(c);
  }
  {
    auto a = sample(529), b = sample(529), c = sample(529);
    fill_and_transform(a, b, c, 23);
    print(c);
  }
  {
    auto u = sample(529), v = sample(529);
    copy_of_a_vector(u, v, 23, 4);
    print(u);
  }
  {
    auto a = sample<float>(437);
    largest_element(a, 19, 23);
    print(a);
  }
  {
    auto a = sample<float>(529), b = a;
    maximum_of_a_list(a, b, 23);
    print(b);
  }
  {
    auto x = sample(60), h = sample(11), y = sample(50);
    reverse_iterators(x, h, y);
    print(y);
  }
  {
    auto a = sample(529), b = sample(529), c = sample(529);
    transform_and_reduce(a, b, c, 23, 23);
    print(c);
  }
  {
    auto a = table(23, 23);
    swapped_elements(a);
    print(a);
  }
}
