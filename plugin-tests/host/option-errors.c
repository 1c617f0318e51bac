// A mistake in the options is one line of error and status 1, in every spelling, with no output left.
//
// RUN: rm -rf %t && mkdir %t && %plain_clang -S -emit-llvm %s -o %t.ll
// DEFINE: %{fails} = 2> %t.errors; test $? -eq 1 && FileCheck %s --input-file %t.errors \
// DEFINE:   --implicit-check-not='Stack dump' --check-prefix
//
// RUN: env POLYTILE_OPTIONS='force tilesize=4' %clang -O2 -c %s -o %t/out.o %{fails} UNKNOWN
// RUN: env POLYTILE_OPTIONS=tilesize=4 %clang -O0 -c %s -o %t/out.o %{fails} UNKNOWN
// RUN: env POLYTILE_OPTIONS=tilesize=4 %opt -passes=polytile %t.ll -o %t/out.bc %{fails} UNKNOWN
// UNKNOWN: error: polytile: in POLYTILE_OPTIONS: unknown option 'tilesize'; did you mean 'tile-size'?
//
// RUN: %clang -O2 -mllvm -polytile-paralel -c %s -o %t/out.o %{fails} UNKNOWN-FLAG
// RUN: %opt -passes=polytile -polytile-paralel=true %t.ll -o %t/out.bc %{fails} UNKNOWN-FLAG
// UNKNOWN-FLAG: error: polytile: on the command line: unknown option 'paralel'; did you mean 'parallel'?
//
// RUN: %clang -O2 -mllvm -polytile-tile-size=0 -c %s -o %t/out.o %{fails} RANGE
// RUN: %opt -passes=polytile -polytile-tile-size=0 %t.ll -o %t/out.bc %{fails} RANGE
// RANGE: error: polytile: on the command line: option 'tile-size' takes a whole number from 1 to 65536, not '0'
//
// RUN: env POLYTILE_OPTIONS=statements %clang -O2 -c %s -o %t/out.o %{fails} MISSING
// MISSING: error: polytile: in POLYTILE_OPTIONS: option 'statements' takes 'store' or 'block', but has no value
//
// RUN: env POLYTILE_OPTIONS=$'\xff' %clang -O2 -c %s -o %t/out.o %{fails} BYTES
// BYTES: error: polytile: POLYTILE_OPTIONS is not valid UTF-8
//
// RUN: test -z "$(ls %t)"

int answer(void) { return 42; }
