; A data-dependent branch skips a loop whose latch both leaves for the PHI and goes round again. The
; PHI is written once, after the loop, and never by an iteration that stays inside.
;
; RUN: %model | FileCheck %s --check-prefix MODEL --implicit-check-not MemRef_energy__phi[]
; MODEL:      { Stmt_{{.*}}[i0, i1] : 0 <= i0 <= 2 and 0 <= i1 <= 3 };
; MODEL:      MayWriteAccess := [Reduction Type: NONE] [Scalar: 0]
; MODEL-NEXT:     { Stmt_{{.*}}[i0, i1] -> MemRef_rows[i0, i1] };
; MODEL:      { Stmt_{{.*}}__TO__join{{.*}}[i0] -> MemRef_energy__phi[] };
; MODEL:      { Stmt_join[i0] -> MemRef_energy__phi[] };
;
; RUN: %regenerate -polytile-statements=block | FileCheck %s --check-prefix IR \
; RUN:   --implicit-check-not 'ptr %energy.phiops'
; IR: define internal {{.*}} @drain.polytile(
; IR: store i32 %{{.*}}, ptr %energy.phiops
; IR: load i32, ptr %energy.phiops
;
; OUTPUT: 10 -1 42 left 0 6 0
; REPORT: optimized 1,

;--- kernel.ll
define void @drain(ptr %rows, ptr %enabled, ptr %energies) {
entry:
  br label %gate
gate:
  %i = phi i64 [ 0, %entry ], [ %i.next, %join ]
  %switch = getelementptr i8, ptr %enabled, i64 %i
  %state = load i8, ptr %switch
  %on = icmp ne i8 %state, 0
  br i1 %on, label %collect, label %join
collect:
  %j = phi i64 [ 0, %gate ], [ %j.next, %collect ]
  %sum = phi i32 [ 0, %gate ], [ %sum.next, %collect ]
  %slot = getelementptr [4 x i32], ptr %rows, i64 %i, i64 %j
  %charge = load i32, ptr %slot
  store i32 0, ptr %slot
  %sum.next = add i32 %sum, %charge
  %j.next = add nsw i64 %j, 1
  %in.row = icmp slt i64 %j.next, 4
  br i1 %in.row, label %collect, label %join
join:
  %energy = phi i32 [ -1, %gate ], [ %sum.next, %collect ]
  %target = getelementptr i32, ptr %energies, i64 %i
  store i32 %energy, ptr %target
  %i.next = add nsw i64 %i, 1
  %more = icmp slt i64 %i.next, 3
  br i1 %more, label %gate, label %done
done:
  ret void
}

;--- main.c
#include <stdio.h>
void drain(int rows[][4], const char *enabled, int *energies);

int main(void) {
  int rows[][4] = {{1, 2, 3, 4}, {5, 6, 7, 8}, {9, 10, 11, 12}}, energies[3];
  drain(rows, (char[]){1, 0, 1}, energies);
  printf("%d %d %d left %d %d %d\n", energies[0], energies[1], energies[2], rows[0][1], rows[1][1], rows[2][1]);
}
