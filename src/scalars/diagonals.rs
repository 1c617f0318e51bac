//! Makes a table that is filled diagonal by diagonal one that is filled row by row, where every
//! dependence allows it.
//!
//! ```text
//! for (len...) for (i...) T[i][i + len] = ...;  =>  for (i = n - 1; i >= 0; i--) for (j...) T[i][j] = ...;
//! ```

use super::expand::private_depth;
use crate::algebra::{Poly, Var};
use crate::isl::Result;
use crate::model::{Scop, Statement, StmtId, dependences};

/// Returns whether it changed a nest.
pub fn follow_rows(scop: &mut Scop) -> Result<bool> {
    let mut changed = false;
    for id in scop.ids().collect::<Vec<_>>() {
        let Some((depth, row, column)) = diagonal_store(&scop[id]) else { continue };
        let members: Vec<_> =
            scop.ids().filter(|other| scop[*other].shared_depth(&scop[id]) > depth).collect();
        if members.iter().any(|other| scop[*other].shared_depth(&scop[id]) == depth + 1) {
            continue;
        }
        let bases = [(1, 1), (-1, 1), (1, -1), (-1, -1)].map(|(down, along)| [&row * down, &column * along]);
        if let Some(basis) = first_legal(scop, &members, depth, bases)? {
            members.iter().for_each(|member| change_basis(&mut scop.statements[member.0], depth, &basis));
            changed = true;
        }
    }
    Ok(changed)
}

/// The depth of two loops, the inner of which runs along a diagonal, and the subscripts that they give.
fn diagonal_store(statement: &Statement) -> Option<(usize, Poly, Poly)> {
    statement.body.touches().filter(|touch| touch.writes).find_map(|store| {
        let [.., row, column] = &store.place.subscripts[..] else { return None };
        let depth = (0..statement.depth().checked_sub(1)?).find(|depth| {
            let is_own = |var: &Var| [*depth, depth + 1].map(Var::Iter).contains(var);
            let is_diagonal = |subscript: &&Poly| {
                subscript.is_affine()
                    && !subscript.has_terms()
                    && subscript.contains(&Var::Iter(depth + 1))
                    && subscript.varying_part().variables().iter().all(is_own)
            };
            [row, column].iter().all(is_diagonal)
                && determinant(&[row.clone(), column.clone()], *depth).abs() == 1
        })?;
        Some((depth, row.clone(), column.clone()))
    })
}

fn matrix(basis: &[Poly; 2], depth: usize) -> [[i128; 2]; 2] {
    basis.each_ref().map(|poly| [depth, depth + 1].map(|level| poly.coefficient(&Var::Iter(level))))
}

fn determinant(basis: &[Poly; 2], depth: usize) -> i128 {
    let [[a, b], [c, d]] = matrix(basis, depth);
    a * d - b * c
}

fn with_pair(statement: &Statement, depth: usize, pair: &[Poly; 2]) -> Vec<Poly> {
    let mut iterators = statement.iterators();
    iterators[depth..depth + 2].clone_from_slice(pair);
    iterators
}

fn first_legal(
    scop: &Scop,
    members: &[StmtId],
    depth: usize,
    bases: [[Poly; 2]; 4],
) -> Result<Option<[Poly; 2]>> {
    let mut kept = dependences(scop)?;
    kept.retain(|each| members.contains(&each.source) && members.contains(&each.sink));
    for array in scop.array_ids().filter(|array| !scop[*array].outlives_scop()) {
        if private_depth(scop, array)?.is_some_and(|private| private > depth + 1) {
            kept.retain(|each| each.array != array);
        }
    }
    'bases: for basis in bases {
        for each in &kept {
            let (source, sink) = (&scop[each.source], &scop[each.sink]);
            let mut both = with_pair(source, depth, &basis);
            both.extend(
                with_pair(sink, depth, &basis).iter().map(|poly| poly.shift_iterators(source.depth())),
            );
            if !each
                .pairs
                .implies(&scop.runs_before(each.source, each.sink).map(&mut |poly| poly.at(&both)))?
            {
                continue 'bases;
            }
        }
        return Ok(Some(basis));
    }
    Ok(None)
}

fn change_basis(statement: &mut Statement, depth: usize, basis: &[Poly; 2]) {
    let ([[a, b], [c, d]], sign) = (matrix(basis, depth), determinant(basis, depth));
    let [x, y] = [0, 1].map(|at| Poly::iter(depth + at) - (&basis[at] - basis[at].varying_part()));
    let old = with_pair(statement, depth, &[(&x * d - &y * b) * sign, (&y * a - &x * c) * sign]);
    statement.domain = statement.domain.image(&with_pair(statement, depth, basis)).simplify();
    statement.body = statement.body.map_polys(&mut |poly| poly.at(&old));
}
