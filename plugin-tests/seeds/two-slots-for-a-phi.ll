; %current is used after the latch has chosen its next value, so the PHI's operand and its value need a
; slot each. The operand's slot starts with what the edge into the SCoP brings.
;
; RUN: %model | FileCheck %s --check-prefix MODEL
; MODEL:      Arrays {
; MODEL-NEXT:     i64 MemRef_current__phi; // Element size 8
; MODEL-NEXT:     i64 MemRef_current; // Element size 8
; MODEL-NEXT:     i64 MemRef_following; // Element size 8
; MODEL-NEXT:     i64 MemRef_pair[*]; // Element size 8
; MODEL-NEXT: }
; MODEL:      { Stmt_head[i0] -> MemRef_current__phi[] };
; MODEL:      { Stmt_head[i0] -> MemRef_current[] };
; MODEL:      { Stmt_step[i0] -> MemRef_current__phi[] };
; MODEL:      { Stmt_keep[] -> MemRef_current[] };
;
; RUN: %regenerate -polytile-statements=block | FileCheck %s --check-prefix IR \
; RUN:   --implicit-check-not '{{s2a|phiops}}{{[0-9]+}} = alloca'
; IR:     define i64 @orbit(
; IR:     call {{.*}} @orbit.polytile({{.*}}i64 %seed
; IR:     [[MERGED:%[^ ]+]] = phi i64 {{.*}}[ %following, %polytile.original.done ]
; IR:     ret i64 [[MERGED]]
; IR:     define internal {{.*}} @orbit.polytile(
; IR-DAG: %current.phiops = alloca i64
; IR-DAG: %current.s2a = alloca i64
; IR-DAG: %following.s2a = alloca i64
; IR:     store i64 %{{.*}}, ptr %current.phiops
; IR:     [[OPERAND:%[^ ]+]] = load i64, ptr %current.phiops
; IR:     store i64 [[OPERAND]], ptr %current.s2a
; IR:     store i64 %{{.*}}, ptr %current.phiops
; IR:     load i64, ptr %current.s2a
;
; OUTPUT:      2 5 5
; OUTPUT-NEXT: 677 458330 458330
; REPORT: optimized 2,

;--- kernel.ll
define i64 @orbit(i64 %seed, i64 %steps, ptr %pair) {
entry:
  br label %head
head:
  %i = phi i64 [ 0, %entry ], [ %i.next, %step ]
  %current = phi i64 [ %seed, %entry ], [ %following, %step ]
  br label %step
step:
  %square = mul i64 %current, %current
  %following = add i64 %square, 1
  %i.next = add nsw i64 %i, 1
  %more = icmp slt i64 %i.next, %steps
  br i1 %more, label %head, label %keep
keep:
  store i64 %current, ptr %pair
  %second = getelementptr i64, ptr %pair, i64 1
  store i64 %following, ptr %second
  br label %done
done:
  ret i64 %following
}

;--- main.c
#include <stdio.h>
long orbit(long seed, long steps, long *pair);

int main(void) {
  for (long steps = 0, pair[2]; steps <= 4; steps += 4) {
    long last = orbit(2, steps, pair);
    printf("%ld %ld %ld\n", pair[0], pair[1], last);
  }
}
