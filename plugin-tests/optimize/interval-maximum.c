// An integer maximum may be taken in any order. The statement before it stores one element several
// times, and so is no step of that reduction.

#include "harness.h"

#define MAX(a, b) ((a) >= (b) ? (a) : (b))

// CHECK-DAG: pairings: remark: optimized: {{.*}}vectorized
// CHECK-DAG: ran: pairings
KERNEL pairings(int n, const int *bases, int score[n][n]) {
  for (int i = n - 1; i >= 0; i--)
    for (int j = i + 1; j < n; j++) {
      score[i][j] = MAX(score[i][j], score[i][j - 1]);
      score[i][j] = MAX(score[i][j], score[i + 1][j]);
      if (i < j - 1)
        score[i][j] = MAX(score[i][j], score[i + 1][j - 1] + ((bases[i] + bases[j]) % 4 == 3));
      for (int k = i + 1; k < j; k++)
        score[i][j] = MAX(score[i][j], score[i][k] + score[k + 1][j]);
    }
}

// FORCED-DAG: ran: halved_between
KERNEL halved_between(int n, int score[n][n]) {
  for (int i = n - 1; i >= 0; i--)
    for (int j = i + 1; j < n; j++) {
      score[i][j] = MAX(score[i][j], score[i][j - 1]);
      score[i][j] = score[i][j] / 2 + score[i + 1][j] / 2 + 900;
      for (int k = i + 1; k < j; k++)
        score[i][j] = MAX(score[i][j], score[i][k] + score[k + 1][j] - 1000);
    }
}

// The first value waits for the whole of the element before. The other terms need not.
#define SEEDED(name, type, combine)                             \
  KERNEL name(int n, type t[n][n]) {                            \
    for (int i = n - 2; i >= 0; i--)                            \
      for (int j = i + 1; j < n; j++) {                         \
        type best = t[i][j - 1] / 2 - t[i + 1][j] / 3;          \
        for (int k = i + 1; k < j; k++)                         \
          best = combine(best, t[i][k] / 2 - t[k + 1][j] / 4);  \
        t[i][j] = best;                                         \
      }                                                         \
  }
#define MIN(a, b) ((a) <= (b) ? (a) : (b))
#define SUM(a, b) ((a) + (b))

// CHECK-DAG: seeded_signed: remark: optimized: {{.*}}tiled{{.*}}vectorized
// CHECK-DAG: ran: seeded_signed
SEEDED(seeded_signed, int, MAX)
// CHECK-DAG: ran: seeded_least
SEEDED(seeded_least, int, MIN)
// CHECK-DAG: ran: seeded_unsigned
SEEDED(seeded_unsigned, unsigned, MIN)
// CHECK-DAG: ran: seeded_sum
SEEDED(seeded_sum, unsigned, SUM)

int main(void) {
  EACH_SIZE(n, 403) {
    TRY(pairings(n, integers(n), integers(n * n)));
    TRY(halved_between(n, integers(n * n)));
    TRY(seeded_signed(n, integers(n * n)));
    TRY(seeded_least(n, integers(n * n)));
    TRY(seeded_unsigned(n, integers(n * n)));
    TRY(seeded_sum(n, integers(n * n)));
  }
}
