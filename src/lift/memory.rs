//! The region's loads and stores: their addresses, and the arrays that they fall into.

use super::collapsed::will_be_affine;
use super::control::Control;
use super::evaluate::Evaluator;
use super::linear::{Base, Binding, Linear, Opaque};
use super::locals::{leads_to_local, length_in_bytes, local_bytes};
use super::pointees::Candidate;
use super::wishes::divisibility_wish;
use super::{shape, Failure};
use crate::algebra::{gcd, Poly, Var};
use crate::detect::{effect_of, BlockId, Effect, Extent, Obstacle, Rejection};
use crate::llvm::{Lane, Opcode, Value};
use crate::model::{
    Array, ArrayId, Invariant, InvariantId, MemoryKind, Operation, Scop, Statement, Storage, Ty,
};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

/// Where a Fortran array descriptor (`CFI_cdesc_t`) has the byte stride of its first dimension.
const FIRST_STRIDE_OF_DESCRIPTOR: i128 = 40;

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
        };
        for &block in &control.blocks {
            for instruction in evaluator.graph[block].instructions() {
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
                            ))
                        }
                    }
                }
            }
        }
        // A length in bytes is assumed to be a whole number of elements, as with `end - begin`.
        for instruction in control.blocks.iter().flat_map(|block| evaluator.graph[*block].instructions()) {
            if effect_of(instruction).is_ok_and(Effect::is_loop) {
                let bases = pointers(instruction)
                    .into_iter()
                    .map(|(pointer, _)| &memory.addresses[&(instruction, pointer)].base);
                let bytes = bases.flatten().find_map(|base| memory.element(base)).map_or(1, Ty::bytes);
                let wish = length_in_bytes(evaluator, instruction)
                    .map(|length| divisibility_wish(&length.poly, bytes));
                if let Ok(opaque @ Opaque { wish: Some(_) }) | Err(opaque @ Opaque { wish: Some(_) }) = wish {
                    return Err(Failure::new(opaque, Obstacle::Subscript.at(instruction)));
                }
            }
        }
        for (base, _) in &memory.elements {
            let own = memory
                .addresses
                .values()
                .filter(|address| address.base.iter().any(|other| same_array(other, base)));
            let factors: BTreeSet<_> = own
                .flat_map(|address| address.poly.varying_part().by_invariant_factor().into_keys())
                .collect();
            // With a stride for every dimension, as in `a[i*rs + j*cs]`, the last is usually one.
            if factors.len() > 1 && factors.iter().all(|factor| matches!(factor[..], [Var::Param(_)])) {
                let last = InvariantId::among(factors.into_iter().flatten().collect()).last();
                if let Some(id) = last.filter(|id| {
                    matches!(evaluator.invariants.node(*id), Invariant::Input(_) | Invariant::Load { .. })
                }) {
                    return Err(Failure::new(
                        Opaque { wish: Some((id, Binding::Equal(1))) },
                        Obstacle::Shape.into(),
                    ));
                }
            }
        }
        Ok(memory)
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
    let groups = address.poly.varying_part().by_invariant_factor();
    if !will_be_affine(&address.poly) {
        return Err(Opaque::default());
    }
    // A stride in bytes is assumed to be a whole number of elements.
    let bytes = ty.map_or(1, Ty::bytes);
    let in_bytes = address.poly.filter(|vars| vars.iter().any(|var| matches!(var, Var::Param(_))));
    match divisibility_wish(&in_bytes, bytes).wish {
        Some((id, _))
            if evaluator.field_offset(id) == Some(FIRST_STRIDE_OF_DESCRIPTOR)
                && groups.contains_key(&vec![Var::Param(id.0)]) =>
        {
            Err(Opaque { wish: Some((id, Binding::Equal(bytes))) })
        }
        Some(wish) if groups.keys().flatten().any(|var| *var == Var::Param(wish.0 .0)) => {
            Err(Opaque { wish: Some(wish) })
        }
        _ => Ok(address),
    }
}

/// An array whose accesses still have one subscript in bytes, after the row if it has one.
pub struct FlatArray {
    pub id: ArrayId,
    pub base: Base,
    pub hints: BTreeSet<Poly>,
}

impl FlatArray {
    pub fn holds(&self, base: &Base) -> bool {
        same_array(&self.base, base)
    }

    /// Adds the hints that new loops of a statement give.
    pub fn learn_strides(&mut self, statement: &Statement, depths: Range<usize>) {
        let own = statement.body.touches().filter(|touch| touch.place.array == self.id);
        for offset in own.filter_map(|touch| touch.place.subscripts.last()) {
            let slopes = depths.clone().filter_map(|depth| offset.slope(&Var::Iter(depth)));
            self.hints.extend(slopes.filter(|slope| !slope.is_zero()));
        }
    }
}

