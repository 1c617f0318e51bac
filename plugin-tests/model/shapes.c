// Arrays get their dimensions from the subscripts, whatever the types say.
//
// RUN: %plain_clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -S -emit-llvm %s -o %t.ll
// RUN: %opt -disable-output -passes='sroa,print<polytile-scops>' %t.ll | FileCheck %s

// CHECK-LABEL: Function: three_layouts
// CHECK:       Max Loop Depth: 2
// CHECK:       Arrays {
// CHECK-NEXT:      double MemRef_sized[*][n]; // Element size 8
// CHECK-NEXT:      float MemRef_flat[*][n + 1]; // Element size 4
// CHECK-NEXT:      double MemRef_fixed[*][100]; // Element size 8
// CHECK-NEXT:  }
// CHECK:       Domain :=
// CHECK-NEXT:      [n] -> { [[S:Stmt_[a-z_0-9]+]][i0, i1] : i0 < n and 0 <= i1 <= i0 };
// CHECK-NEXT:  Schedule :=
// CHECK-NEXT:      [n] -> { [[S]][i0, i1] -> [i0, i1] };
// CHECK-NEXT:  ReadAccess := [Reduction Type: NONE] [Scalar: 0]
// CHECK-NEXT:      [n] -> { [[S]][i0, i1] -> MemRef_sized[i1, i0] };
// CHECK-NEXT:  ReadAccess := [Reduction Type: NONE] [Scalar: 0]
// CHECK-NEXT:      [n] -> { [[S]][i0, i1] -> MemRef_flat[i0, 1 + i1] };
// CHECK-NEXT:  MustWriteAccess := [Reduction Type: NONE] [Scalar: 0]
// CHECK-NEXT:      [n] -> { [[S]][i0, i1] -> MemRef_fixed[i0, i1] };
void three_layouts(long n, double sized[][n], float *flat, double fixed[][100]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j <= i; j++)
      fixed[i][j] = sized[j][i] + flat[i * (n + 1) + j + 1];
}

// Every counter of the model runs upward from zero in steps of one.
// CHECK-LABEL: Function: downward
// CHECK:       { Stmt_for_body[i0] : 0 <= i0 <= 33 };
// CHECK:       { Stmt_for_body[i0] -> MemRef_cells[99 - 3i0] };
void downward(int *cells) {
  for (int i = 99; i >= 0; i -= 3)
    cells[i] = i;
}

// CHECK-LABEL: Function: two_widths
// CHECK:       i16 MemRef_data[*]; // Element size 2
// CHECK:       { Stmt_for_body[i0] -> MemRef_data[100 + i0] };
// CHECK:       { Stmt_for_body[i0] -> MemRef_data[o0] : 2i0 <= o0 <= 1 + 2i0 };
void two_widths(void *data) {
  for (int i = 0; i < 10; i++)
    ((int *)data)[i] = ((short *)data)[100 + i];
}

// CHECK-LABEL: Function: only_positive
// CHECK:       MayWriteAccess := [Reduction Type: NONE] [Scalar: 0]
// CHECK-NEXT:      { Stmt_for_body__TO__if_end[i0] -> MemRef_to[i0] };
void only_positive(float *to, float *from) {
  for (int i = 0; i < 10; i++)
    if (from[i] > 0)
      to[i] = 1;
}
