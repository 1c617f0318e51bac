// Reductions, accesses wider than their elements, skippable writes, and a scalar beside a store.
//
// RUN: %plain_clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -S -emit-llvm %s -o - \
// RUN:   | %opt -S -passes=sroa -o %t.ll
// RUN: rm -rf %t && %opt -disable-output -passes=polytile-export-jscop -polytile-statements=block \
// RUN:   -polytile-jscop-dir=%t %t.ll
// DEFINE: %{apply} = %opt -S -passes=polytile-codegen -polytile-statements=block -polytile-report \
// DEFINE:   -polytile-jscop-dir=%t -polytile-import-jscop %t.ll -o %t.new.ll

#include <stdio.h>

// RUN: sed -i 's/-> \[i0]/-> [-i0]/' %t/count* %t/weigh*
// RUN: not %{apply} 2>&1 | FileCheck %s --check-prefix ROUNDING
// ROUNDING: error: polytile: {{.*}}/weigh___{{.*}} violates a dependence
// RUN: rm %t/weigh*
void count(int *total) {
  for (int i = 0; i < 4; i++)
    *total += i;
}

void weigh(float *total) {
  for (int i = 0; i < 4; i++)
    *total += i;
}

// RUN: sed -i 's/2i0 <= o0 <= 1 + 2i0/6 - 2i0 <= o0 <= 8 - 2i0/' %t/widen*
// RUN: not %{apply} 2>&1 | FileCheck %s --check-prefix WIDTH
// WIDTH: error: {{.*}}: the access covers 2 neighbouring elements
// RUN: sed -i 's/<= 8 - 2i0/<= 7 - 2i0/' %t/widen*
void widen(void *data) {
  for (int i = 0; i < 4; i++)
    ((int *)data)[i] = ((short *)data)[8 + i];
}

// RUN: sed -i 's/MemRef_flags\[i0]/MemRef_flags[3 - i0]/' %t/mark*
void mark(int *flags, int *items) {
  for (int i = 0; i < 4; i++)
    if (items[i] > 2)
      flags[i] = 1;
}

// The second statement overwrites the scalar's new home before its first use.
// RUN: grep -q 'MemRef_mul\[]' %t/stash* && sed -i 's/MemRef_mul\[]/MemRef_cleared[i0]/' %t/stash*
void stash(int *cleared, int *items) {
  for (int i = 0; i < 4; i++) {
    int square = items[i] * items[i];
  later:
    cleared[i] = 0;
    items[i] = square;
  }
}

// RUN: %{apply} 2>&1 | FileCheck %s --check-prefix WARNINGS --implicit-check-not warning
// WARNINGS: warning: {{.*}}/widen___{{.*}}: MemRef_data ends up with other contents
// WARNINGS: warning: {{.*}}/mark___{{.*}}: MemRef_flags ends up with other contents
//
// RUN: %plain_clang -w %t.new.ll -o %t.exe && %t.exe 2> %t.report | FileCheck %s
// CHECK: total 6 wide 4 3 2 1 flags 1 1 0 0 squares 1 4 9 16
// RUN: FileCheck %s --check-prefix REPORT < %t.report
// REPORT-COUNT-4: optimized 1,
int main(void) {
  union {
    int wide[6];
    short narrow[12];
  } data = {.narrow = {[8] = 1, 2, 3, 4}};
  int total = 0, flags[4] = {0}, items[] = {1, 2, 3, 4}, cleared[4];
  count(&total);
  widen(&data);
  mark(flags, items);
  stash(cleared, items);
  printf("total %d wide %d %d %d %d", total, data.wide[0], data.wide[1], data.wide[2], data.wide[3]);
  printf(" flags %d %d %d %d", flags[0], flags[1], flags[2], flags[3]);
  printf(" squares %d %d %d %d\n", items[0], items[1], items[2], items[3]);
}
