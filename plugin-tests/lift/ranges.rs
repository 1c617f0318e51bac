// Ranges of every kind, and bounds checks that pass or panic at the same point as before.
// REQUIRES: rustc
// RUN: %same_rust | FileCheck %s

include!("Inputs/numbers.rs");

// CHECK-DAG: polytile: reversed: optimized 1, too small {{[0-9]+}}, overlap 0, assumption 1,
#[unsafe(no_mangle)]
#[inline(never)]
fn reversed(u: &[f64], x: &mut [f64], n: usize) {
    for i in (0..n).rev() {
        let mut s = x[i];
        for j in i + 1..n {
            s -= u[i * n + j] * x[j];
        }
        x[i] = s / u[i * n + i];
    }
}

// CHECK-DAG: polytile: inclusive_triangle: optimized 1,
#[unsafe(no_mangle)]
#[inline(never)]
fn inclusive_triangle(a: &mut [f64], n: usize) {
    for i in 0..n {
        for j in 0..=i {
            let mut s = a[i * n + j];
            for k in 0..j {
                s -= a[i * n + k] * a[j * n + k];
            }
            a[i * n + j] = if i == j { s.sqrt() } else { s / a[j * n + j] };
        }
    }
}

// CHECK-DAG: polytile: inclusive: optimized 1,
#[unsafe(no_mangle)]
#[inline(never)]
fn inclusive(u: &[f64], v: &mut [f64], n: usize) {
    let w = n + 2;
    for i in 1..=n {
        for j in 1..=n {
            v[i * w + j] = u[(i - 1) * w + j] + u[i * w + j + 1];
        }
    }
}

// CHECK-DAG: polytile: inclusive_and_signed: optimized 1,
#[unsafe(no_mangle)]
#[inline(never)]
fn inclusive_and_signed(s: &[u8], d: &mut [u8], w: i32, h: i32, r: i32) {
    for y in 0..h {
        for x in 0..w {
            let mut t = 0u32;
            for dy in -r..=r {
                for dx in -r..=r {
                    let yy = (y + dy).clamp(0, h - 1);
                    let xx = (x + dx).clamp(0, w - 1);
                    t += s[(yy * w + xx) as usize] as u32;
                }
            }
            d[(y * w + x) as usize] = (t / 9) as u8;
        }
    }
}

// CHECK-DAG: polytile: inclusive_sum: optimized 1,
#[unsafe(no_mangle)]
#[inline(never)]
fn inclusive_sum(a: &[f64], o: &mut [f64], n: usize) {
    for i in 0..n {
        o[i] = (0..=i).map(|k| a[k * n + i]).sum();
    }
}

// CHECK-DAG: polytile: stepped: optimized 1,
#[unsafe(no_mangle)]
#[inline(never)]
fn stepped(a: &[f64], b: &[f64], c: &mut [f64], n: usize) {
    for ii in (0..n).step_by(32) {
        for kk in (0..n).step_by(32) {
            for i in ii..(ii + 32).min(n) {
                for k in kk..(kk + 32).min(n) {
                    for j in 0..n {
                        c[i * n + j] += a[i * n + k] * b[k * n + j];
                    }
                }
            }
        }
    }
}

// CHECK-DAG: polytile: saturating: optimized 1,
#[unsafe(no_mangle)]
#[inline(never)]
fn saturating(s: &[f32], d: &mut [f32], w: usize, h: usize, r: usize) {
    for y in 0..h {
        for x in 0..w {
            let mut m = f32::MIN;
            for v in y.saturating_sub(r)..(y + r + 1).min(h) {
                m = m.max(s[v * w + x]);
            }
            d[y * w + x] = m;
        }
    }
}

// CHECK-DAG: polytile: signed_offsets: optimized 1,
#[unsafe(no_mangle)]
#[inline(never)]
fn signed_offsets(s: &[f32], k: &[f32], d: &mut [f32], w: usize, h: usize, n: usize) {
    for y in 0..h {
        for x in 0..w {
            let mut t = 0.0;
            for u in 0..n {
                for v in 0..n {
                    let a = y as isize + u as isize - (n / 2) as isize;
                    let b = x as isize + v as isize - (n / 2) as isize;
                    if a >= 0 && b >= 0 && a < h as isize && b < w as isize {
                        t += s[a as usize * w + b as usize] * k[u * n + v];
                    }
                }
            }
            d[y * w + x] = t;
        }
    }
}

// CHECK-DAG: polytile: inclusive_reversed: optimized 1,
#[unsafe(no_mangle)]
#[inline(never)]
fn inclusive_reversed(a: &mut [f64], n: usize) {
    for i in (0..=n - 2).rev() {
        for j in (0..=i).rev() {
            a[j * n + i] += a[j * n + i + 1];
        }
    }
}

// CHECK-DAG: polytile: wrapping: optimized 1,
#[unsafe(no_mangle)]
#[inline(never)]
fn wrapping(a: &[u8], b: &mut [u8], n: usize) {
    for i in 0..n {
        for j in 0..n {
            b[i * n + j] = a[(i + n - 1) % n * n + j] + a[i * n + (j + 1) % n];
        }
    }
}

// CHECK-DAG: polytile: narrow_counters: optimized 1,
#[unsafe(no_mangle)]
#[inline(never)]
fn narrow_counters(a: &[i16], b: &[i16], c: &mut [i32], n: u32) {
    for i in 0..n {
        for j in 0..n {
            let mut s = 0i32;
            for k in 0..n {
                s = s.wrapping_add(a[(i * n + k) as usize] as i32 * b[(k * n + j) as usize] as i32);
            }
            c[(i * n + j) as usize] = s;
        }
    }
}

// CHECK-DAG: polytile: swapped_with_a_local: optimized 2,
#[unsafe(no_mangle)]
#[inline(never)]
fn swapped_with_a_local(grid: &mut Vec<f64>, n: usize, steps: u32) {
    let mut next = grid.clone();
    for _ in 0..steps {
        for i in 1..n - 1 {
            for j in 1..n - 1 {
                next[i * n + j] = grid[i * n + j - n] + 0.3 * grid[i * n + j + 1];
            }
        }
        std::mem::swap(grid, &mut next);
    }
}

fn main() {
    for steps in [4, 5] {
        on_result(529, |out| {
            let mut grid = numbers(529);
            swapped_with_a_local(&mut grid, black_box(23), black_box(steps));
            out.copy_from_slice(&grid);
        });
    }
    on_result(23, |out| reversed(&numbers(529), out, black_box(23)));
    on_result(23, |out| reversed(&numbers(500), out, black_box(23)));
    on_result(529, |out| inclusive_triangle(out, black_box(23)));
    on_result(625, |out| inclusive(&numbers(625), out, black_box(23)));
    on_result(437, |out| {
        inclusive_and_signed(&numbers(437), out, black_box(19), black_box(23), black_box(2))
    });
    on_result(23, |out| inclusive_sum(&numbers(529), out, black_box(23)));
    on_result(2025, |out| stepped(&numbers(2025), &numbers(2025), out, black_box(45)));
    on_result(437, |out| saturating(&numbers(437), out, black_box(19), black_box(23), black_box(2)));
    on_result(437, |out| {
        signed_offsets(&numbers(437), &numbers(9), out, black_box(19), black_box(23), black_box(3))
    });
    on_result(529, |out| inclusive_reversed(out, black_box(23)));
    on_result(529, |out| wrapping(&numbers(529), out, black_box(23)));
    on_result(529, |out| narrow_counters(&numbers(529), &numbers(529), out, black_box(23)));
}
