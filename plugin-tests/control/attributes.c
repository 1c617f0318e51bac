// Attributes switch a function off or on, `only` selects by name, and an attribute wins over it.
//
// RUN: %compare '' %plain_clang %flags %s | grep ran: | sort | FileCheck %s --check-prefix ALL --implicit-check-not ran:
// ALL: ran: ordinary
// ALL: ran: other
// ALL: ran: switched_on
//
// RUN: %compare 'only=ord*,switched_off' %plain_clang %flags %s | grep ran: | sort \
// RUN:   | FileCheck %s --check-prefix ONLY --implicit-check-not ran:
// ONLY: ran: ordinary
// ONLY: ran: switched_on
//
// RUN: %compare '' %plain_clang %flags -Os %s | not grep ran:

#include "harness.h"
#include "product.h"

KERNEL ordinary(PRODUCT_PARAMETERS) { PRODUCT_LOOPS }
KERNEL other(PRODUCT_PARAMETERS) { PRODUCT_LOOPS }
__attribute__((annotate("polytile-on"))) KERNEL switched_on(PRODUCT_PARAMETERS) { PRODUCT_LOOPS }
__attribute__((annotate("polytile-off"))) KERNEL switched_off(PRODUCT_PARAMETERS) { PRODUCT_LOOPS }
__attribute__((minsize)) KERNEL small(PRODUCT_PARAMETERS) { PRODUCT_LOOPS }

int main(void) {
  int n = 150;
  TRY(ordinary(PRODUCT_ARGUMENTS));
  TRY(other(PRODUCT_ARGUMENTS));
  TRY(switched_on(PRODUCT_ARGUMENTS));
  TRY(switched_off(PRODUCT_ARGUMENTS));
  TRY(small(PRODUCT_ARGUMENTS));
}
