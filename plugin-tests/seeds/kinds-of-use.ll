; Every operand has one of seven kinds of use. Only two of them pass through a scalar.
;
; RUN: %opt -disable-output -passes='print<polytile-uses>' %t/kernel.ll | FileCheck %s --check-prefix USES
; USES-DAG: User: [Stmt_scale] Constant Op: "2.500000e-01" in %damped
; USES-DAG: User: [Stmt_scale] BasicBlock Op: "emit" in br
; USES-DAG: User: [Stmt_scale] Hoisted load Op: "length" in %last
; USES-DAG: User: [Stmt_scale] Read-Only Op: "gain" in %scaled
; USES-DAG: User: [Stmt_scale] Intra Op: "scaled" in %damped
; USES-DAG: User: [Stmt_emit] Inter Op: "damped" in %result
; USES-DAG: User: [Stmt_emit] Synthesizable Op: "odd" in %position
;
; A PHI uses its operand in the incoming block, not in its own.
; USES-DAG: User: [Stmt_latch] Inter Op: "result" in %previous
;
; The kind depends on the user's loop. No polynomial gives %odd after a loop that has two ways out.
; USES-DAG: User: [Stmt_after] Inter Op: "odd" in store
;
; RUN: %model | FileCheck %s --check-prefix MODEL
; MODEL:      i64 length = hoisted load(count);
; MODEL:      Arrays {
; MODEL-NOT:      MemRef_{{count|length|scaled}}
; MODEL:      Stmt_scale{{$}}
; MODEL:          ReadAccess := [Reduction Type: NONE] [Scalar: 1]
; MODEL:              { Stmt_scale[i0] -> MemRef_gain[] };
; MODEL:      Stmt_emit{{$}}
; MODEL-NOT:          MemRef_odd
; MODEL:              { Stmt_emit[i0] -> MemRef_damped[] };
; MODEL-NOT:          MemRef_odd
; MODEL:      Stmt_after{{$}}
; MODEL:              { Stmt_after[] -> MemRef_odd[] };
;
; RUN: %regenerate | FileCheck %s --check-prefix IR --implicit-check-not '%{{length|scaled|i}}.s2a'
; IR:      define internal {{.*}} @filter.polytile(
; IR-DAG:  %gain.s2a = alloca double
; IR-DAG:  %damped.s2a = alloca double
; IR:      store double %{{.*}}, ptr %gain.s2a
; IR:      load double, ptr %gain.s2a
; IR:      store double %{{.*}}, ptr %damped.s2a
; IR:      load double, ptr %damped.s2a
;
; OUTPUT:      3 10 21 4 5 6 last 5
; OUTPUT-NEXT: 7 30 77 92 111 6 last 9
; REPORT: optimized 2,

;--- kernel.ll
define void @filter(ptr %samples, ptr %count, double %gain, ptr %last.odd) {
entry:
  br label %scale
scale:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  %previous = phi double [ 0.0, %entry ], [ %result, %latch ]
  %length = load i64, ptr %count
  %last = sub nsw i64 %length, 1
  %twice = shl nsw i64 %i, 1
  %odd = add nsw i64 %twice, 1
  %slot = getelementptr double, ptr %samples, i64 %i
  %sample = load double, ptr %slot
  %scaled = fmul double %sample, %gain
  %damped = fmul double %scaled, 0.25
  br label %emit
emit:
  %position = sitofp i64 %odd to double
  %shifted = fadd double %previous, %position
  %result = fadd double %shifted, %damped
  store double %result, ptr %slot
  %ended = icmp sge i64 %i, %last
  br i1 %ended, label %after, label %latch
latch:
  %i.next = add nsw i64 %i, 1
  %more = icmp slt i64 %i.next, 5
  br i1 %more, label %scale, label %after
after:
  store i64 %odd, ptr %last.odd
  br label %done
done:
  ret void
}

;--- main.c
#include <stdio.h>
void filter(double *samples, long *count, double gain, long *last_odd);

int main(void) {
  double samples[] = {1, 2, 3, 4, 5, 6};
  for (long count = 3, last; count <= 6; count += 3) {
    filter(samples, &count, 8, &last);
    for (int i = 0; i < 6; i++)
      printf("%g ", samples[i]);
    printf("last %ld\n", last);
  }
}
