; Every pass has its name, and all but the optimizer also run on optnone functions. They share one
; analysis until the function is invalidated.
;
; RUN: rm -rf %t && mkdir %t && cd %t
; RUN: env POLYTILE_LOG=polytile::plugin::passes=trace %opt -disable-output %s \
; RUN:   -passes='sroa,polytile,polytile-codegen,polytile-export-jscop,polytile-dot,print<polytile-detect>,print<polytile-scops>,print<polytile-uses>,print<polytile-deps>,print<polytile-ast>' \
; RUN:   2>&1 | FileCheck %s --implicit-check-not='polytile on untouched'
; CHECK: polytile on plain
; CHECK: polytile-codegen on untouched
; CHECK: polytile-export-jscop on untouched
; CHECK: polytile-dot on untouched
; CHECK: print<polytile-detect> on untouched
; CHECK: print<polytile-scops> on untouched
; CHECK: print<polytile-uses> on untouched
; CHECK: print<polytile-deps> on untouched
; CHECK: print<polytile-ast> on untouched
;
; RUN: %opt -disable-output -debug-pass-manager %s \
; RUN:   -passes='print<polytile-scops>,print<polytile-deps>,invalidate<all>,print<polytile-ast>' \
; RUN:   2>&1 | FileCheck %s --check-prefix CACHE --implicit-check-not='PolytileAnalysis on plain'
; CACHE: Running analysis: PolytileAnalysis on plain
; CACHE: Invalidating analysis: PolytileAnalysis on plain
; CACHE: Running analysis: PolytileAnalysis on plain
;
; RUN: not %opt -disable-output -passes='print<polytile-nothing>' %s 2>&1 | FileCheck %s --check-prefix UNKNOWN
; UNKNOWN: unknown {{.*}} 'print<polytile-nothing>'

define void @plain() {
  ret void
}

define void @untouched() noinline optnone {
  ret void
}
