//! The region's loads and stores: their addresses.

use super::Failure;
use super::collapsed::will_be_affine;
use super::control::Control;
use super::descriptors::{Assignment, FIRST_STRIDE};
use super::evaluate::Evaluator;
use super::linear::{Base, Binding, Linear, Opaque};
use super::pointees::Candidate;
use super::statements::unsupported;
use super::wishes::divisibility_wish;
use crate::algebra::Var;
use crate::detect::{BlockId, Effect, Extent, Obstacle, effect_of};
use crate::llvm::{Lane, Opcode, Value};
use crate::model::Ty;
use std::collections::{HashMap, HashSet};

/// Keyed by an instruction and the pointer that it accesses.
pub type Addresses = HashMap<(Value, Value), Linear>;

/// The pointers that an instruction accesses, and the type if it has one.
pub fn pointers(instruction: Value) -> Vec<(Value, Option<Ty>)> {
    let scalar = |value: Value| value.lanes().map(|(ty, _)| ty);
    match (instruction.opcode(), effect_of(instruction)) {
        (Some(Opcode::LLVMLoad), _) => vec![(instruction.operand(0), scalar(instruction))],
        (_, Ok(Effect::Store)) => vec![(instruction.operand(1), scalar(instruction.operand(0)))],
        (_, Ok(Effect::Fill)) => vec![(instruction.operand(0), None)],
        (_, Ok(Effect::Allocate { zeroed: true })) => vec![(instruction, None)],
        (_, Ok(Effect::Copy)) => vec![(instruction.operand(0), None), (instruction.operand(1), None)],
        _ => Vec::new(),
    }
}

pub struct Memory {
    pub addresses: Addresses,
    /// Each base with the smallest type accessed there.
    pub elements: Vec<(Base, Ty)>,
    /// The selections and PHIs of pointers that are loaded from, with what is loaded.
    pub choices: HashMap<Value, Vec<Lane>>,
    /// The loads from those.
    pub followed: HashMap<Value, Lane>,
    pub assignments: HashMap<Value, Assignment>,
}

pub fn same_array(a: &Base, b: &Base) -> bool {
    matches!((a, b), (Base::Row(a, _), Base::Row(b, _)) if a == b) || a == b
}

impl Memory {
    /// Loads without an address here are left for the one who needs their value to reject.
    pub fn new(evaluator: &mut Evaluator, control: &Control) -> Result<Self, Failure> {
        let mut memory = Self {
            addresses: Addresses::new(),
            elements: Vec::new(),
            choices: HashMap::new(),
            followed: HashMap::new(),
            assignments: HashMap::new(),
        };
        for &block in &control.blocks {
            for instruction in evaluator.graph[block].instructions() {
                if evaluator.replaced.contains_key(&instruction) {
                    continue;
                }
                if effect_of(instruction) == Ok(Effect::Assign) {
                    let failure = |opaque| Failure::new(opaque, unsupported(instruction));
                    memory.add_assignment(evaluator, instruction).map_err(failure)?;
                }
                for (pointer, ty) in pointers(instruction) {
                    let failure = |opaque| Failure::new(opaque, Obstacle::Subscript.at(instruction));
                    match address(evaluator, pointer, ty, block) {
                        Ok(address) => memory.add(instruction, pointer, ty, address),
                        Err(Opaque { wish: None }) if instruction.opcode() == Some(Opcode::LLVMLoad) => {
                            memory.follow(evaluator, instruction).map_err(failure)?
                        }
                        Err(opaque) => {
                            return Err(Failure::new(
                                opaque,
                                why_no_address(evaluator, pointer).at(instruction),
                            ));
                        }
                    }
                }
            }
        }
        if evaluator.region.extent == Extent::Nest {
            memory.join_fixed_rows(evaluator);
        }
        memory.wish_for_plain_shapes(evaluator, control)?;
        Ok(memory)
    }

    /// As an array of its own, a row would overlap its table, which matters if either is written.
    fn join_fixed_rows(&mut self, evaluator: &mut Evaluator) {
        let bases = Vec::from_iter(self.elements.iter().map(|(base, _)| base.clone()));
        for (table, single) in bases.iter().flat_map(|table| bases.iter().map(move |single| (table, single)))
        {
            let (Base::Row(field, _), Base::Pointer(pointer)) = (table, single) else { continue };
            let is_written = self.addresses.iter().any(|((instruction, _), address)| {
                instruction.has_side_effects()
                    && address.base.iter().any(|base| base == single || same_array(base, table))
            });
            let Some(row) = is_written.then(|| evaluator.as_row(*pointer, *field)).flatten() else {
                continue;
            };
            for address in self.addresses.values_mut().filter(|address| address.base.as_ref() == Some(single))
            {
                *address = Linear { base: row.base.clone(), ..address.clone().and_needs(&row.needs) };
            }
        }
    }

