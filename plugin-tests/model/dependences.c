// RUN: %plain_clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -S -emit-llvm %s -o %t.ll
// RUN: %opt -disable-output -passes='sroa,print<polytile-deps>' %t.ll | FileCheck %s
// RUN: %opt -disable-output -passes='sroa,print<polytile-scops>' %t.ll | FileCheck %s --check-prefix MODEL

// CHECK-LABEL: Function: smooth
// CHECK:      RAW dependences:
// CHECK-NEXT:     { Stmt_for_body[i0] -> Stmt_for_body[1 + i0] : 0 <= i0 <= 18 }; // MemRef_line
// CHECK-NEXT: WAR dependences:
// CHECK-NEXT:     { Stmt_for_body[i0] -> Stmt_for_body[2 + i0] : 0 <= i0 <= 17 }; // MemRef_line
// CHECK-NEXT: WAW dependences:
// CHECK-NEXT: Reduction dependences:
// CHECK-NOT:  MemRef
void smooth(double *line) {
  for (int i = 0; i < 20; i++)
    line[i + 1] = line[i] + line[i + 3];
}

// CHECK-LABEL: Function: count
// CHECK:      RAW dependences:
// CHECK-NEXT: WAR dependences:
// CHECK-NEXT: WAW dependences:
// CHECK-NEXT: Reduction dependences:
// CHECK-NEXT:     { Stmt_for_body[i0] -> Stmt_for_body[o0] : i0 >= 0 and i0 < o0 <= 19 }; // MemRef_total
// MODEL-LABEL: Function: count
// MODEL:      ReadAccess := [Reduction Type: +] [Scalar: 0]
// MODEL-NEXT:     { Stmt_for_body[i0] -> MemRef_total[0] };
// MODEL-NEXT: MustWriteAccess := [Reduction Type: +] [Scalar: 0]
void count(int *total, int *items) {
  for (int i = 0; i < 20; i++)
    *total += items[i];
}

// Rounding makes the order of this sum matter.
// CHECK-LABEL: Function: weigh
// CHECK:      RAW dependences:
// CHECK-NEXT:     { Stmt_for_body[i0] -> Stmt_for_body[o0] : i0 >= 0 and i0 < o0 <= 19 }; // MemRef_total
// MODEL-LABEL: Function: weigh
// MODEL-NOT:  Reduction Type: +
void weigh(float *total, float *items) {
  for (int i = 0; i < 20; i++)
    *total += items[i];
}
