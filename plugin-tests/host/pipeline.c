// At -O2 and -O3 each function is decided on once, and the module pass follows. Other levels run nothing,
// but from LLVM 23 on, -Os and -Oz are -O2 with an attribute on each function.
//
// DEFINE: %{traced} = env POLYTILE_LOG=polytile::plugin::passes=trace %clang -c %s -o %t.o
// DEFINE: %{check} = FileCheck %s --allow-empty --implicit-check-not=polytile- --check-prefixes
// RUN: %{traced} -O2 2>&1 | %{check} DECIDE,DEFINES
// RUN: %{traced} -O3 2>&1 | %{check} DECIDE,DEFINES
// RUN: %{traced} -O3 -flto=thin 2>&1 | %{check} DECIDE,DEFINES
// RUN: %{traced} -O3 -flto=full 2>&1 | %{check} DECIDE,DEFINES
// RUN: for level in 0 1 %if !llvm23 %{ s z %}; do %{traced} -O$level 2>&1; done > %t.others && test ! -s %t.others
//
// Bisection can skip the decision, but never the definitions that an earlier decision needs.
// RUN: %{traced} -O2 -mllvm -opt-bisect-limit=0 2>&1 | %{check} DEFINES
//
// DECIDE: polytile-mark on answer
// DECIDE: polytile-decide on answer
// DEFINES: polytile-define on the module
//
// opt parses the printed pipeline again, and fails if it cannot.
// RUN: %opt -O3 -print-pipeline-passes -disable-output < /dev/null | FileCheck %s --check-prefix PRINTED
// PRINTED: cgscc({{.*}},polytile-decide,{{.*}},polytile-define,

int answer(void) { return 42; }
