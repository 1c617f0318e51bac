// LLVM does as much for the original loops as in a plain build, since small problems run them.
//
// RUN: %plain_clang %flags -fno-discard-value-names -S -emit-llvm %s -o - | FileCheck %s
// RUN: env POLYTILE_OPTIONS=force %clang %flags -fno-discard-value-names -S -emit-llvm %s -o - \
// RUN:   | FileCheck %s --check-prefixes=CHECK,OURS

// With the guard of the loop lost, LLVM would vectorize the column walk only for rows of one element.
// CHECK-LABEL: define {{.*}} @substitution(
// OURS: call i1 @substitution.polytile(
// CHECK-NOT: ident.check
// CHECK: {{^}}}
void substitution(int n, double t[n][n], double *x) {
  for (int k = 0; k < n; k++) {
    x[k] /= t[k][k];
    for (int i = k + 1; i < n; i++)
      x[i] -= t[i][k] * x[k];
  }
}

struct image {
  int size;
  char *pixels;
};

// If the call might keep `image`, each store could change its fields, and the loop would stay scalar.
// CHECK-LABEL: define {{.*}} @brighten(
// OURS: call i1 @brighten.polytile(
// CHECK: store <{{[0-9]+}} x i8>
// CHECK: {{^}}}
void brighten(struct image *restrict image, char **restrict spare, int steps) {
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < image->size; i++)
      image->pixels[i] = image->pixels[i] * 3 + t;
    char *other = *spare;
    *spare = image->pixels;
    image->pixels = other;
  }
}
