// A nest with bounds checks is optimized. With a slice that is too short the original runs, and
// panics after the same stores.
//
// REQUIRES: rustc
// RUN: %compare '' %plain_rustc -O --crate-name product %s | FileCheck %s
// RUN: %compare 'force tile-size=4' %plain_rustc -O --crate-name product %s | FileCheck %s
// CHECK: multiply: remark: optimized: {{.*}}vectorized
// CHECK: polytile: multiply: optimized {{[1-9]}}, too small {{[0-9]}}, overlap 0, assumption {{[1-9]}}
//
// Remarks point into this file, not at the iterators that its loops are made of.
// RUN: %rustc -O --crate-name product --crate-type=lib -Awarnings -Cremark=polytile -Cdebuginfo=1 --emit=obj %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix REMARK

use std::panic::{catch_unwind, set_hook, AssertUnwindSafe};

#[unsafe(no_mangle)]
#[inline(never)]
pub fn multiply(n: usize, a: &[f64], b: &[f64], c: &mut [f64]) {
    // REMARK-DAG: rustc-optimizes.rs:[[@LINE+1]]:{{[0-9]+}} polytile (success): optimized
    for i in 0..n {
        for j in 0..n {
            for k in 0..n {
                c[i * n + j] += a[i * n + k] * b[k * n + j];
            }
        }
    }
}

#[unsafe(no_mangle)]
pub fn halve(values: &mut [f64]) {
    // REMARK-DAG: rustc-optimizes.rs:[[@LINE+1]]:{{[0-9]+}} polytile (missed): not optimized
    for value in values {
        *value *= 0.5;
    }
}

fn main() {
    set_hook(Box::new(|_| {}));
    for (n, missing) in [(0, 0), (1, 0), (7, 0), (33, 0), (203, 0), (203, 500)] {
        let a: Vec<f64> = (0..n * n).map(|index| 1.0 / (1 + index % 97) as f64).collect();
        let mut c = a[missing..].to_vec();
        let outcome = catch_unwind(AssertUnwindSafe(|| multiply(n, &a, &a, &mut c)));
        let hash = c.iter().fold(0u64, |hash, value| hash.rotate_left(5) ^ value.to_bits());
        println!("{n} {} {hash:x}", outcome.is_ok());
    }
}
