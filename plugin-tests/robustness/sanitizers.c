// A sanitizer sees the program as written: the object is that of a plain build.
//
// RUN: for sanitizer in address thread memory hwaddress; do \
// RUN:   %clang %flags -fsanitize=$sanitizer -mllvm -polytile-force -c %s -o %t.o && \
// RUN:   %plain_clang %flags -fsanitize=$sanitizer -c %s -o %t.plain.o && cmp %t.o %t.plain.o || exit 1; done
//
// The checks for undefined behaviour are part of the nest, and report the same.
// RUN: %compare force %plain_clang %flags -fsanitize=undefined -fsanitize-trap=undefined %s | FileCheck %s --allow-empty
// CHECK-NOT: warning

#include "harness.h"
#include "product.h"
#include <signal.h>

KERNEL product(PRODUCT_PARAMETERS) { PRODUCT_LOOPS }

KERNEL overflowing(int n, int a[n][n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      a[i][j] = i * 30000000 + j;
}

static void trapped(int signal) {
  show("trapped", 0);
  exit(0);
}

int main(void) {
  signal(SIGILL, trapped);
  signal(SIGTRAP, trapped);
  EACH_SIZE(n, 100) {
    TRY(product(PRODUCT_ARGUMENTS));
    TRY(overflowing(n, integers(n * n)));
  }
  return 1;
}
