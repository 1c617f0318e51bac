; A 32-bit target's SCoPs are regenerated, unless an array holds pointers. The optimizer leaves them alone.
;
; RUN: %opt -S -passes=polytile-codegen -pass-remarks-missed=polytile %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not @pointers.polytile
; CHECK: remark: {{.*}}it has an array of 32-bit pointers
; CHECK: define internal {{.*}} @numbers.polytile(
; RUN: %opt -S -passes=polytile -polytile-force %s | FileCheck %s --check-prefix OPTIMIZER
; OPTIMIZER-NOT: .polytile

target datalayout = "e-p:32:32"

define void @numbers(ptr %cells) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %cell = getelementptr i32, ptr %cells, i32 %i
  store i32 %i, ptr %cell
  %i.next = add nsw i32 %i, 1
  %more = icmp slt i32 %i.next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @pointers(ptr %cells) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %cell = getelementptr ptr, ptr %cells, i32 %i
  store ptr %cells, ptr %cell
  %i.next = add nsw i32 %i, 1
  %more = icmp slt i32 %i.next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}
