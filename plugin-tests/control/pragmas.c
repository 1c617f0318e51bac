// A nest with a loop pragma is left to LLVM, which still obeys it.
//
// RUN: %clang %flags -c %s -o %t.o -Rpass=polytile -Rpass-missed=polytile 2>&1 | FileCheck %s --implicit-check-not remark:
// RUN: %clang %flags -c %s -o %t.o && %plain_clang %flags -c %s -o %t.plain.o && cmp %t.o %t.plain.o

#define NEST(name, pragma)                                                 \
  void name(int n, double a[n][n], double b[n][n], double c[n][n]) {       \
    for (int i = 0; i < n; i++)                                            \
      for (int k = 0; k < n; k++)                                          \
        _Pragma(pragma) for (int j = 0; j < n; j++) c[i][j] += a[i][k] * b[k][j]; \
  }

// CHECK-COUNT-3: remark: not optimized: a loop pragma asks for its own treatment
NEST(scalar, "clang loop vectorize(disable)")
NEST(narrow, "clang loop vectorize_width(2)")
NEST(unrolled, "clang loop unroll_count(3)")