    fn add(&mut self, instruction: Value, pointer: Value, ty: Option<Ty>, address: Linear) {
        let base = address.base.as_ref().expect("a pointer has a base");
        match (self.elements.iter_mut().find(|(other, _)| same_array(other, base)), ty) {
            (Some((_, element)), Some(ty)) if ty.bytes() < element.bytes() => *element = ty,
            (None, Some(ty)) => self.elements.push((base.clone(), ty)),
            _ => {}
        }
        self.addresses.insert((instruction, pointer), address);
    }

    /// Its addresses go under the two descriptors.
    fn add_assignment(&mut self, evaluator: &mut Evaluator, call: Value) -> Result<(), Opaque> {
        let assignment = evaluator.assignment(call)?;
        for (descriptor, address) in call.operands().into_iter().zip(assignment.addresses.clone()) {
            let ty = Some(assignment.element);
            self.add(call, descriptor, ty, in_whole_elements(evaluator, address, ty)?);
        }
        self.assignments.insert(call, assignment);
        Ok(())
    }

    /// Gives a load through a chosen pointer the addresses of its candidates, if it has such.
    fn follow(&mut self, evaluator: &mut Evaluator, load: Value) -> Result<(), Opaque> {
        let Some((lane, (choices, candidates))) = evaluator.pointee(load).zip(evaluator.candidates(load))
        else {
            return Ok(());
        };
        for Candidate { choice, pointer, block } in candidates {
            let address = match address(evaluator, pointer, lane.pointee, block) {
                Err(Opaque { wish: None }) => return Ok(()),
                address => address?,
            };
            // One pointer may enter a PHI both inside its loop and after it.
            if self.addresses.get(&(choice, pointer)).is_some_and(|other| other.poly != address.poly) {
                return Ok(());
            }
            self.add(choice, pointer, lane.pointee, address);
        }
        choices.into_iter().for_each(|choice| self.choices.entry(choice).or_default().push(lane.of(choice)));
        self.followed.insert(load, lane);
        Ok(())
    }

    pub fn element(&self, base: &Base) -> Option<Ty> {
        self.elements.iter().find(|(other, _)| same_array(other, base)).map(|(_, ty)| *ty)
    }
}

/// Tells an index that is loaded from one that is computed in a way that the model cannot hold.
pub fn why_no_address(evaluator: &mut Evaluator, pointer: Value) -> Obstacle {
    let (mut pending, mut seen) = (vec![pointer], HashSet::new());
    while let Some(value) = pending.pop() {
        if evaluator.is_from_outside(value) || !seen.insert(value) || evaluator.own_value(value).is_ok() {
            continue;
        }
        if value.opcode() == Some(Opcode::LLVMLoad) {
            return Obstacle::Indirect;
        }
        pending.extend(value.operands());
    }
    Obstacle::Subscript
}

fn address(
    evaluator: &mut Evaluator,
    pointer: Value,
    ty: Option<Ty>,
    block: BlockId,
) -> Result<Linear, Opaque> {
    let address = evaluator.value(pointer, Some(block))?;
    in_whole_elements(evaluator, address, ty)
}

fn in_whole_elements(evaluator: &Evaluator, address: Linear, ty: Option<Ty>) -> Result<Linear, Opaque> {
    let groups = address.poly.varying_part().by_invariant_factor();
    if !will_be_affine(&address.poly) {
        return Err(Opaque::default());
    }
    // A stride in bytes is assumed to be a whole number of elements.
    let bytes = ty.map_or(1, Ty::bytes);
    let in_bytes = address.poly.filter(|vars| vars.iter().any(|var| matches!(var, Var::Param(_))));
    match divisibility_wish(&in_bytes, bytes).wish {
        Some((id, _))
            if evaluator.field_offset(id) == Some(FIRST_STRIDE)
                && groups.contains_key(&[Var::Param(id.0)][..]) =>
        {
            Err(Opaque { wish: Some((id, Binding::Equal(bytes))) })
        }
        Some(wish) if groups.keys().flatten().any(|var| *var == Var::Param(wish.0.0)) => {
            Err(Opaque { wish: Some(wish) })
        }
        _ => Ok(address),
    }
}
