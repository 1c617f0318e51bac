// One remark for each source nest, at its outermost loop, however often it is inlined.
//
// RUN: %clang %flags -c %s -o %t.o -Rpass=polytile -Rpass-missed=polytile -fno-caret-diagnostics 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not remark:
// RUN: %clang %flags -c %s -o %t.o 2>&1 | count 0
//
// RUN: %clang %flags -c %s -o %t.o -Rpass-analysis=polytile 2>&1 | FileCheck %s --check-prefix ANALYSIS
// ANALYSIS: remark: the new loops are
// ANALYSIS: for (
// ANALYSIS: remark: the new code runs if {{.*}} >= {{.*}} the arrays do not overlap
//
// RUN: %clang %flags -c %s -o %t.o -fsave-optimization-record -foptimization-record-passes=polytile \
// RUN:   -foptimization-record-file=%t.yaml && FileCheck %s --check-prefix RECORD < %t.yaml
// RECORD: --- !Passed
// RECORD-NEXT: Pass: polytile
// RECORD-NEXT: Name: Optimized
// RECORD-NEXT: DebugLoc: { File: {{.*}}remarks.c
// RECORD: --- !Analysis
// RECORD: --- !Missed
// RECORD-NEXT: Pass: polytile
// RECORD-NEXT: Name: Declined

static inline void product(int n, double a[n][n], double b[n][n], double c[n][n]) {
  // CHECK-DAG: remarks.c:[[@LINE+1]]:3: remark: optimized: {{.*}}vectorized [-Rpass=polytile]
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

void once(int n, void *a, void *b, void *c) { product(n, a, b, c); }
void again(int n, void *a, void *b, void *c) { product(n, b, a, c); }

double opaque(double);

void calls(int n, double a[n][n]) {
  // CHECK-DAG: remarks.c:[[@LINE+1]]:3: remark: not optimized: it calls 'opaque', {{.*}} (line [[@LINE+3]]) [-Rpass-missed=polytile]
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[j][i] = opaque(a[j][i]);
}

void streams(int n, double a[n][n]) {
  // CHECK-DAG: remarks.c:[[@LINE+1]]:3: remark: not optimized: {{.*}} [-Rpass-missed=polytile]
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i][j] *= 2;
}
