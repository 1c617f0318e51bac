// Iterators over slices and vectors of vectors.
// REQUIRES: rustc
// RUN: %same_rust | FileCheck %s

include!("Inputs/numbers.rs");

// CHECK-DAG: polytile: zipped: optimized 1,
#[unsafe(no_mangle)]
#[inline(never)]
fn zipped(a: &[f32], b: &[f32], c: &mut [f32], n: usize, k: usize) {
    for i in 0..n {
        let r = &a[i * k..(i + 1) * k];
        for j in 0..n {
            c[i * n + j] = r.iter().zip(&b[j * k..(j + 1) * k]).map(|(x, y)| x * y).sum();
        }
    }
}

// CHECK-DAG: polytile: exact_chunks: optimized 1,
#[unsafe(no_mangle)]
#[inline(never)]
fn exact_chunks(a: &[f32], b: &[f32], c: &mut [f32], n: usize, k: usize) {
    for (cr, ar) in c.chunks_exact_mut(n).zip(a.chunks_exact(k)) {
        for (x, br) in ar.iter().zip(b.chunks_exact(n)) {
            for (o, y) in cr.iter_mut().zip(br) {
                *o += x * y;
            }
        }
    }
}

// CHECK-DAG: polytile: zipped_chunks: optimized 1,
#[unsafe(no_mangle)]
#[inline(never)]
fn zipped_chunks(a: &[f32], b: &[f32], c: &mut [f32], n: usize, k: usize) {
    for (cr, ar) in c.chunks_mut(n).zip(a.chunks(k)) {
        for (o, br) in cr.iter_mut().zip(b.chunks(k)) {
            *o = ar.iter().zip(br).map(|(x, y)| x * y).sum();
        }
    }
}

// CHECK-DAG: polytile: chunks: optimized 1, too small {{[0-9]+}}, overlap 0, assumption 1,
#[unsafe(no_mangle)]
#[inline(never)]
fn chunks(a: &[f64], y: &mut [f64], n: usize) {
    for r in a.chunks(n) {
        for (o, v) in y.iter_mut().zip(r) {
            *o += v;
        }
    }
}

// CHECK-DAG: polytile: enumerated_chunks: optimized 1,
#[unsafe(no_mangle)]
#[inline(never)]
fn enumerated_chunks(a: &[f64], b: &[f64], c: &mut [f64], n: usize) {
    for (i, r) in c.chunks_mut(n).enumerate() {
        for (j, o) in r.iter_mut().enumerate() {
            *o = (0..n).map(|k| a[i * n + k] * b[k * n + j]).sum();
        }
    }
}

// CHECK-DAG: polytile: columns_by_step: optimized 1,
#[unsafe(no_mangle)]
#[inline(never)]
fn columns_by_step(a: &[f64], b: &[f64], c: &mut [f64], n: usize) {
    for i in 0..n {
        for j in 0..n {
            c[i * n + j] = a[i * n..][..n].iter().zip(b[j..].iter().step_by(n)).map(|(x, y)| x * y).sum();
        }
    }
}

// CHECK-DAG: polytile: helper_with_an_assertion: optimized 1,
#[unsafe(no_mangle)]
#[inline(never)]
fn helper_with_an_assertion(a: &mut [f32], w: &[f32], x: &[f32], n: usize, k: usize) {
    let dot = |a: &[f32], b: &[f32]| -> f32 {
        assert_eq!(a.len(), b.len());
        a.iter().zip(b).map(|(x, y)| x * y).sum()
    };
    for (r, xr) in a.chunks_mut(n).zip(x.chunks(k)) {
        for (j, o) in r.iter_mut().enumerate() {
            *o = dot(xr, &w[j * k..][..k]);
        }
        let top = r.iter().cloned().fold(f32::MIN, f32::max);
        r.iter_mut().for_each(|o| *o /= top);
    }
}

// CHECK-DAG: polytile: taken: optimized 1,
#[unsafe(no_mangle)]
#[inline(never)]
fn taken(a: &[f64], o: &mut [f64], n: usize) {
    for (i, r) in o.chunks_exact_mut(n).enumerate().take(n - 1) {
        for (j, x) in r.iter_mut().enumerate().take(n - 2) {
            *x = a[j * n + i];
        }
    }
}

// CHECK-DAG: polytile: windows: optimized 1,
#[unsafe(no_mangle)]
#[inline(never)]
fn windows(x: &[f32], h: &[f32], y: &mut [f32]) {
    for (o, w) in y.iter_mut().zip(x.windows(h.len())) {
        *o = w.iter().zip(h.iter().rev()).map(|(a, b)| a * b).sum();
    }
}

