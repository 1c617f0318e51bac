//! A matrix product on plain slices, bounds checks included. Usage: `product [SIZE]`
//!
//! Prints a hash of every bit of the result on stdout, and the time taken on stderr. To optimize it:
//!
//! ```sh
//! RUSTC_BOOTSTRAP=1 cargo rustc --release -- -Zllvm-plugins=/path/to/libpolytile.so
//! ```

use std::time::Instant;

#[inline(never)]
fn multiply(n: usize, a: &[f64], b: &[f64], c: &mut [f64]) {
    for i in 0..n {
        for j in 0..n {
            let mut sum = 0.0;
            for k in 0..n {
                sum += a[i * n + k] * b[k * n + j];
            }
            c[i * n + j] = sum;
        }
    }
}

fn main() {
    let n = std::env::args().nth(1).map_or(1000, |size| size.parse().expect("the size is a whole number"));
    let a: Vec<f64> = (0..n * n).map(|index| 1.0 / (1 + index % 97) as f64).collect();
    let b: Vec<f64> = (0..n * n).map(|index| 0.1 * (index % 89) as f64 - 4.0).collect();
    let mut c = vec![-1.0; n * n];

    let start = Instant::now();
    multiply(n, &a, &b, &mut c);
    let seconds = start.elapsed().as_secs_f64();

    let mix = |hash: u64, value: &f64| (hash ^ (hash >> 32) ^ value.to_bits()).wrapping_mul(0x100_0000_01b3);
    println!("hash {:016x}", c.iter().fold(0, mix));
    eprintln!("seconds {seconds:.6}");
}
