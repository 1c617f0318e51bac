// A nest that may throw is optimized when it will not. Otherwise it throws after the same stores,
// and destructors run.
//
// RUN: %compare '' %plain_clangxx %flags %s | FileCheck %s
// RUN: %compare 'force tile-size=4' %plain_clangxx %flags %s | FileCheck %s
// CHECK: polytile: product: optimized 1, too small 0, overlap 0, assumption 1

#include "harness.h"
#include <stdexcept>
#include <vector>

struct Farewell {
  ~Farewell() { puts("left"); }
};

extern "C" KERNEL product(size_t n, const std::vector<double> &a, const double *b, double *c) {
  Farewell farewell;
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < n; j++)
      for (size_t k = 0; k < n; k++)
        c[i * n + j] += a.at(i * n + k) * b[k * n + j];
}

int main() {
  int n = 150;
  for (int missing : {0, 1000}) {
    try {
      product(n, std::vector<double>(n * n - missing, 0.3), (double *)doubles(n * n), (double *)doubles(n * n));
    } catch (const std::out_of_range &error) {
      puts(error.what());
    }
    show("product", n);
  }
}
