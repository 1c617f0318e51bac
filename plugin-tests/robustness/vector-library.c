// A vector math library has other bits than the scalar one, so its calls stay where LLVM puts them.
//
// REQUIRES: x86_64
// DEFINE: %{build} = %clang -O3 --target=x86_64-linux-gnu -march=x86-64-v3 -fno-math-errno -mllvm -polytile-force \
// DEFINE:   -mllvm -polytile-remarks -c %s -o %t.o
// RUN: %{build} 2>&1 | FileCheck %s --check-prefixes CHECK,SCALAR
// RUN: %{build} -fveclib=libmvec 2>&1 | FileCheck %s --check-prefixes CHECK,VECTOR

// SCALAR: exponentials: remark: optimized
// VECTOR: exponentials: remark: not optimized: it calls a math function that the vector library rounds differently
void exponentials(int n, double a[n][n], const double b[n][n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      a[i][j] = __builtin_exp(b[i][j]);
}

// CHECK: roots: remark: optimized
void roots(int n, double a[n][n], const double b[n][n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      a[i][j] = __builtin_sqrt(b[i][j]);
}
