// rustc runs both passes, takes options from the environment, and fails cleanly on a bad one.
//
// REQUIRES: rustc
// RUN: env POLYTILE_LOG=polytile::plugin=trace POLYTILE_OPTIONS=force \
// RUN:   %rustc -O --crate-type=lib --emit=obj %s -o %t.o 2>&1 | FileCheck %s
// CHECK: force: true
// CHECK: polytile-decide on answer
// CHECK: polytile-define on the module
//
// RUN: env POLYTILE_OPTIONS=froce %rustc -O --crate-type=lib --emit=obj %s -o %t.o 2> %t.errors; test $? -eq 1
// RUN: FileCheck %s --check-prefix ERROR < %t.errors
// ERROR: unknown option 'froce'; did you mean 'force'?

#[unsafe(no_mangle)]
pub fn answer() -> i32 {
    42
}
