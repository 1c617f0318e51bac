// Containers for the C++ tests.

#include "arrays.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <memory>
#include <numeric>
#include <span>
#include <stdexcept>
#include <string>
#include <valarray>
#include <vector>

using namespace std;
using Vector = vector<double>;
using Floats = vector<float>;
using Table = vector<Vector>;

template <class T = double> vector<T> sample(size_t count) {
  static size_t next = 0;
  next = next % 1000 + 17;
  return vector<T>(doubles[0] + next, doubles[0] + next + count);
}

template <class T = double> [[clang::optnone]] vector<vector<T>> table(size_t height, size_t width) {
  vector<vector<T>> result;
  while (result.size() < height)
    result.push_back(sample<T>(width));
  return result;
}

template <class T> void print(const vector<T> &values) {
  printf("%016llx\n", (unsigned long long)digest(values.data(), values.size() * sizeof(T)));
}

template <class T> [[clang::optnone]] void print(const vector<vector<T>> &values) {
  for (auto &row : values)
    print(row);
}
