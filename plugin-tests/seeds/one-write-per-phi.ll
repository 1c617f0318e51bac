; Three blocks of one region statement lead to a PHI. The statement writes it once, whichever is taken.
; %excess does not dominate the region's exit, and %ahead is computed again from the counter.
;
; RUN: %model | FileCheck %s --check-prefix MODEL
; MODEL:      Statements {
; MODEL-NEXT:     Stmt_probe__TO__join
; MODEL-NEXT:         Domain :=
; MODEL-NEXT:             { Stmt_probe__TO__join[i0] : 0 <= i0 <= 5 };
; MODEL-NEXT:         Schedule :=
; MODEL-NEXT:             { Stmt_probe__TO__join[i0] -> [i0, 0] };
; MODEL-NEXT:         ReadAccess := [Reduction Type: NONE] [Scalar: 0]
; MODEL-NEXT:             { Stmt_probe__TO__join[i0] -> MemRef_levels[i0] };
; MODEL-NEXT:         MayWriteAccess := [Reduction Type: NONE] [Scalar: 0]
; MODEL-NEXT:             { Stmt_probe__TO__join[i0] -> MemRef_levels[i0] };
; MODEL-NEXT:         MustWriteAccess := [Reduction Type: NONE] [Scalar: 1]
; MODEL-NEXT:             { Stmt_probe__TO__join[i0] -> MemRef_grade__phi[] };
; MODEL-NEXT:     Stmt_join
; MODEL:              ReadAccess := [Reduction Type: NONE] [Scalar: 1]
; MODEL-NEXT:             { Stmt_join[i0] -> MemRef_grade__phi[] };
;
; RUN: %regenerate -polytile-statements=block | FileCheck %s --check-prefix IR \
; RUN:   --implicit-check-not 'ptr %grade.phiops' --implicit-check-not .s2a
; IR: define internal {{.*}} @classify.polytile(
; IR: store i32 %{{.*}}, ptr %grade.phiops
; IR: load i32, ptr %grade.phiops
;
; OUTPUT: -5:100 3:7 10:5 0:103 10:7 10:90
; REPORT: optimized 1,

;--- kernel.ll
define void @classify(ptr %levels, ptr %grades) {
entry:
  br label %probe
probe:
  %i = phi i32 [ 0, %entry ], [ %i.next, %join ]
  %ahead = add nsw i32 %i, 100
  %slot = getelementptr i32, ptr %levels, i32 %i
  %level = load i32, ptr %slot
  %active = icmp sgt i32 %level, 0
  br i1 %active, label %measure, label %join
measure:
  %excess = sub i32 %level, 10
  %over = icmp sgt i32 %excess, 0
  br i1 %over, label %clip, label %join
clip:
  store i32 10, ptr %slot
  br label %join
join:
  %grade = phi i32 [ %ahead, %probe ], [ 7, %measure ], [ %excess, %clip ]
  %target = getelementptr i32, ptr %grades, i32 %i
  store i32 %grade, ptr %target
  %i.next = add nsw i32 %i, 1
  %more = icmp slt i32 %i.next, 6
  br i1 %more, label %probe, label %done
done:
  ret void
}

;--- main.c
#include <stdio.h>
void classify(int *levels, int *grades);

int main(void) {
  int levels[] = {-5, 3, 15, 0, 10, 100}, grades[6];
  classify(levels, grades);
  for (int i = 0; i < 6; i++)
    printf("%d:%d ", levels[i], grades[i]);
}