pub fn new_array(evaluator: &Evaluator, base: &Base, element: Ty) -> Result<Array, Rejection> {
    let name = |id| evaluator.invariants.name(id).to_owned();
    let (name, storage) = match *base {
        // Its size is filled in once the domains are known.
        Base::Scratch(allocation) => (allocation.name(), Storage::Local(Poly::default())),
        Base::Row(field, _) => (name(field.table), Storage::Rows(field)),
        Base::Pointer(base) => match evaluator.invariants.node(base) {
            Invariant::Input(index) => {
                let object = evaluator.inputs[*index];
                let shared = Storage::Memory { base, identified: object.is_identified_object() };
                (
                    name(base),
                    local_bytes(evaluator, object)?.map_or(shared, |bytes| Storage::Local(bytes.into())),
                )
            }
            _ if leads_to_local(evaluator, base) => return Err(Obstacle::Lifetime.into()),
            _ => (name(base), Storage::Memory { base, identified: false }),
        },
    };
    Ok(Array { name, kind: MemoryKind::Array, element, strides: Vec::new(), storage })
}

/// What all offsets have in common and no loop bound is concerned with, such as the lower bounds of
/// a Fortran array. Moved into the base, it costs isl no parameters.
fn shared_origin(offsets: &[Poly], evaluator: &Evaluator) -> Poly {
    let Some(first) = offsets.first() else { return Poly::default() };
    let is_factor = |var: &Var| offsets.iter().any(|offset| offset.varying_part().contains(var));
    let is_unrelated = |var: &Var| {
        matches!(var, Var::Param(index) if !evaluator.extents.contains(&InvariantId(*index)))
            && !is_factor(var)
    };
    first.filter(|vars| {
        let part = |offset: &Poly| offset.filter(|other| other == vars);
        vars.iter().any(is_unrelated) && offsets.iter().all(|offset| part(offset) == part(first))
    })
}

/// Gives the array its dimensions, and its accesses their subscripts.
pub fn give_shape(evaluator: &mut Evaluator, scop: &mut Scop, flat: &FlatArray) -> Result<(), Rejection> {
    let touches: Vec<_> = scop
        .touches(flat.id)
        .map(|(id, touch)| (id, touch.op, touch.ty, touch.place.subscripts.clone()))
        .collect();
    let last = |subscripts: &[Poly]| subscripts.last().cloned().unwrap_or_default();
    let mut origin = Poly::default();
    if let (Storage::Memory { base, .. }, Extent::Nest) =
        (&mut scop.arrays[flat.id.0].storage, evaluator.region.extent)
    {
        origin = shared_origin(&touches.iter().map(|touch| last(&touch.3)).collect::<Vec<_>>(), evaluator);
        if !origin.is_zero() {
            let offset = evaluator.formula_for(&origin);
            *base = evaluator.apply(Operation::Offset, vec![*base, offset], Ty::Pointer);
        }
    }
    let bytes = |subscripts: &[Poly]| last(subscripts) - &origin;
    let unit = touches
        .iter()
        .fold(0, |unit, (_, _, ty, subscripts)| gcd(gcd(unit, ty.bytes()), bytes(subscripts).content()));
    let Some(first) = touches.first() else { return Ok(()) };
    let element =
        touches.iter().map(|touch| touch.2).find(|ty| ty.bytes() == unit).unwrap_or(Ty::Int(unit as u32 * 8));
    let has_rows = first.3.len() > 1;
    let offsets: Vec<_> = touches
        .iter()
        .map(|(id, _, _, subscripts)| (&scop[*id].domain, bytes(subscripts).floor_div(unit)))
        .collect();
    let hints = flat.hints.iter().filter_map(|hint| hint.exact_div(unit)).collect();
    let shape = shape::recover(evaluator, &offsets, &hints)?;
    for ((id, op, ..), subscripts) in touches.iter().zip(shape.subscripts) {
        let place = &mut scop.statements[id.0].body.ops[op.0].access_mut().expect("an access").place;
        place.subscripts.pop();
        place.subscripts.extend(subscripts);
    }
    let array = &mut scop.arrays[flat.id.0];
    array.element = element;
    array.strides = has_rows
        .then(Poly::default)
        .into_iter()
        .chain(shape.strides.iter().map(|stride| stride * unit))
        .collect();
    Ok(())
}
