// Independent stores of one block are separate statements, unless blocks are asked for.
//
// RUN: %plain_clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -S -emit-llvm %s -o %t.ll
// RUN: %opt -disable-output -passes='sroa,print<polytile-scops>' %t.ll | FileCheck %s --check-prefix STORE
// STORE: { Stmt_for_body[i0] -> [i0, 0] };
// STORE: { Stmt_for_body[i0] -> MemRef_left[i0] };
// STORE: { Stmt_for_body_1[i0] -> [i0, 1] };
// STORE: { Stmt_for_body_1[i0] -> MemRef_right[i0] };
//
// RUN: %opt -disable-output -passes='sroa,print<polytile-scops>' -polytile-statements=block %t.ll \
// RUN:   | FileCheck %s --check-prefix BLOCK
// BLOCK: { Stmt_for_body[i0] -> [i0] };
// BLOCK: { Stmt_for_body[i0] -> MemRef_left[i0] };
// BLOCK: { Stmt_for_body[i0] -> MemRef_right[i0] };

void ramps(int *left, int *right) {
  for (int i = 0; i < 50; i++) {
    left[i] = i;
    right[i] = -i;
  }
}
