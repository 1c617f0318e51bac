//! Orthogonalizations and their kin: each step sums over a line and then updates that line with the sum.

use super::builder::{Builder, assign, element, read};
use crate::affine::{Affine, I, J, K, M, N, P, ZERO};
use crate::kernel::{Place, Statement, Value};

/// The rows or the columns of a matrix, with `I` running along them.
#[derive(Clone, Copy)]
struct Lines {
    array: usize,
    are_rows: bool,
    length: Affine,
}

impl Lines {
    fn at(self, line: Affine, position: Affine) -> Place {
        element(self.array, &if self.are_rows { [line, position] } else { [position, line] })
    }

    /// One loop along a line: all of it, or the part on one side of the diagonal of line `pivot`.
    fn pass(self, builder: &mut Builder, part: Part, pivot: Affine, statement: Statement) -> Statement {
        use Part::*;
        let (start, end) = match if builder.odd() { builder.pick(&[Whole, From, After, UpTo]) } else { part }
        {
            Whole => (ZERO, self.length),
            From => (pivot, self.length),
            After => (pivot + 1, self.length),
            UpTo => (ZERO, pivot + 1),
        };
        builder.span(I, start, end, vec![statement])
    }
}

#[derive(Clone, Copy)]
enum Part {
    Whole,
    From,
    After,
    UpTo,
}

/// Takes from line `J` its projection on line `K` of the basis, which is the same matrix or another.
/// Either loop may be the outer one, and the outer loop may also normalize its line.
pub fn projections(builder: &mut Builder) -> Vec<Statement> {
    use Part::*;
    let lines =
        Lines { array: builder.array(2), are_rows: builder.chance(50), length: builder.pick(&[M, M, N]) };
    let mut basis = lines;
    if builder.chance(45) {
        basis.array = builder.array(2);
        basis.are_rows ^= builder.chance(15);
    }
    let part = builder.pick(&[Whole, Whole, Whole, Whole, From, From, After, UpTo]);
    let (cell, unit) = (lines.at(J, I), read(&basis.at(K, I)));
    let dot = if builder.chance(60) { builder.scalar() } else { element(builder.array(2), &[K, J]) };
    let is_normalized = builder.chance(55);
    // Longer lines than unit vectors would soon overflow, after which every result is alike.
    let damped = read(&dot) * Value::Constant(1) * Value::Constant(1);
    let weight = match builder.random.u32(..4) {
        0 => damped / (read(&basis.at(K, K)) + Value::Constant(24)),
        1 | 2 if is_normalized => read(&dot),
        _ => damped,
    };
    let sum = assign(&dot, read(&dot) + unit.clone() * read(&cell));
    let mut pair = vec![assign(&dot, Value::Constant(0)), lines.pass(builder, part, K, sum)];
    pair.push(lines.pass(builder, part, K, assign(&cell, read(&cell) - weight * unit)));
    let looks_right = builder.chance(50);
    let (outer, inner, start, end) = if looks_right { (K, J, K + 1, N) } else { (J, K, ZERO, J) };
    let (start, end) = if builder.chance(15) { (ZERO, builder.pick(&[N, P])) } else { (start, end) };
    let mut step = vec![builder.span(inner, start, end, pair)];
    if is_normalized {
        let position = usize::from(!looks_right);
        let part = if looks_right { part } else { Whole };
        step.splice(position..position, normalize(builder, [lines, basis], part, outer));
    }
    builder.nest(&[(outer, N)], step)
}

fn normalize(builder: &mut Builder, [lines, basis]: [Lines; 2], part: Part, line: Affine) -> Vec<Statement> {
    let (square, cell) = (builder.scalar(), read(&lines.at(line, I)));
    let norm = if builder.chance(50) { builder.scalar() } else { element(builder.array(1), &[line]) };
    let sum = assign(&square, read(&square) + cell.clone() * cell.clone());
    let mut work = vec![
        assign(&square, Value::Constant(1)),
        lines.pass(builder, part, line, sum),
        assign(&norm, builder.root(read(&square))),
        lines.pass(builder, part, line, assign(&basis.at(line, I), cell / read(&norm))),
    ];
    let diagonal = basis.at(line, line);
    work.extend(builder.chance(20).then(|| assign(&diagonal, read(&diagonal) * Value::Beta)));
    work
}
