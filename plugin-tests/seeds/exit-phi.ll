; The SCoP is one region statement with three edges into a PHI after it. That PHI is written once and never
; read, and goes through .s2a. Two edges bring %shorter, which is computed again from a parameter.
;
; RUN: %model | FileCheck %s --check-prefix MODEL --implicit-check-not MemRef_choice
; MODEL:      i32 MemRef_choice; // Element size 4
; MODEL:      MustWriteAccess := [Reduction Type: NONE] [Scalar: 1]
; MODEL-NEXT:     { Stmt_{{.*}}__TO__done[] -> MemRef_choice[] };
;
; RUN: %regenerate -polytile-statements=block | FileCheck %s --check-prefix IR \
; RUN:   --implicit-check-not .phiops --implicit-check-not 'store {{.*}}, ptr %choice.s2a'
; IR: define internal {{.*}} @pick.polytile(
; IR: %choice.s2a = alloca i32
; IR: store i32 %{{.*}}, ptr %choice.s2a
; IR: load i32, ptr %choice.s2a
;
; OUTPUT: 17 17 50 -9
; REPORT: optimized 3,

;--- kernel.ll
define i32 @pick(i32 %length, ptr %weight, i1 %skip) {
entry:
  br i1 %skip, label %done, label %weigh
weigh:
  %shorter = add nsw i32 %length, -3
  %value = load float, ptr %weight
  %heavy = fcmp ogt float %value, 1.0
  br i1 %heavy, label %inspect, label %done
inspect:
  %crushing = fcmp ogt float %value, 10.0
  br i1 %crushing, label %convert, label %done
convert:
  %whole = fptosi float %value to i32
  store float 0.0, ptr %weight
  br label %done
done:
  %choice = phi i32 [ -9, %entry ], [ %shorter, %weigh ], [ %shorter, %inspect ], [ %whole, %convert ]
  ret i32 %choice
}

;--- main.c
#include <stdio.h>
int pick(int length, float *weight, _Bool skip);

int main(void) {
  float weights[] = {0.5, 5, 50, 500};
  for (int i = 0; i < 4; i++)
    printf("%d ", pick(20, &weights[i], i == 3));
}
