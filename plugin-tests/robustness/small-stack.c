// Buffers and temporaries are on the heap, so frames stay small with the widest vectors too.
//
// RUN: %compare '' %plain_clang %flags %s -pthread | FileCheck %s
// CHECK: ran: expanded
// RUN: %if x86_64 %{ %clang %flags -march=x86-64-v4 -Werror -Wframe-larger-than=8192 -c %s -o %t.o %}

#include "harness.h"
#include <limits.h>
#include <pthread.h>

enum { n = 400 };

KERNEL expanded(double a[n][n], double b[n][n], double c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i][k] * b[j][k];
      c[i][j] = sum + 0.3 * c[i][j];
    }
}

static void *work(void *unused) {
  expanded(doubles(n * n), doubles(n * n), doubles(n * n));
  return 0;
}

int main(void) {
  pthread_attr_t attributes;
  pthread_t thread;
  if (pthread_attr_init(&attributes) || pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN) ||
      pthread_create(&thread, &attributes, work, 0) || pthread_join(thread, 0))
    return 1;
  show("expanded", n);
}
