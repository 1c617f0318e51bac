; Two SCoPs in one function, each entered along two edges. The first one's result starts the second,
; whose exit PHI also has an edge from outside. Versioning one must disturb neither the other nor the
; originals, which run when the arrays overlap.
;
; RUN: %model | FileCheck %s --check-prefix MODEL
; MODEL: Region: %prefix---%between
; MODEL: { Stmt_prefix[i0] -> MemRef_total[] };
; MODEL: Region: %fold---%done
; MODEL: { Stmt_fold[i0] -> MemRef_outcome[] };
;
; RUN: %regenerate | FileCheck %s --check-prefix IR
; IR:      define i32 @digest(
; IR:      call {{.*}} @digest.polytile(
; IR:      {{^}}prefix:
; IR-NEXT:   %i = phi i64
; IR-NEXT:   %running = phi i32
; IR-NEXT:   %from = getelementptr i32, ptr %in, i64 %i
; IR-NEXT:   %item = load i32, ptr %from
; IR-NEXT:   %total = add i32 %running, %item
; IR-NEXT:   %to = getelementptr i32, ptr %out, i64 %i
; IR-NEXT:   store i32 %total, ptr %to
; IR:      phi i32 {{.*}}[ %total, %polytile.original.done ]
; IR:      call {{.*}} @digest.polytile{{.+}}(
; IR-COUNT-2: define internal {{.*}} @digest.polytile
;
; OUTPUT: 202 -218 -1 160
; REPORT-DAG: optimized 3, {{.*}}overlap 1,
; REPORT-DAG: optimized 3, {{.*}}overlap 0,

;--- kernel.ll
declare i32 @direction(i32)

define i32 @digest(ptr %in, ptr %out, i32 %mode) {
entry:
  %offset = icmp eq i32 %mode, 1
  br i1 %offset, label %announce, label %prefix
announce:
  call i32 @direction(i32 0)
  br label %prefix
prefix:
  %i = phi i64 [ 0, %entry ], [ 0, %announce ], [ %i.next, %prefix ]
  %running = phi i32 [ 0, %entry ], [ 100, %announce ], [ %total, %prefix ]
  %from = getelementptr i32, ptr %in, i64 %i
  %item = load i32, ptr %from
  %total = add i32 %running, %item
  %to = getelementptr i32, ptr %out, i64 %i
  store i32 %total, ptr %to
  %i.next = add nsw i64 %i, 1
  %more = icmp slt i64 %i.next, 4
  br i1 %more, label %prefix, label %between
between:
  %way = call i32 @direction(i32 %mode)
  switch i32 %way, label %fold [ i32 1, label %negate
                                 i32 2, label %done ]
negate:
  %negative = call i32 @direction(i32 %total)
  br label %fold
fold:
  %j = phi i64 [ 0, %between ], [ 0, %negate ], [ %j.next, %fold ]
  %hash = phi i32 [ %total, %between ], [ %negative, %negate ], [ %mixed, %fold ]
  %slot = getelementptr i32, ptr %out, i64 %j
  %part = load i32, ptr %slot
  %doubled = shl i32 %hash, 1
  %mixed = add i32 %doubled, %part
  %j.next = add nsw i64 %j, 1
  %again = icmp slt i64 %j.next, 4
  br i1 %again, label %fold, label %done
done:
  %outcome = phi i32 [ -1, %between ], [ %mixed, %fold ]
  ret i32 %outcome
}

;--- main.c
#include <stdio.h>
int digest(int *in, int *out, int mode);
int direction(int value) { return value > 2 ? -value : value; }

int main(void) {
  int items[] = {1, 2, 3, 4, 5}, sums[4];
  for (int mode = 0; mode < 3; mode++)
    printf("%d ", digest(items, sums, mode));
  printf("%d\n", digest(items, items + 1, 0));
}
