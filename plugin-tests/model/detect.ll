; Detection names each SCoP, says why a nest is none, and goes on inside it.
;
; RUN: %opt -disable-output -passes='print<polytile-detect>' %s | FileCheck %s --match-full-lines
; CHECK:      Detected Scops in Function steps
; CHECK-NEXT: Rejected: step => done: it calls 'progress', which was not inlined; {{.*}}
; CHECK-NEXT: Valid Region for Scop: clear => report
; CHECK-NEXT: Detected Scops in Function scatter
; CHECK-NEXT: Rejected: loop => done: a subscript or pointer is read from memory that varies inside it; {{.*}}
;
; RUN: %opt -disable-output -polytile-only='sca*' -passes='print<polytile-detect>,print<polytile-scops>' %s \
; RUN:   | FileCheck %s --check-prefix ONLY --implicit-check-not steps
; ONLY: Detected Scops in Function scatter
;
; The fallback of a regenerated nest is not news, and printers change nothing.
; RUN: %opt -disable-output -passes='polytile-codegen,print<polytile-detect>' -polytile-only=steps %s \
; RUN:   | FileCheck %s --check-prefix AFTER --implicit-check-not 'Valid Region' --implicit-check-not already
; AFTER: Detected Scops in Function steps
; RUN: %opt -S %s -o %t.before
; RUN: %opt -S %s -o %t.after -passes='print<polytile-scops>,print<polytile-uses>,print<polytile-deps>'
; RUN: diff %t.before %t.after

declare i1 @progress()

define void @steps(ptr %cells) {
entry:
  br label %step
step:
  br label %clear
clear:
  %i = phi i64 [ 0, %step ], [ %i.next, %clear ]
  %cell = getelementptr float, ptr %cells, i64 %i
  store float 0.0, ptr %cell
  %i.next = add nsw i64 %i, 1
  %more = icmp slt i64 %i.next, 64
  br i1 %more, label %clear, label %report
report:
  %again = call i1 @progress()
  br i1 %again, label %step, label %done
done:
  ret void
}

define void @scatter(ptr %cells, ptr %targets) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %slot = getelementptr i64, ptr %targets, i64 %i
  %target = load i64, ptr %slot
  %cell = getelementptr float, ptr %cells, i64 %target
  store float 1.0, ptr %cell
  %i.next = add nsw i64 %i, 1
  %more = icmp slt i64 %i.next, 64
  br i1 %more, label %loop, label %done
done:
  ret void
}
