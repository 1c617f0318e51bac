// Standard containers, with and without bounds checks.
// REQUIRES: standard-library
// RUN: %same_cxx | FileCheck %s

#include "Inputs/vectors.h"

// CHECK-DAG: polytile: nested_vectors: optimized 1,
extern "C" void nested_vectors(const Table &a, const Table &b, Table &c) {
  for (size_t i = 0; i < a.size(); i++)
    for (size_t j = 0; j < b[0].size(); j++)
      for (size_t p = 0; p < b.size(); p++)
        c[i][j] += a[i][p] * b[p][j];
}

// CHECK-DAG: polytile: checked_rows: optimized 1, too small {{[0-9]+}}, overlap 0, assumption 1,
extern "C" void checked_rows(const Table &a, const Table &b, Table &c) {
  for (size_t i = 0; i < a.size(); i++)
    for (size_t j = 0; j < b.at(0).size(); j++)
      for (size_t p = 0; p < b.size(); p++)
        c.at(i).at(j) += a.at(i).at(p) * b.at(p).at(j);
}

// CHECK-DAG: polytile: checked_flat: optimized 1,
extern "C" void checked_flat(const Vector &a, const Vector &b, Vector &c, int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int p = 0; p < n; p++)
        c.at(i * n + j) += a.at(i * n + p) * b.at(p * n + j);
}

// CHECK-DAG: polytile: range_for: optimized 1, too small {{[0-9]+}}, overlap 0, assumption 1,
extern "C" void range_for(const Table &a, const Vector &x, Vector &y) {
  size_t i = 0;
  for (auto &r : a) {
    double s = 0;
    size_t j = 0;
    for (double v : r)
      s += v * x[j++];
    y[i++] = s;
  }
}

// CHECK-DAG: polytile: subspans: optimized 1,
extern "C" void subspans(span<const float> a, span<const float> b, span<float> c, size_t n, size_t k) {
  for (size_t i = 0; i < n; i++) {
    auto r = a.subspan(i * k, k);
    for (size_t j = 0; j < n; j++) {
      auto q = b.subspan(j * k, k);
      float s = 0;
      for (size_t p = 0; p < r.size(); p++)
        s += r[p] * q[p];
      c[i * n + j] = s;
    }
  }
}

// CHECK-DAG: polytile: valarrays: optimized 1,
extern "C" void valarrays(const valarray<double> &a, const valarray<double> &b, valarray<double> &c,
                          size_t n) {
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < n; j++)
      for (size_t k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

// CHECK-DAG: polytile: vector_inside: optimized 1,
extern "C" void vector_inside(Vector &a, int n, int m) {
  for (int j = 0; j < m; j++) {
    Vector t(n);
    for (int i = 0; i < n; i++)
      t[i] = a[i * m + j];
    for (int i = 1; i < n; i++)
      a[i * m + j] = t[i] + t[i - 1];
  }
}

// CHECK-DAG: polytile: swapped_vectors: optimized 1,
extern "C" Floats swapped_vectors(int n, int T) {
  Floats u = sample<float>(n * n), v = u;
  for (int t = 0; t < T; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        v[i * n + j] = u[i * n + j - 1] + u[(i + 1) * n + j];
    swap(u, v);
  }
  return u;
}

using C = complex<double>;
using CF = complex<float>;

// CHECK-DAG: polytile: complex_numbers: optimized 1,
extern "C" void complex_numbers(const vector<C> &a, const vector<C> &b, vector<C> &c, int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      C s = 0;
      for (int k = 0; k < n; k++)
        s += a[i * n + k] * conj(b[j * n + k]);
      c[i * n + j] = s;
    }
}

template <class T> struct Mat {
  int r, c;
  unique_ptr<T[]> d;
  T &operator()(int i, int j) const {
    if (i < 0 || i >= r || j < 0 || j >= c)
      throw out_of_range("x");
    return d[i * c + j];
  }
  T *operator[](int i) const { return d.get() + i * c; }
};

// CHECK-DAG: polytile: accessor_that_throws: optimized 1,
extern "C" void accessor_that_throws(Mat<float> &a, Mat<float> &b, Mat<float> &c) {
  Vector keep(10);
  for (int i = 0; i < a.r; i++)
    for (int j = 0; j < b.c; j++)
      for (int k = 0; k < a.c; k++)
        c(i, j) += a(i, k) * b(k, j);
}

int main() {
  refill();
  {
    auto a = table(19, 29), b = table(29, 23), c = table(19, 23);
    nested_vectors(a, b, c);
    print(c);
  }
  {
    auto a = table(19, 29), b = table(29, 23), c = table(19, 23);
    checked_rows(a, b, c);
    print(c);
    b[20].pop_back();
    try {
      checked_rows(a, b, c);
    } catch (const out_of_range &) {
      print(c);
    }
  }
  {
    auto a = sample(529), b = sample(529), c = sample(529);
    checked_flat(a, b, c, 23);
    print(c);
  }
  {
    auto a = table(19, 23);
    auto x = sample(23), y = sample(19);
    range_for(a, x, y);
    print(y);
    a[5].pop_back();
    range_for(a, x, y);
    print(y);
  }
  {
    auto a = sample<float>(551), b = sample<float>(551), c = sample<float>(361);
    subspans(a, b, c, 19, 29);
    print(c);
  }
  {
    valarray<double> a(doubles[0], 529), b(doubles[1], 529), c(529);
    valarrays(a, b, c, 23);
    print(Vector(begin(c), end(c)));
  }
  {
    auto a = sample(437);
    vector_inside(a, 19, 23);
    print(a);
  }
  {
    print(swapped_vectors(23, 5));
  }
  {
    auto a = sample<C>(529), b = sample<C>(529), c = a;
    b[3] += C(0, 2);
    complex_numbers(a, b, c, 23);
    print(c);
  }
  {
    Mat<float> a{19, 29, make_unique<float[]>(551)}, b{29, 23, make_unique<float[]>(667)},
        c{19, 23, make_unique<float[]>(437)};
    copy_n(floats[0], 551, a[0]);
    copy_n(floats[1], 667, b[0]);
    accessor_that_throws(a, b, c);
    print(Floats(c[0], c[19]));
  }
}
