// Concurrent ThinLTO back ends optimize a nest each, and link the same program as a single one.
//
// REQUIRES: lld
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: for name in first second third fourth; do %plain_clang %flags -flto=thin -DNAME=$name -c %s -o $name.o || exit 1; done
// RUN: %plain_clang %flags -flto=thin -c %s -o main.o
// DEFINE: %{link} = env POLYTILE_OPTIONS=report %plain_clang %flags -flto=thin -fuse-ld=lld *.o
// RUN: %{link} -o plain && ./plain > expected
// RUN: %{link} -Wl,--load-pass-plugin=%plugin,--thinlto-jobs=4 -o concurrent
// RUN: %{link} -Wl,--load-pass-plugin=%plugin,--thinlto-jobs=1 -o serial && cmp concurrent serial
// RUN: ./concurrent 2> report | diff - expected && FileCheck %s < report
// CHECK-COUNT-4: optimized 1,

#include "harness.h"
#include "product.h"

#ifdef NAME
KERNEL NAME(PRODUCT_PARAMETERS) { PRODUCT_LOOPS }
#else
void first(PRODUCT_PARAMETERS), second(PRODUCT_PARAMETERS), third(PRODUCT_PARAMETERS), fourth(PRODUCT_PARAMETERS);

int main(int count, char **words) {
  int n = 150 + count;
  TRY(first(PRODUCT_ARGUMENTS));
  TRY(second(PRODUCT_ARGUMENTS));
  TRY(third(PRODUCT_ARGUMENTS));
  TRY(fourth(PRODUCT_ARGUMENTS));
}
#endif
