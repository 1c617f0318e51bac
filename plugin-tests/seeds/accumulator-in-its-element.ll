; A file moves every scalar of a product into the element that the product ends in. None of them has
; an alloca then, and no value takes another way, so there is no warning.
;
; DEFINE: %{import} = -polytile-statements=block -polytile-jscop-dir=%t -polytile-import-jscop=moved
; RUN: %opt -disable-output -passes='print<polytile-scops>' %{import} %t/kernel.ll 2>&1 \
; RUN:   | FileCheck %s --check-prefix MODEL --implicit-check-not warning
; MODEL:      MustWriteAccess := [Reduction Type: NONE] [Scalar: 1]
; MODEL-NEXT:     { Stmt_row[i0] -> MemRef_partial__phi[] };
; MODEL-NEXT: new: { Stmt_row[i0] -> MemRef_products[i0] };
; MODEL:          { Stmt_row_end[i0] -> MemRef_products[i0] };
; MODEL-NOT:  new: { Stmt_row_end[i0] -> MemRef_products[i0] };
; MODEL:          { Stmt_row_end[i0] -> MemRef_grown[] };
; MODEL-NEXT: new: { Stmt_row_end[i0] -> MemRef_products[i0] };
; MODEL-NEXT: }
; MODEL-NEXT: New access function '{ Stmt_row[i0] -> MemRef_products[i0] }' detected in JSCOP file
; MODEL-COUNT-3: New access function '{ Stmt_factor[i0, i1] -> MemRef_products[i0] }' detected in JSCOP file
; MODEL-NEXT: New access function '{ Stmt_row_end[i0] -> MemRef_products[i0] }' detected in JSCOP file
;
; RUN: %regenerate | FileCheck %s --check-prefix BEFORE
; BEFORE-DAG: %partial.phiops = alloca float
; BEFORE-DAG: %grown.s2a = alloca float
; RUN: %regenerate %{import} | FileCheck %s --check-prefix IR --implicit-check-not '{{phiops|s2a}}'
; IR: define internal {{.*}} @multiply.polytile(
; IR: store float 1.000000e+00, ptr
;
; RUN: %regenerate %{import} -polytile-report | %execute
; RUN: FileCheck %s --check-prefix REPORT < %t/report
; OUTPUT: 6 120
; REPORT: optimized 1,

;--- kernel.ll
define void @multiply(ptr %factors, ptr %products) {
entry:
  br label %row
row:
  %i = phi i64 [ 0, %entry ], [ %i.next, %row.end ]
  br label %factor
factor:
  %j = phi i64 [ 0, %row ], [ %j.next, %factor ]
  %partial = phi float [ 1.0, %row ], [ %grown, %factor ]
  %slot = getelementptr [3 x float], ptr %factors, i64 %i, i64 %j
  %value = load float, ptr %slot
  %grown = fmul float %partial, %value
  %j.next = add nsw i64 %j, 1
  %in.row = icmp slt i64 %j.next, 3
  br i1 %in.row, label %factor, label %row.end
row.end:
  %target = getelementptr float, ptr %products, i64 %i
  store float %grown, ptr %target
  %i.next = add nsw i64 %i, 1
  %more = icmp slt i64 %i.next, 2
  br i1 %more, label %row, label %done
done:
  ret void
}

;--- multiply___%row---%done.jscop.moved
{
  "context": "{ : }",
  "statements": [
    {
      "name": "Stmt_row",
      "schedule": "{ Stmt_row[i] -> [i, 0, 0] }",
      "accesses": [{ "kind": "write", "relation": "{ Stmt_row[i] -> MemRef_products[i] }" }]
    },
    {
      "name": "Stmt_factor",
      "schedule": "{ Stmt_factor[i, j] -> [i, 1, j] }",
      "accesses": [
        { "kind": "read", "relation": "{ Stmt_factor[i, j] -> MemRef_products[i] }" },
        { "kind": "read", "relation": "{ Stmt_factor[i, j] -> MemRef_factors[i, j] }" },
        { "kind": "write", "relation": "{ Stmt_factor[i, j] -> MemRef_products[i] }" },
        { "kind": "write", "relation": "{ Stmt_factor[i, j] -> MemRef_products[i] }" }
      ]
    },
    {
      "name": "Stmt_row_end",
      "schedule": "{ Stmt_row_end[i] -> [i, 2, 0] }",
      "accesses": [
        { "kind": "read", "relation": "{ Stmt_row_end[i] -> MemRef_products[i] }" },
        { "kind": "write", "relation": "{ Stmt_row_end[i] -> MemRef_products[i] }" }
      ]
    }
  ]
}

;--- main.c
#include <stdio.h>
void multiply(float factors[][3], float *products);

int main(void) {
  float products[2];
  multiply((float[][3]){{1, 2, 3}, {4, 5, 6}}, products);
  printf("%g %g\n", products[0], products[1]);
}
