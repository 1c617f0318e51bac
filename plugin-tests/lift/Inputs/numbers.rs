// Inputs for the Rust tests, and the printing of their results.

use std::hint::black_box;

fn numbers<T: From<u8>>(count: usize) -> Vec<T> {
    black_box((0..count).map(|at| T::from((at * at % 251 + 1) as u8)).collect())
}

/// Prints the array after `work` has changed it, even if that ends in a panic.
fn on_result<T: From<u8> + std::fmt::Debug>(count: usize, work: impl FnOnce(&mut [T])) {
    let mut result = numbers(count);
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| work(&mut result)));
    println!("{} {result:?}", outcome.is_ok());
}
