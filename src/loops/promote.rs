//! Keeps the elements that a loop uses over and over in registers.

use super::block::{Entry, Origin, Steps, Unroller, plain_overlap};
use super::carry::Carried;
use super::lanes::{copies, lane_count};
use super::nest::{Lowering, Scope};
use super::region::Member;
use super::{Code, LANE, Register, Result, Step, StepId, Transfer};
use crate::algebra::{Cond, Poly, Var};
use crate::model::{Cast, OpId, Operation, Place, Predicate, Storage, Touch, Ty};

pub struct Held {
    pub place: Place,
    pub register: Register,
    /// The lanes in which the element is used at all.
    pub used: Cond,
    /// The lanes in which it may be written.
    pub written: Cond,
    /// Whether the loop might leave it unwritten even there.
    is_conditional: bool,
}

#[derive(Default)]
pub struct Registers {
    pub held: Vec<Held>,
    pub carried: Vec<Carried>,
    /// The counter, in a steady or edge loop with no loop inside it.
    pub counter: Option<Var>,
}

impl Registers {
    pub fn holding(&self, place: &Place, ty: Ty) -> Option<&Held> {
        self.held.iter().find(|held| held.place == *place && held.register.ty == ty)
    }
}

/// `a` or `b`, without the one that implies the other.
pub fn either(a: Cond, b: Cond) -> Cond {
    let alternatives = if let Cond::Any(parts) = &a { &parts[..] } else { std::slice::from_ref(&a) };
    if alternatives.iter().any(|known| b.plainly_implies(known)) {
        return a;
    }
    Cond::any(alternatives.iter().filter(|known| !known.plainly_implies(&b)).cloned().chain([b.clone()]))
}

/// For accesses that only move registers.
const NOWHERE: Origin = (0, OpId(0));

/// Added to a variable's index to name its value in a second instance.
const SECOND: usize = 1 << 20;

