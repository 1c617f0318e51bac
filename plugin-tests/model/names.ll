; Whatever the IR calls things, their names are distinct and isl can read them back.
;
; RUN: %opt -disable-output -passes='print<polytile-scops>' %s | FileCheck %s
; CHECK:      Parameters {
; CHECK-DAG:      i64 p_min = %min;
; CHECK-DAG:      i64 p_i0 = %i0;
; CHECK-DAG:      i64 p_{{[0-9]}} = %0;
; CHECK:      Arrays {
; CHECK-NEXT:     i8 MemRef_a_b[*]; // Element size 1
; CHECK-NEXT:     i8 MemRef_a_b_2[*]; // Element size 1
; CHECK-NEXT:     i8 MemRef2[*]; // Element size 1
; CHECK:      Stmt_two_words_{{$}}
; CHECK:      Stmt_2{{$}}
;
; The extra space makes import parse each relation instead of recognising its text.
; RUN: rm -rf %t && %opt -disable-output -passes=polytile-export-jscop -polytile-jscop-dir=%t %s
; RUN: sed -i 's/{ Stmt/{  Stmt/' %t/*.jscop
; RUN: %opt -disable-output -passes='print<polytile-scops>' -polytile-jscop-dir=%t -polytile-import-jscop \
; RUN:   -pass-remarks-missed=polytile %s 2>&1 | FileCheck %s --implicit-check-not new: --implicit-check-not remark

define void @odd(ptr %a.b, ptr %"a b", i64 %0, ptr %1, i64 %min, i64 %i0) {
entry:
  br label %"two words?"
"two words?":
  %i = phi i64 [ %i0, %entry ], [ %i.next, %2 ]
  %from = getelementptr i8, ptr %a.b, i64 %i
  %byte = load i8, ptr %from
  %to = getelementptr i8, ptr %"a b", i64 %i
  store i8 %byte, ptr %to
  br label %2
2:
  %shifted = add nsw i64 %i, %0
  %other = getelementptr i8, ptr %1, i64 %shifted
  store i8 7, ptr %other
  %i.next = add nsw i64 %i, 1
  %more = icmp slt i64 %i.next, %min
  br i1 %more, label %"two words?", label %done
done:
  ret void
}
