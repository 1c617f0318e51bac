; The picture nests a SCoP inside the loop that was rejected, and shows each block's statement.
;
; RUN: rm -rf %t && mkdir %t && cd %t
; RUN: %opt -disable-output -passes=polytile-dot %s 2>&1 | FileCheck %s --check-prefix NOTICE
; NOTICE: Writing 'polytile...%2Fsay "hi".dot'.
; RUN: FileCheck %s < %t/polytile.*.dot
; RUN: %if graphviz %{ dot -Tsvg %t/polytile.*.dot | FileCheck %s --check-prefix SVG %}
; SVG: >Stmt_test__TO__next</text>
;
; CHECK:      digraph "../say \"hi\"" {
; CHECK:      b1 [label="%round"];
; CHECK-NEXT: b2 [label="%test\nStmt_test__TO__next", fillcolor=
; CHECK-NEXT: b3 [label="%clip\nStmt_test__TO__next", fillcolor=
; CHECK-NEXT: b4 [label="%next\nStmt_next\nStmt_next_1", fillcolor=
; CHECK:      subgraph cluster_0 {
; CHECK-NEXT: graph [label="Rejected: it calls 'poll', which was not\ninlined;
; CHECK-NOT:  }
; CHECK:      subgraph cluster_1 {
; CHECK-NEXT: graph [label="SCoP %test---%ask"
; CHECK-NEXT: b2;
; CHECK-NEXT: b3;
; CHECK-NEXT: b4;
; CHECK-NEXT: }
; CHECK-NEXT: }
; CHECK:      b4 -> b2 [style=dashed
; CHECK-NEXT: b4 -> b5;

declare i1 @poll()

define void @"../say \22hi\22"(ptr %levels, ptr %seen, ptr %order) {
entry:
  br label %round
round:
  br label %test
test:
  %i = phi i64 [ 0, %round ], [ %i.next, %next ]
  %slot = getelementptr float, ptr %levels, i64 %i
  %level = load float, ptr %slot
  %loud = fcmp ogt float %level, 1.0
  br i1 %loud, label %clip, label %next
clip:
  store float 1.0, ptr %slot
  br label %next
next:
  %flag = getelementptr i8, ptr %seen, i64 %i
  store i8 1, ptr %flag
  %rank = getelementptr i64, ptr %order, i64 %i
  store i64 %i, ptr %rank
  %i.next = add nsw i64 %i, 1
  %more = icmp slt i64 %i.next, 32
  br i1 %more, label %test, label %ask
ask:
  %again = call i1 @poll()
  br i1 %again, label %round, label %done
done:
  ret void
}
