// -g changes no decision, and the new code keeps the lines of its statements.
//
// DEFINE: %{decisions} = %clang %flags -c -o %t.o -Rpass=polytile -Rpass-missed=polytile -Rpass-analysis=polytile
// RUN: for name in accumulators factorizations work-arrays; do \
// RUN:   %{decisions} %S/../optimize/$name.c 2> %t.without && \
// RUN:   %{decisions} %S/../optimize/$name.c -g 2> %t.with && diff %t.without %t.with || exit 1; done
//
// RUN: %clang %flags -g -c %s -o %t.o && llvm-dwarfdump --verify %t.o
// RUN: llvm-objdump --line-numbers --disassemble-symbols=product.polytile %t.o | FileCheck %s

void product(int n, double a[n][n], double b[n][n], double c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        // CHECK-DAG: debug-information.c:[[@LINE+1]]
        sum += a[i][k] * b[k][j];
      // CHECK-DAG: debug-information.c:[[@LINE+1]]
      c[i][j] = sum / 3;
    }
}
