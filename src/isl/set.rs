//! Sets of integer points that depend on parameters.

use super::convert::{self, integer};
use super::ffi::*;
use super::{Context, Error, Owned, Result, count, truth};
use crate::algebra::{Cond, Poly};

/// Dimension `n` of a set is `Iter(n)` in the polynomials that go in and come out.
pub struct Set {
    pub(super) raw: Raw,
    context: Context,
    dims: usize,
}

impl Drop for Set {
    fn drop(&mut self) {
        // SAFETY: the set is owned.
        unsafe { isl_set_free(self.raw) };
    }
}

impl Clone for Set {
    fn clone(&self) -> Self {
        self.with(self.give(), self.dims)
    }
}

// SAFETY, for the whole block: `give` makes the reference that an isl function takes, `raw` is
// passed where it only keeps one, and every result goes to an owner at once.
impl Set {
    pub(super) fn own(context: &Context, raw: Raw, dims: usize) -> Self {
        Self { raw, context: context.clone(), dims }
    }

    fn with(&self, raw: Raw, dims: usize) -> Self {
        Self::own(&self.context, raw, dims)
    }

    pub(super) fn give(&self) -> Raw {
        unsafe { isl_set_copy(self.raw) }
    }

    fn unary(&self, operation: unsafe extern "C" fn(Raw) -> Raw) -> Self {
        self.with(unsafe { operation(self.give()) }, self.dims)
    }

    fn binary(&self, other: &Set, operation: unsafe extern "C" fn(Raw, Raw) -> Raw) -> Self {
        assert_eq!(self.dims, other.dims);
        self.with(unsafe { operation(self.give(), other.give()) }, self.dims)
    }

    /// The points that satisfy an affine condition.
    pub fn new(context: &Context, dims: usize, cond: &Cond) -> Self {
        Self::own(context, convert::set_from(context, dims, cond), dims)
    }

    pub fn context(&self) -> &Context {
        &self.context
    }

    pub fn dims(&self) -> usize {
        self.dims
    }

    pub fn such_that(&self, cond: &Cond) -> Self {
        if *cond == Cond::TRUE {
            return self.clone();
        }
        self.intersect(&Self::new(&self.context, self.dims, cond))
    }

    pub fn intersect(&self, other: &Set) -> Self {
        self.binary(other, isl_set_intersect)
    }

    pub fn union(&self, other: &Set) -> Self {
        self.binary(other, isl_set_union)
    }

    pub fn subtract(&self, other: &Set) -> Self {
        self.binary(other, isl_set_subtract)
    }

    /// A simpler set that agrees with this one inside `known`.
    pub fn gist(&self, known: &Set) -> Self {
        self.binary(known, isl_set_gist)
    }

    /// The same points in as few pieces and constraints as isl finds.
    pub fn simplify(&self) -> Self {
        self.unary(isl_set_coalesce).unary(isl_set_remove_redundancies)
    }

    /// A superset without strides or quotients, on which questions stay cheap.
    pub fn relaxed(&self) -> Self {
        self.unary(isl_set_remove_divs)
    }

    /// A convex superset without strides.
    pub fn hull(&self) -> Self {
        let raw = unsafe { isl_set_from_basic_set(isl_set_simple_hull(isl_set_remove_divs(self.give()))) };
        self.with(raw, self.dims).unary(isl_set_remove_divs)
    }

    /// The smallest superset that equalities alone describe.
    pub fn affine_hull(&self) -> Self {
        let raw = unsafe { isl_set_from_basic_set(isl_set_affine_hull(self.give())) };
        self.with(raw, self.dims).unary(isl_set_remove_divs)
    }

    pub fn product(&self, other: &Set) -> Self {
        self.with(unsafe { isl_set_flat_product(self.give(), other.give()) }, self.dims + other.dims)
    }

    pub fn insert_dims(&self, first: usize, number: usize) -> Self {
        self.with(
            unsafe { isl_set_insert_dims(self.give(), SET, first as _, number as _) },
            self.dims + number,
        )
    }

    pub fn project_out(&self, first: usize, number: usize) -> Self {
        self.with(
            unsafe { isl_set_project_out(self.give(), SET, first as _, number as _) },
            self.dims - number,
        )
    }

    /// Projects out the last dimensions, or adds free ones.
    pub fn resize(&self, dims: usize) -> Self {
        match dims.checked_sub(self.dims) {
            Some(0) => self.clone(),
            Some(more) => self.insert_dims(self.dims, more),
            None => self.project_out(dims, self.dims - dims),
        }
    }

