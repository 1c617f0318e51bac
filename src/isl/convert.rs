//! Translation between polynomials and isl's objects, in both directions.
//!
//! SAFETY, for the whole file: each raw object is made here and handed to exactly one function
//! that takes it, or to an [`Owned`].

use super::ffi::*;
use super::{Context, Error, Owned, Result, Set, count, truth};
use crate::algebra::{Cond, Poly, Term, Var};
use std::ffi::{CStr, CString, c_char, c_int};

pub(super) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).expect("no NUL is left")
}

/// # Safety
/// `text` is null or a C string.
pub(super) unsafe fn string(text: *const c_char) -> Option<String> {
    unsafe { (!text.is_null()).then(|| CStr::from_ptr(text).to_string_lossy().into_owned()) }
}

/// The number in one of our own names, such as `p3`.
pub(super) fn numbered(name: Option<String>) -> Result<usize> {
    name.and_then(|name| name.get(1..)?.parse().ok()).ok_or(Error)
}

pub(super) fn parameter_space(context: &Context, params: &[usize], dims: Option<usize>) -> Raw {
    unsafe {
        let space = match dims {
            Some(dims) => isl_space_set_alloc(context.raw(), params.len() as _, dims as _),
            None => isl_space_params_alloc(context.raw(), params.len() as _),
        };
        params.iter().enumerate().fold(space, |space, (position, index)| {
            isl_space_set_dim_name(space, PARAM, position as _, c_string(&format!("p{index}")).as_ptr())
        })
    }
}

struct Space<'a> {
    context: &'a Context,
    params: Vec<usize>,
    dims: usize,
    raw: Owned,
}

pub(super) fn set_from(context: &Context, dims: usize, cond: &Cond) -> Raw {
    let param = |var| if let Var::Param(index) = var { Some(index) } else { None };
    let params: Vec<_> = cond.variables().into_iter().filter_map(param).collect();
    match unsafe { Owned::new(parameter_space(context, &params, Some(dims)), isl_space_free) } {
        Ok(raw) => unsafe { Space { context, params, dims, raw }.set(cond) },
        Err(Error) => std::ptr::null_mut(),
    }
}

impl Space<'_> {
    unsafe fn value(&self, value: i128) -> Raw {
        unsafe {
            match value.try_into() {
                Ok(small) => isl_val_int_from_si(self.context.raw(), small),
                Err(_) => isl_val_read_from_str(self.context.raw(), c_string(&value.to_string()).as_ptr()),
            }
        }
    }

    unsafe fn set(&self, cond: &Cond) -> Raw {
        unsafe {
            let space = || isl_space_copy(self.raw.raw);
            match cond {
                Cond::AtLeastZero(poly) if poly.has_terms() => isl_pw_aff_nonneg_set(self.function(poly)),
                Cond::AtLeastZero(poly) => self.polyhedron(&[poly]),
                Cond::All(parts) => {
                    let is_plain =
                        |part: &&Cond| matches!(part, Cond::AtLeastZero(poly) if !poly.has_terms());
                    let plain = Vec::from_iter(parts.iter().filter(is_plain).flat_map(Cond::inequalities));
                    parts
                        .iter()
                        .filter(|part| !is_plain(part))
                        .fold(self.polyhedron(&plain), |all, part| isl_set_intersect(all, self.set(part)))
                }
                Cond::Any(parts) => {
                    parts.iter().fold(isl_set_empty(space()), |all, p| isl_set_union(all, self.set(p)))
                }
            }
        }
    }

    /// Where all are at least zero. One matrix is much quicker than an intersection for each.
    unsafe fn polyhedron(&self, polys: &[&Poly]) -> Raw {
        unsafe {
            let (context, columns) = (self.context.raw(), 1 + self.params.len() + self.dims);
            let mut matrix = isl_mat_add_zero_rows(isl_mat_alloc(context, 0, columns as _), polys.len() as _);
            for (row, poly) in polys.iter().enumerate() {
                for (vars, coefficient) in poly.terms() {
                    let column = match vars.as_slice() {
                        [] => 0,
                        [Var::Param(index)] => 1 + self.params.partition_point(|other| other < index),
                        [Var::Iter(depth)] => 1 + self.params.len() + depth,
                        _ => panic!("{poly} is not affine"),
                    };
                    matrix = isl_mat_set_element_val(matrix, row as _, column as _, self.value(coefficient));
                }
            }
            let (space, equalities) = (isl_space_copy(self.raw.raw), isl_mat_alloc(context, 0, columns as _));
            isl_set_from_basic_set(isl_basic_set_from_constraint_matrices(
                space, equalities, matrix, CONSTANT, PARAM, SET, DIV,
            ))
        }
    }

    unsafe fn function(&self, poly: &Poly) -> Raw {
        unsafe {
            let mut linear = isl_aff_zero_on_domain(isl_local_space_from_space(isl_space_copy(self.raw.raw)));
            let mut terms = Vec::new();
            for (vars, coefficient) in poly.terms() {
                let value = self.value(coefficient);
                match vars.as_slice() {
                    [] => linear = isl_aff_set_constant_val(linear, value),
                    [Var::Iter(depth)] => {
                        linear = isl_aff_set_coefficient_val(linear, IN, *depth as _, value)
                    }
                    [Var::Param(index)] => {
                        let position = self.params.partition_point(|other| other < index);
                        linear = isl_aff_set_coefficient_val(linear, PARAM, position as _, value);
                    }
                    [Var::Term(term)] => terms.push(isl_pw_aff_scale_val(self.term(term), value)),
                    _ => panic!("{poly} is not affine"),
                }
            }
            terms.into_iter().fold(isl_pw_aff_from_aff(linear), |sum, term| isl_pw_aff_add(sum, term))
        }
    }

    unsafe fn term(&self, term: &Term) -> Raw {
        unsafe {
            match term {
                Term::Min(a, b) => isl_pw_aff_min(self.function(a), self.function(b)),
                Term::Max(a, b) => isl_pw_aff_max(self.function(a), self.function(b)),
                Term::Floor(a, divisor) => {
                    let divisor =
                        self.value(divisor.as_constant().expect("an affine quotient has a constant divisor"));
                    isl_pw_aff_floor(isl_pw_aff_scale_down_val(self.function(a), divisor))
                }
                Term::Select(cond, a, b) => isl_pw_aff_cond(
                    isl_set_indicator_function(self.set(cond)),
                    self.function(a),
                    self.function(b),
                ),
            }
        }
    }
}

