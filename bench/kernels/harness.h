/* What a kernel file needs to be timed. It defines benchmark(), takes its arrays from here and
   calls its kernel in `while (repeat())`. The program prints a hash of the arrays on stdout and
   `seconds N`, the time of one call, on stderr. */
#pragma once
#include <math.h>
#include <stddef.h>

#define KERNEL __attribute__((noinline)) void

/* The sizes are the program's arguments, so the compiler knows none of them. */
void benchmark(const int *size);

/* Random values: reals in [-1, 1), integers in [1, 1000]. */
void *doubles(size_t count);
void *floats(size_t count);
void *integers(size_t count);
/* A symmetric, diagonally dominant matrix of doubles, which every factorization and solve accepts. */
void *dominant_matrix(size_t order);

/* Restores the arrays between calls, so the hash does not depend on how many there are. */
int repeat(void);