    /// Each point followed by the values that `functions` take there.
    pub fn graph(&self, functions: &[Poly]) -> Self {
        let values =
            functions.iter().enumerate().map(|(n, value)| Cond::equal(Poly::iter(self.dims + n), value));
        self.resize(self.dims + functions.len()).such_that(&Cond::all(values))
    }

    pub fn image(&self, functions: &[Poly]) -> Self {
        self.graph(functions).project_out(0, self.dims)
    }

    pub fn is_empty(&self) -> Result<bool> {
        truth(unsafe { isl_set_is_empty(self.raw) })
    }

    pub fn is_subset(&self, other: &Set) -> Result<bool> {
        truth(unsafe { isl_set_is_subset(self.raw, other.raw) })
    }

    pub fn is_equal(&self, other: &Set) -> Result<bool> {
        Ok(self.dims == other.dims && self.is_subset(other)? && other.is_subset(self)?)
    }

    /// Whether every point satisfies `cond`.
    pub fn implies(&self, cond: &Cond) -> Result<bool> {
        self.such_that(&!cond.clone()).is_empty()
    }

    pub fn piece_count(&self) -> Result<usize> {
        count(unsafe { isl_set_n_basic_set(self.raw) })
    }

    pub fn is_bounded_above(&self, dim: usize) -> Result<bool> {
        truth(unsafe { isl_set_dim_has_upper_bound(self.raw, SET, dim as _) })
    }

    /// The least value of `function` for any parameters, unless the set is empty or there is none.
    pub fn minimum(&self, function: &Poly) -> Result<Option<i128>> {
        let graph = self.graph(std::slice::from_ref(function));
        let value = unsafe { Owned::new(isl_set_dim_min_val(graph.give(), self.dims as _), isl_val_free)? };
        Ok(integer(&value).ok())
    }

    pub fn maximum(&self, function: &Poly) -> Result<Option<i128>> {
        Ok(self.minimum(&-function.clone())?.map(|least| -least))
    }

    /// The least value of `function` in terms of the parameters. It is arbitrary for parameters
    /// that make the set empty.
    pub fn parametric_minimum(&self, function: &Poly) -> Result<Poly> {
        let graph = self.graph(std::slice::from_ref(function));
        convert::piecewise(&self.context, unsafe { isl_set_dim_min(graph.give(), self.dims as _) }, 0)
    }

    pub fn parametric_maximum(&self, function: &Poly) -> Result<Poly> {
        Ok(-self.parametric_minimum(&-function.clone())?)
    }

    pub(super) fn give_as_map(&self, inputs: usize) -> Raw {
        unsafe { isl_map_move_dims(isl_map_from_range(self.give()), IN, 0, OUT, 0, inputs as _) }
    }

    /// The dimensions after the first `inputs` as functions of those, if they are functions.
    pub fn as_functions(&self, inputs: usize) -> Result<Option<Vec<Poly>>> {
        unsafe {
            let map = Owned::new(self.give_as_map(inputs), isl_map_free)?;
            if !truth(isl_map_is_single_valued(map.raw))? {
                return Ok(None);
            }
            let output =
                |n| convert::piecewise(&self.context, isl_map_dim_max(isl_map_copy(map.raw), n as _), inputs);
            (0..self.dims - inputs).map(output).collect::<Result<_>>().map(Some)
        }
    }

    /// Of the points that agree in their first `inputs` dimensions, the lexicographically greatest.
    pub fn greatest_for_each(&self, inputs: usize) -> Self {
        self.with(
            unsafe { isl_set_flatten(isl_map_wrap(isl_map_lexmax(self.give_as_map(inputs)))) },
            self.dims,
        )
    }

    /// Convex pieces that do not overlap.
    pub fn disjoint_pieces(&self) -> Result<Vec<Set>> {
        self.unary(isl_set_make_disjoint).pieces()
    }

    /// Convex pieces, which may overlap.
    pub fn pieces(&self) -> Result<Vec<Set>> {
        unsafe {
            let list = Owned::new(isl_set_get_basic_set_list(self.raw), isl_basic_set_list_free)?;
            let piece =
                |n| self.with(isl_set_from_basic_set(isl_basic_set_list_get_at(list.raw, n as _)), self.dims);
            Ok((0..count(isl_basic_set_list_size(list.raw))?).map(piece).collect())
        }
    }

    /// The condition for being in the set.
    pub fn to_cond(&self) -> Result<Cond> {
        if self.raw.is_null() {
            return Err(Error);
        }
        convert::cond_from(&self.unary(isl_set_compute_divs))
    }
}
