// Nests that are declined, at whatever stage, compile to the object of a plain build.
//
// RUN: %clang %flags -c %s -o %t.o -Rpass=polytile -Rpass-missed=polytile 2>&1 | FileCheck %s --implicit-check-not remark:
// CHECK-COUNT-5: remark: not optimized
// RUN: for more in -O2 -g -ffast-math -flto=thin; do \
// RUN:   %clang %flags $more -c %s -o %t.o && %plain_clang %flags $more -c %s -o %t.plain.o && \
// RUN:   cmp %t.o %t.plain.o || exit 1; done

void opaque(int);

void calls(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      opaque(i * j);
}

void scatters(int n, int index[n][n], int *counts) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      counts[index[j][i]]++;
}

int searches(int n, int a[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (a[j][i] < 0)
        return i;
  return -1;
}

void streams(int n, float a[n][n], float b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i][j] += b[i][j];
}

unsigned chained(int n, unsigned a[n][n]) {
  unsigned hash = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      hash = hash * 31 ^ a[j][i];
  return hash;
}
