// A declined nest gets one remark, which names the obstacle. The nests inside it are still tried.
// REQUIRES: standard-library
// RUN: env POLYTILE_OPTIONS=force %clangxx -O2 -c %s -o %t.o -Rpass=polytile -Rpass-missed=polytile \
// RUN:   -fno-caret-diagnostics 2>&1 | grep '^%s' | sort -t: -k2n | FileCheck %s --implicit-check-not=remark

#include <stdlib.h>
#include <vector>

namespace filters {
template <class T> T weight(T distance);
}

void calls(int n, float *a) {
  // CHECK: :[[@LINE+1]]:3: remark: not optimized: it calls '{{.*}}filters::weight', which was not inlined; {{.*}} (line [[@LINE+4]])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        a[i * n + j] += filters::weight(k * 1.0f);
}

void looks_up(int n, const int *index, const float *table, float *a) {
  // CHECK: :[[@LINE+1]]:3: remark: not optimized: a subscript or pointer is read from memory {{.*}} (line [[@LINE+3]])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[j * n + i] = table[index[j * n + i]];
}

void multiplies_counters(int n, const float *table, float *a) {
  // CHECK: :[[@LINE+1]]:3: remark: not optimized: a subscript is not linear in the counters
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[j * n + i] = table[i * j * j];
}

void grows(int n, std::vector<float> &out) {
  // CHECK: :[[@LINE+1]]:3: remark: not optimized: it allocates or frees memory that outlives an iteration
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      out.push_back(i + j);
}

void asserts_on_data(int n, float *a) {
  // CHECK: :[[@LINE+1]]:3: remark: not optimized: a check that may panic, throw or abort depends on data
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if ((a[j * n + i] -= 1) < 0)
        abort();
}

void converges(int n, float *a, float limit) {
  // CHECK: :[[@LINE+1]]:3: remark: not optimized: when a loop ends depends on data
  while (a[0] > limit)
    // CHECK: :[[@LINE+1]]:5: remark: optimized
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        a[j * n + i] /= 2;
}

void is_volatile(int n, volatile float *a) {
  // CHECK: :[[@LINE+1]]:3: remark: not optimized: it has a volatile or atomic access
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[j * n + i] = 0;
}

void has_many_remainders(int n, const float *a, float *b) {
  // CHECK: :[[@LINE+1]]:3: remark: not optimized: it has more than 6 quotients and remainders in its subscripts, the limit
  for (unsigned i = 0; i < 500; i++)
    for (unsigned j = 0; j < 500; j++)
      b[i * 500 + j] = a[j % 3] + a[j % 5] + a[j % 7] + a[j % 9] + a[j % 11] + a[j % 13] + a[j % 15];
}