/// Larger numbers could overflow the 64-bit arithmetic of generated code.
const LARGEST_NUMBER: f64 = (1u64 << 61) as f64;

pub(super) fn integer(value: &Owned) -> Result<i128> {
    unsafe {
        if !truth(isl_val_is_int(value.raw))? || isl_val_get_d(value.raw).abs() > LARGEST_NUMBER {
            return Err(Error);
        }
        Ok(isl_val_get_num_si(value.raw).into())
    }
}

/// The affine function, rounded down.
unsafe fn poly_from(aff: Raw) -> Result<Poly> {
    unsafe {
        let aff = Owned::new(aff, isl_aff_free)?;
        let denominator = Owned::new(isl_aff_get_denominator_val(aff.raw), isl_val_free)?;
        let scaled =
            |value| integer(&Owned::new(isl_val_mul(value, isl_val_copy(denominator.raw)), isl_val_free)?);
        let mut sum = Poly::constant(scaled(isl_aff_get_constant_val(aff.raw))?);
        for kind in [PARAM, IN, DIV] {
            for position in 0..count(isl_aff_dim(aff.raw, kind))? {
                let coefficient = scaled(isl_aff_get_coefficient_val(aff.raw, kind, position as _))?;
                let factor = match kind {
                    _ if coefficient == 0 => continue,
                    PARAM => {
                        Poly::param(numbered(string(isl_aff_get_dim_name(aff.raw, PARAM, position as _)))?)
                    }
                    IN => Poly::iter(position),
                    _ => poly_from(isl_aff_get_div(aff.raw, position as _))?,
                };
                sum = sum + factor * coefficient;
            }
        }
        Ok(sum.floor_div(integer(&denominator)?))
    }
}

pub(super) fn cond_from(set: &Set) -> Result<Cond> {
    unsafe {
        let pieces = Owned::new(isl_set_get_basic_set_list(set.raw), isl_basic_set_list_free)?;
        let mut alternatives = Vec::new();
        for piece in 0..count(isl_basic_set_list_size(pieces.raw))? {
            let piece = Owned::new(isl_basic_set_list_get_at(pieces.raw, piece as _), isl_basic_set_free)?;
            let list = Owned::new(isl_basic_set_get_constraint_list(piece.raw), isl_constraint_list_free)?;
            let mut parts = Vec::new();
            for position in 0..count(isl_constraint_list_size(list.raw))? {
                let constraint =
                    Owned::new(isl_constraint_list_get_at(list.raw, position as _), isl_constraint_free)?;
                let poly = poly_from(isl_constraint_get_aff(constraint.raw))?;
                let equality = truth(isl_constraint_is_equality(constraint.raw))?;
                parts.push(if equality { Cond::equal(poly, 0) } else { Cond::at_least_zero(poly) });
            }
            alternatives.push(Cond::all(parts));
        }
        Ok(Cond::any(alternatives))
    }
}

/// Takes a piecewise function of `dims` iterators. Outside its domain the result is arbitrary.
pub(super) fn piecewise(context: &Context, function: Raw, dims: usize) -> Result<Poly> {
    unsafe extern "C" fn collect(set: Raw, value: Raw, pieces: Raw) -> c_int {
        unsafe {
            (*pieces.cast::<Vec<(Raw, Raw)>>()).push((set, value));
            0
        }
    }
    unsafe {
        let function = Owned::new(isl_pw_aff_coalesce(function), isl_pw_aff_free)?;
        let mut raw_pieces = Vec::<(Raw, Raw)>::new();
        let status = isl_pw_aff_foreach_piece(function.raw, collect, (&raw mut raw_pieces).cast());
        let own = |(set, value)| {
            let set = if isl_set_is_params(set) > 0 { isl_set_from_params(set) } else { set };
            (Set::own(context, set, dims), poly_from(value))
        };
        let mut pieces: Vec<_> = raw_pieces.into_iter().map(own).collect();
        count(status)?;
        let Some((mut covered, last)) = pieces.pop() else { return Ok(Poly::default()) };
        let mut result = last?;
        for (set, value) in pieces {
            covered = covered.union(&set);
            result = Poly::select(set.gist(&covered).to_cond()?, value?, result);
        }
        Ok(result)
    }
}