// CHECK-DAG: polytile: filled_rows: optimized 1,
#[unsafe(no_mangle)]
#[inline(never)]
fn filled_rows(a: &[f64], b: &[f64], c: &mut [f64], n: usize) {
    for i in 0..n {
        let r = &mut c[i * n..(i + 1) * n];
        r.fill(0.0);
        for k in 0..n {
            let x = a[i * n + k];
            r.iter_mut().zip(&b[k * n..k * n + n]).for_each(|(o, y)| *o = x.mul_add(*y, *o));
        }
    }
}

// CHECK-DAG: polytile: new_rows: optimized 1,
#[unsafe(no_mangle)]
#[inline(never)]
fn new_rows(a: &[Vec<f64>], b: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let (n, m, p) = (a.len(), b[0].len(), b.len());
    let mut c = vec![vec![0.0; m]; n];
    for i in 0..n {
        for j in 0..m {
            let mut s = 0.0;
            for k in 0..p {
                s += a[i][k] * b[k][j];
            }
            c[i][j] = s;
        }
    }
    c
}

// CHECK-DAG: polytile: nearest_rows: optimized 1,
#[unsafe(no_mangle)]
#[inline(never)]
fn nearest_rows(p: &[Vec<f32>], c: &[Vec<f32>], l: &mut [usize]) {
    for (x, o) in p.iter().zip(l.iter_mut()) {
        let mut b = f32::MAX;
        for (j, y) in c.iter().enumerate() {
            let d: f32 = x.iter().zip(y).map(|(a, b)| (a - b).powi(2)).sum();
            if d < b {
                b = d;
                *o = j;
            }
        }
    }
}

// CHECK-DAG: polytile: vector_inside: optimized 1,
#[unsafe(no_mangle)]
#[inline(never)]
fn vector_inside(a: &mut [f32], n: usize, m: usize) {
    for j in 0..m {
        let mut t = vec![0.0; n];
        for i in 1..n {
            t[i] = t[i - 1] + a[i * m + j];
        }
        for i in 0..n {
            a[i * m + j] = t[n - 1 - i];
        }
    }
}

// CHECK-DAG: polytile: swapped_vectors: optimized 1,
#[unsafe(no_mangle)]
#[inline(never)]
fn swapped_vectors(a: &mut [f64], n: usize, steps: usize) {
    let (mut u, mut v) = (a.to_vec(), a.to_vec());
    for _ in 0..steps {
        for i in 1..n - 1 {
            for j in 1..n - 1 {
                v[i * n + j] = u[i * n + j - 1] + u[(i + 1) * n + j];
            }
        }
        std::mem::swap(&mut u, &mut v);
    }
    a.copy_from_slice(&u);
}

// The slice below the pivot shrinks by a row in each step, and may end in part of one.
// CHECK-DAG: polytile: rows_below: optimized 2,
#[unsafe(no_mangle)]
#[inline(never)]
fn rows_below(a: &mut [f32], n: usize) {
    for k in 0..n {
        let (above, below) = a.split_at_mut((k + 1) * n);
        let pivot = &above[k * n..];
        for row in below.chunks_exact_mut(n) {
            let factor = row[k] * 0.01;
            row[k + 1..].iter_mut().zip(&pivot[k + 1..]).for_each(|(x, y)| *x -= factor * y);
        }
    }
}

fn main() {
    for length in [529, 560] {
        on_result(length, |out| {
            out.copy_from_slice(&numbers(length));
            rows_below(out, black_box(23))
        });
    }
    on_result(361, |out| zipped(&numbers(551), &numbers(551), out, black_box(19), black_box(29)));
    on_result(437, |out| exact_chunks(&numbers(551), &numbers(667), out, black_box(23), black_box(29)));
    on_result(437, |out| zipped_chunks(&numbers(551), &numbers(667), out, black_box(23), black_box(29)));
    on_result(23, |out| chunks(&numbers(437), out, black_box(23)));
    on_result(23, |out| chunks(&numbers(430), out, black_box(23)));
    on_result(529, |out| enumerated_chunks(&numbers(529), &numbers(529), out, black_box(23)));
    on_result(529, |out| columns_by_step(&numbers(529), &numbers(529), out, black_box(23)));
    on_result(437, |out| {
        helper_with_an_assertion(out, &numbers(667), &numbers(551), black_box(23), black_box(29))
    });
    on_result(529, |out| taken(&numbers(529), out, black_box(23)));
    on_result(50, |out| windows(&numbers(60), &numbers(11), out));
    on_result(529, |out| filled_rows(&numbers(529), &numbers(529), out, black_box(23)));
    on_result(437, |out| {
        out.copy_from_slice(&new_rows(&vec![numbers(29); 19], &vec![numbers(23); 29]).concat())
    });
    on_result(19, |out| nearest_rows(&vec![numbers(29); 19], &vec![numbers(29); 5], out));
    on_result(437, |out| vector_inside(out, black_box(19), black_box(23)));
    on_result(529, |out| swapped_vectors(out, black_box(23), black_box(5)));
}
