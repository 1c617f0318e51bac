//! Guesses about parameters that would make a nest affine. The run-time check proves each.

use super::Failure;
use super::control::Control;
use super::evaluate::Evaluator;
use super::linear::{Base, Binding, Opaque};
use super::locals::length_in_bytes;
use super::memory::{Memory, pointers, same_array};
use crate::algebra::{Cond, Monomial, Poly, Var, gcd};
use crate::detect::Obstacle;
use crate::model::{Invariant, InvariantId, Ty};
use std::collections::BTreeSet;

/// Asks for a parameter that is a multiple of what `poly` lacks to be divisible.
pub fn divisibility_wish(poly: &Poly, divisor: i128) -> Opaque {
    let lacking = poly.terms().find(|(vars, c)| !vars.is_empty() && c % divisor != 0);
    let wish = lacking.and_then(|(vars, coefficient)| {
        let id = InvariantId::among(vars.iter().cloned().collect()).next()?;
        Some((id, Binding::MultipleOf(divisor / gcd(divisor, coefficient))))
    });
    Opaque { wish }
}

impl Evaluator<'_> {
    /// Asks for a stride of one, where a parameter multiplies an iterator in a condition. A size or
    /// a block length is hardly ever one, so there the nests further in are the better bet.
    pub fn unit_stride_wish(&self, cond: &Cond) -> Opaque {
        let (mut polys, variables) = (cond.polys(), cond.variables());
        for var in &variables {
            if let Var::Term(term) = var {
                polys.extend(term.operands());
            }
        }
        let stride = |(vars, _): (&Monomial, i128)| match vars[..] {
            [Var::Iter(_), Var::Param(index)] => Some(InvariantId(index)),
            _ => None,
        };
        let wish = polys.into_iter().flat_map(Poly::terms).filter_map(stride).last();
        Opaque { wish: wish.filter(|id| !self.extents.contains(id)).map(|id| (id, Binding::Equal(1))) }
    }
}

fn shape_wish(id: InvariantId, binding: Binding) -> Failure {
    Failure::new(Opaque { wish: Some((id, binding)) }, Obstacle::Shape.into())
}

impl Memory {
    pub fn wish_for_plain_shapes(&self, evaluator: &mut Evaluator, control: &Control) -> Result<(), Failure> {
        self.wish_for_whole_elements(evaluator, control)?;
        self.wish_for_unit_strides(evaluator)?;
        self.wish_for_equal_strides(evaluator)?;
        self.wish_for_steady_sizes(evaluator)
    }

    /// A length in bytes is assumed to be a whole number of elements, as with `end - begin`.
    fn wish_for_whole_elements(&self, evaluator: &mut Evaluator, control: &Control) -> Result<(), Failure> {
        for instruction in control.blocks.iter().flat_map(|block| evaluator.graph[*block].instructions()) {
            if evaluator.becomes_a_loop(instruction) && !self.assignments.contains_key(&instruction) {
                let bases = pointers(instruction)
                    .into_iter()
                    .map(|(pointer, _)| &self.addresses[&(instruction, pointer)].base);
                let bytes = bases.flatten().find_map(|base| self.element(base)).map_or(1, Ty::bytes);
                let wish = length_in_bytes(evaluator, instruction)
                    .map(|length| divisibility_wish(&length.poly, bytes));
                if let Ok(opaque @ Opaque { wish: Some(_) }) | Err(opaque @ Opaque { wish: Some(_) }) = wish {
                    return Err(Failure::new(opaque, Obstacle::Subscript.at(instruction)));
                }
            }
        }
        Ok(())
    }

    /// With a stride for every dimension, as in `a[i*rs + j*cs]`, the last is usually one.
    fn wish_for_unit_strides(&self, evaluator: &Evaluator) -> Result<(), Failure> {
        for (base, _) in &self.elements {
            let factors = self.strides(base);
            if factors.len() > 1 && factors.iter().all(|factor| matches!(factor[..], [Var::Param(_)])) {
                let last = InvariantId::among(factors.into_iter().flatten().collect()).last();
                if let Some(id) = last.filter(|id| {
                    matches!(evaluator.invariants.node(*id), Invariant::Input(_) | Invariant::Load { .. })
                }) {
                    return Err(shape_wish(id, Binding::Equal(1)));
                }
            }
        }
        Ok(())
    }

    /// Buffers that change places have one shape, even if each of their owners has its own sizes.
    fn wish_for_equal_strides(&self, evaluator: &Evaluator) -> Result<(), Failure> {
        for pair in evaluator.rotations.values.iter().flat_map(|(_, values)| values.windows(2)) {
            let [a, b] =
                [0, 1].map(|at| Vec::from_iter(self.strides(&Base::Pointer(pair[at])).into_iter().flatten()));
            // The length of a row is in most strides.
            let commonest = |own: &[Var], other: &[Var]| {
                let unshared = own.iter().filter(|var| !other.contains(var));
                let var = unshared.max_by_key(|var| own.iter().filter(|each| each == var).count())?;
                InvariantId::among([var.clone()].into())
                    .next()
                    .filter(|id| matches!(var, Var::Param(_)) && !evaluator.bindings.contains_key(id))
            };
            if let Some((kept, bound)) = commonest(&a, &b).zip(commonest(&b, &a)) {
                return Err(shape_wish(bound, Binding::SameAs(kept)));
            }
        }
        Ok(())
    }

    /// Sizes that change places along with their buffers are equal too.
    fn wish_for_steady_sizes(&self, evaluator: &mut Evaluator) -> Result<(), Failure> {
        let strides = self.elements.iter().flat_map(|(base, _)| self.strides(base)).flatten();
        let sizes: BTreeSet<_> =
            InvariantId::among(strides.collect()).chain(evaluator.extents.iter().copied()).collect();
        if evaluator.phase.index == 0 {
            evaluator.first_sizes = sizes;
            return Ok(());
        }
        for id in &sizes - &evaluator.first_sizes {
            let mut earlier = evaluator.in_first_phase(id);
            while let Some(Binding::SameAs(other)) = evaluator.bindings.get(&earlier) {
                earlier = *other;
            }
            if evaluator.first_sizes.contains(&earlier) && !evaluator.bindings.contains_key(&id) {
                return Err(shape_wish(id, Binding::SameAs(earlier)));
            }
        }
        Ok(())
    }

    /// The products of parameters that multiply iterators in an array's addresses.
    fn strides(&self, base: &Base) -> BTreeSet<Monomial> {
        let own = self
            .addresses
            .values()
            .filter(|address| address.base.iter().any(|other| same_array(other, base)));
        own.flat_map(|address| address.poly.varying_part().by_invariant_factor().into_keys()).collect()
    }
}