impl Lowering<'_> {
    /// Whether two accesses can meet, in instances that differ in their lanes and in `varying`.
    pub fn can_meet(
        &self,
        a: (&Cond, Touch),
        b: (&Cond, Touch),
        varying: &[Var],
        scope: &Scope,
    ) -> Result<bool> {
        let second = |poly: &Poly| {
            poly.substitute(&|var| match var {
                Var::Dim(index) if varying.contains(var) || scope.spreads.iter().any(|s| s.point == *var) => {
                    Some(Poly::dim(index + SECOND))
                }
                _ => None,
            })
        };
        let here = scope.known.clone().and(scope.limits());
        let (array, last) = (&self.arrays[a.1.place.array.0], a.1.place.subscripts.len().wrapping_sub(1));
        let same =
            a.1.place.subscripts.iter().zip(&b.1.place.subscripts).enumerate().map(|(position, (x, y))| {
                let (y, span) = (second(y), |ty| if position == last { array.span(ty) } else { 1 });
                Cond::lt(x, &y + span(b.1.ty)).and(Cond::lt(y, x + span(a.1.ty)))
            });
        let other = here.clone().and(b.0.clone()).map(&mut |poly| second(poly));
        Ok(self.facts.is_possible(&Cond::all(same).and(here).and(a.0.clone()).and(other))?)
    }

    pub fn promote(
        &self,
        members: &[&Member],
        varying: &[Var],
        scope: &Scope,
        at_edge: bool,
    ) -> Result<Registers> {
        let touches: Vec<_> = members
            .iter()
            .flat_map(|member| member.body.touches().map(move |touch| (*member, touch)))
            .collect();
        let (copies, lanes) = (copies(&scope.spreads), lane_count(&scope.spreads));
        let mut registers = Registers::default();
        for (position, (_, candidate)) in touches.iter().enumerate() {
            let is_same = |touch: &Touch| touch.place == candidate.place && touch.ty == candidate.ty;
            let array = &self.arrays[candidate.place.array.0];
            let moves = candidate
                .place
                .subscripts
                .iter()
                .any(|subscript| subscript.mentions(&|var| varying.contains(var)));
            if moves
                || array.storage == Storage::Errno
                || touches[..position].iter().any(|(_, touch)| is_same(touch))
            {
                continue;
            }
            let (own, others): (Vec<_>, Vec<_>) =
                touches.iter().copied().partition(|(_, touch)| is_same(touch));
            let is_sure = |(member, touch): &(&Member, Touch)| !touch.guarded && member.is_exact;
            let writes = own.iter().any(|(_, touch)| touch.writes);
            // The program's memory is read ahead only where the loop is sure to touch it.
            let is_covered = |(member, _): &(&Member, Touch)| {
                own.iter().any(|sure| is_sure(sure) && (!at_edge || sure.0.mask == member.mask))
            };
            let mut is_safe = own.iter().all(is_covered) || matches!(array.storage, Storage::Scalar { .. });
            for ((member, touch), (other_member, other)) in
                own.iter().flat_map(|a| others.iter().map(move |b| (a, b)))
            {
                if is_safe && other.place.array == touch.place.array && (writes || other.writes) {
                    is_safe = !self.can_meet(
                        (&member.piece.domain, *touch),
                        (&other_member.piece.domain, *other),
                        varying,
                        scope,
                    )?;
                }
            }
            let places: Vec<_> =
                copies.iter().map(|copy| candidate.place.map(|poly| copy.of(poly))).collect();
            let is_vector = places[0].subscripts.iter().any(|subscript| subscript.contains(&LANE));
            let is_apart = |a: &Place, b: &Place| {
                a == b || plain_overlap(array, (a, candidate.ty), (b, candidate.ty), lanes) == Some(false)
            };
            let lanes_differ = lanes == 1 || places[0].differs_along(&LANE);
            // Registers are found by place, so under masks no other access may name one of these.
            let is_named = |(_, other): &(&Member, Touch)| {
                copies.iter().any(|copy| places.contains(&other.place.map(|poly| copy.of(poly))))
            };
            is_safe &= !(at_edge && others.iter().any(is_named));
            if !is_safe
                || writes && !(lanes_differ && places.iter().all(|a| places.iter().all(|b| is_apart(a, b))))
            {
                continue;
            }
            for (copy, place) in copies.iter().zip(places) {
                if registers.holding(&place, candidate.ty).is_none() {
                    let register = Register {
                        number: self.new_register(),
                        ty: candidate.ty,
                        lanes: if is_vector { lanes } else { 1 },
                    };
                    registers.held.push(Held {
                        place: place.clone(),
                        register,
                        used: Cond::FALSE,
                        written: Cond::FALSE,
                        is_conditional: false,
                    });
                }
                let held = registers
                    .held
                    .iter_mut()
                    .find(|held| held.place == place && held.register.ty == candidate.ty)
                    .expect("just made");
                for access @ (member, touch) in &own {
                    let mask = if at_edge { copy.mask(&member.mask, lanes) } else { Cond::TRUE };
                    held.used = either(held.used.clone(), mask.clone());
                    if touch.writes {
                        held.written = either(held.written.clone(), mask);
                        held.is_conditional |= !is_sure(access)
                            && !matches!(array.storage, Storage::Local(_) | Storage::Scalar { .. });
                    }
                }
            }
        }
        Ok(registers)
    }

    pub fn fill(&self, registers: &Registers, scope: &Scope) -> Result<Code> {
        let none = Registers::default();
        let mut unroller = Unroller::new(self.arrays, self.target, &none, lane_count(&scope.spreads));
        let wish = |held: &Held| ((held.place.clone(), held.register.ty), (held.used.clone(), NOWHERE));
        unroller.wanted = registers.held.iter().map(wish).collect();
        for held in &registers.held {
            let entry = held.entry(StepId(0));
            let value = unroller.cached(&entry).or_else(|| unroller.load_across_rows(&entry, false));
            let steps = &mut unroller.steps;
            let value = value.unwrap_or_else(|| {
                let load = held.transfer(steps, &held.used);
                steps.push(Step::Load(load))
            });
            steps.push(Step::Put(held.register, value));
        }
        self.finish(unroller.steps)
    }

    pub fn drain(&self, registers: &Registers, scope: &Scope) -> Result<Code> {
        let none = Registers::default();
        let mut unroller = Unroller::new(self.arrays, self.target, &none, lane_count(&scope.spreads));
        for held in registers.held.iter().filter(|held| held.written != Cond::FALSE) {
            let value = unroller.steps.push(Step::Get(held.register));
            if held.written == Cond::TRUE && !held.is_conditional && unroller.crosses_rows(&held.entry(value))
            {
                unroller.pending.push(held.entry(value));
                continue;
            }
            let steps = &mut unroller.steps;
            let mut store = held.transfer(steps, &held.written);
            if held.is_conditional {
                // A store of the bits that are there already can be left out, and may not be invented.
                let (old, ty) = (steps.push(Step::Load(store.clone())), held.register.ty);
                let bits = Ty::Int(if ty == Ty::X87 { 80 } else { ty.bytes() as u32 * 8 });
                let pair = [old, value].map(|x| {
                    if ty.is_float() { steps.apply(Operation::Cast(Cast::Bits), bits, vec![x]) } else { x }
                });
                let differs = steps.apply(Operation::Compare(Predicate::NE), Ty::BOOL, pair.into());
                store.guard = steps.both(store.guard, Some(differs));
            }
            steps.push(Step::Store(store, value));
        }
        unroller.flush();
        self.finish(unroller.steps)
    }
}

impl Held {
    fn entry(&self, value: StepId) -> Entry {
        let (place, valid) = (self.place.clone(), self.used.clone());
        Entry { place, ty: self.register.ty, origin: NOWHERE, value, valid }
    }

    fn transfer(&self, steps: &mut Steps, lanes: &Cond) -> Transfer {
        let guard = steps.test(lanes);
        Transfer {
            place: self.place.clone(),
            ty: self.register.ty,
            lanes: self.register.lanes,
            align: 1,
            guard,
            in_domain: guard,
        }
    }
}
