// A schedule kept beside the source applies in an ordinary build.
//
// DEFINE: %{build} = %clang -O2 %s -o %t.exe -mllvm -polytile-jscop-dir=%t -mllvm -polytile-only=sweep
// DEFINE: %{tune} = for file in %t/*.jscop; do jq --arg time
// DEFINE: %{with} = '.statements[0] |= (.schedule = "{ \(.name)[i, j] -> \($time) }")' $file > $file.tuned; done
//
// RUN: rm -rf %t && %{build} -mllvm -polytile-export-jscop -g && %t.exe > %t.expected
// RUN: FileCheck %s --check-prefix FILE < %t/sweep___*.jscop
// FILE: "location": "{{.*}}from-clang.c:{{[0-9]+}}:3"
//
// RUN: %{tune} '[floor(j / 8), i, j]' %{with}
// RUN: %{build} -mllvm -polytile-import-jscop=tuned -mllvm -polytile-report -Rpass=polytile 2>&1 \
// RUN:   | FileCheck %s --check-prefix REMARK
// REMARK: remark: optimized: imported
// RUN: %t.exe 2>&1 > %t.actual | FileCheck %s --check-prefix RAN
// RAN: optimized 1,
// RUN: diff %t.expected %t.actual
//
// RUN: %{tune} '[-i, j]' %{with}
// RUN: rm %t.exe && not %{build} -mllvm -polytile-import-jscop=tuned 2>&1 | FileCheck %s --check-prefix ILLEGAL
// ILLEGAL: error: polytile: {{.*}}.jscop.tuned: statements[0].schedule: the schedule violates a dependence
// ILLEGAL-NOT: bug report
// RUN: test ! -e %t.exe
//
// RUN: %{build} -mllvm -polytile-import-jscop=other -Rpass-missed=polytile 2>&1 \
// RUN:   | FileCheck %s --check-prefix ABSENT
// ABSENT: remark: left alone: there is no JScop file '{{.*}}.jscop.other'

#include <stdio.h>

__attribute__((noinline)) void sweep(int n, double *grid) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      grid[(i + 1) * n + j] = grid[i * n + j] * 0.9 + j;
}

int main(void) {
  static double grid[22 * 21] = {1, 2, 3};
  sweep(21, grid);
  for (int i = 0; i < 22 * 21; i++)
    printf("%a\n", grid[i]);
}
