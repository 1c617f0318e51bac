//! Evaluates the IR's integers and pointers as polynomials in iterators and parameters.

use super::linear::{Base, Binding, Evaluated, Linear, Opaque, ensure, or_opaque};
use super::phases::Phase;
use super::rotations::Rotations;
use crate::algebra::{Poly, Var};
use crate::detect::{BlockId, Effect, Graph, Region, effect_of};
use crate::llvm::{Module, Opcode, Value};
use crate::model::{Invariant, InvariantId, Invariants, TableField, Ty};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

/// How many values one lifting evaluates, and how deep it recurses, before all else is opaque.
const FUEL: usize = 50_000;
const MAX_RECURSION: usize = 100;
/// How deeply minima, maxima and quotients may nest.
const MAX_TERM_SIZE: usize = 24;

pub struct Evaluator<'a> {
    pub graph: &'a Graph,
    pub region: &'a Region,
    inside: HashSet<BlockId>,
    /// Each instruction that writes memory, and the object that it writes to.
    pub writers: Vec<(Value, Value)>,
    pub invariants: Invariants,
    pub inputs: Vec<Value>,
    pub bindings: BTreeMap<InvariantId, Binding>,
    /// Each load that an invariant stands for, with its row if it is a row's length.
    pub sites: Vec<(InvariantId, Value, Poly)>,
    /// The loads of row pointers, each with its row.
    pub row_loads: Vec<(TableField, Value, Poly)>,
    pub known_invariants: HashMap<Value, Option<InvariantId>>,
    pub known: HashMap<Value, Evaluated<Linear>>,
    /// The keys of `known`, oldest first.
    pub journal: Vec<Value>,
    /// Conditions that are taken as settled while the step of a counter is worked out.
    pub settled: Vec<(Value, bool)>,
    /// The flags whose conditions are being worked out.
    pub open_flags: Vec<Value>,
    /// The counters whose closed form holds only if their step's needs hold in every iteration.
    pub carried: Vec<Value>,
    /// The parameters that say how often or in what steps a loop runs.
    pub extents: BTreeSet<InvariantId>,
    /// For each pair of pointers that have been subtracted, the one taken for the end.
    pub ends: HashMap<(InvariantId, InvariantId), InvariantId>,
    pub phase: Phase,
    pub rotations: Rotations,
    /// The instructions that write swapped cells or fill in descriptors, and what stands in for each:
    /// stores to an `Invariant::Cell` of a value for every phase.
    pub replaced: HashMap<Value, Vec<(InvariantId, Vec<InvariantId>)>>,
    /// The parameters in the bounds and strides of the first phase.
    pub first_sizes: BTreeSet<InvariantId>,
    /// Whether something depends on the outermost counter being odd.
    pub sees_parity: bool,
    fuel: usize,
    recursion: usize,
}

impl<'a> Evaluator<'a> {
    pub fn new(graph: &'a Graph, region: &'a Region) -> Self {
        let writer = |instruction: Value| match effect_of(instruction) {
            Ok(Effect::Store) => Some((instruction, instruction.operand(1).underlying_object())),
            Ok(Effect::Fill | Effect::Copy) => {
                Some((instruction, instruction.operand(0).underlying_object()))
            }
            _ => None,
        };
        Self {
            graph,
            region,
            inside: region.blocks.iter().copied().collect(),
            writers: region.instructions(graph).filter_map(writer).collect(),
            invariants: Invariants::default(),
            inputs: Vec::new(),
            bindings: BTreeMap::new(),
            sites: Vec::new(),
            row_loads: Vec::new(),
            known_invariants: HashMap::new(),
            known: HashMap::new(),
            journal: Vec::new(),
            settled: Vec::new(),
            open_flags: Vec::new(),
            carried: Vec::new(),
            extents: BTreeSet::new(),
            ends: HashMap::new(),
            phase: Phase::ONLY,
            rotations: Rotations::default(),
            replaced: HashMap::new(),
            first_sizes: BTreeSet::new(),
            sees_parity: false,
            fuel: FUEL,
            recursion: 0,
        }
    }

    /// Forgets every polynomial, as a new binding requires, and finds the tables of row pointers.
    pub fn restart(&mut self) {
        self.known.clear();
        self.row_loads.clear();
        self.carried.clear();
        self.fuel = FUEL;
        self.sites.retain(|(id, ..)| matches!(self.invariants.node(*id), Invariant::Load { .. }));
        for load in self.region.instructions(self.graph) {
            if load.opcode() == Some(Opcode::LLVMLoad) && load.ty() == Some(Ty::Pointer) {
                let _ = self.own_value(load);
            }
        }
        self.known.clear();
        self.journal.clear();
    }

    pub fn module(&self) -> Module {
        self.graph.function.module()
    }

    pub fn is_inside(&self, block: BlockId) -> bool {
        self.inside.contains(&block)
    }

    /// Whether the instruction fills or copies a block of memory, and is no part of a swap.
    pub fn becomes_a_loop(&self, instruction: Value) -> bool {
        effect_of(instruction).is_ok_and(Effect::is_loop) && !self.replaced.contains_key(&instruction)
    }

    pub fn is_row_length(&self, id: InvariantId) -> bool {
        let closure = self.invariants.closure([id]);
        closure.iter().any(|id| matches!(self.invariants.node(*id), Invariant::RowLength { .. }))
    }

    /// The block of an instruction of the region.
    pub fn home(&self, value: Value) -> Option<BlockId> {
        self.graph.block_of(value).filter(|block| self.is_inside(*block))
    }

    /// A PHI at an entry that is no loop header has its value before the region starts.
    pub fn is_from_outside(&self, value: Value) -> bool {
        let entry = self.region.entry();
        self.home(value).is_none_or(|block| block == entry && value.is_phi() && !self.graph.is_header(entry))
    }

    /// How many of the region's loops are around `block`.
    pub fn depth(&self, block: BlockId) -> usize {
        self.graph.depth(self.graph.level(block)) - self.graph.depth(self.region.level)
    }

    pub fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.fuel = self.fuel.checked_sub(1).filter(|_| self.recursion < MAX_RECURSION)?;
        self.recursion += 1;
        let result = work(self);
        self.recursion -= 1;
        Some(result)
    }

    /// The value as `user` sees it: after a loop, that of the loop's last iteration.
    pub fn value(&mut self, value: Value, user: Option<BlockId>) -> Evaluated<Linear> {
        let mut linear = self.own_value(value)?;
        let Some(home) = self.home(value) else { return Ok(linear) };
        let graph = self.graph;
        let is_left = |header: &BlockId| !user.is_some_and(|user| graph.contains(Some(*header), user));
        for header in graph.loops_around(home).take(self.depth(home)).take_while(is_left) {
            let iterator = Var::Iter(self.depth(header) - 1);
            let in_row = matches!(&linear.base, Some(Base::Row(_, row)) if row.contains(&iterator));
            if in_row
                || linear.poly.contains(&iterator)
                || linear.needs.iter().any(|need| need.value.contains(&iterator))
            {
                let last = self.last_iteration(header)?;
                linear = linear
                    .map(&|poly| poly.replace(&iterator, &last.poly))
                    .and_needs(&last.needs)
                    .bounded()?;
            }
        }
        Ok(linear)
    }

    pub fn own_value(&mut self, value: Value) -> Evaluated<Linear> {
        if let Some(known) = self.known.get(&value) {
            return known.clone();
        }
        let result = or_opaque(self.deeper(|this| this.evaluate(value))).and_then(|result| result);
        self.known.insert(value, result.clone());
        self.journal.push(value);
        result
    }

    fn evaluate(&mut self, value: Value) -> Evaluated<Linear> {
        let ty = or_opaque(value.ty().filter(|ty| matches!(ty, Ty::Int(..=64) | Ty::Pointer)))?;
        if let Some(constant) = value.as_integer() {
            return Ok(Linear::constant(constant));
        }
        let failure = match self.decompose(value, ty) {
            Err(failure @ Opaque { wish: Some((id, _)) }) if self.is_distance(id) => return Err(failure),
            Ok(linear) if linear.poly.variables().len() <= MAX_TERM_SIZE => return Ok(linear),
            Ok(_) => Opaque::default(),
            Err(failure) => failure,
        };
        let id = self.invariant(value).ok_or(failure)?;
        Ok(self.of_invariant(id))
    }

    pub fn of_invariant(&mut self, id: InvariantId) -> Linear {
        match (self.invariants.ty(id), self.invariants.node(id)) {
            (Ty::Pointer, _) => Linear::pointer(Base::Pointer(id)),
            (Ty::Int(bits @ ..=64), Invariant::Constant(value)) => {
                Linear::constant((*value as i128) << (128 - bits) >> (128 - bits))
            }
            _ => self.parameter(id),
        }
    }

    /// Looks into the instruction, even before the region, so that `n` and `n - 1` stay related.
    fn decompose(&mut self, value: Value, ty: Ty) -> Evaluated<Linear> {
        let here = self.home(value).filter(|_| !self.is_from_outside(value));
        // An earlier loop may be versioned too, and hands on only the values that are used after it.
        let level = self.graph.block_of(value).and_then(|block| self.graph.level(block));
        ensure(here.is_some() || self.graph.contains(level, self.region.entry()))?;
        match or_opaque(value.opcode())? {
            _ if here.is_some()
                && ty == Ty::Pointer
                && matches!(effect_of(value), Ok(Effect::Allocate { .. })) =>
            {
                Ok(Linear::pointer(Base::Scratch(value)))
            }
            // Rust hands a fresh allocation on as an integer.
            Opcode::LLVMIntToPtr
                if value.operand(0).is_phi() && value.operand(0).block() == value.block() =>
            {
                let here = or_opaque(here.filter(|block| !self.graph.is_header(*block)))?;
                let pointer = self.join(value, here)?;
                or_opaque(
                    (matches!(pointer.base, Some(Base::Scratch(_))) && bits(value.operand(0))? == 64)
                        .then_some(pointer),
                )
            }
            Opcode::LLVMGetElementPtr => self.address(value, here),
            _ if ty == Ty::BOOL => Err(Opaque::default()),
            Opcode::LLVMExtractValue => or_opaque(self.checked_operation(value, here))?,
            Opcode::LLVMPHI if self.rotates(value) => Err(Opaque::default()),
            Opcode::LLVMPHI => self.phi(value, or_opaque(here)?),
            Opcode::LLVMLoad if self.invariant(value).is_none() => self.table_entry(value, or_opaque(here)?),
            _ => {
                let (operation, operands) = or_opaque(value.operation())?;
                self.arithmetic(value, &operation, &operands, here)
            }
        }
    }

    fn address(&mut self, value: Value, here: Option<BlockId>) -> Evaluated<Linear> {
        // Outside the region, a pointer at a variable offset is taken for an array of its own.
        let (constant, scaled) =
            or_opaque(value.byte_offsets(self.module()).filter(|(_, s)| here.is_some() || s.is_empty()))?;
        let mut sum = self.value(value.operand(0), here)?.plus(&Linear::constant(constant))?;
        for (index, scale) in scaled {
            let bits = bits(index)?;
            let index = self.value(index, here)?;
            sum = sum.plus(&if bits < 64 { index.exactly_signed(bits) } else { index }.scaled(scale)?)?;
        }
        Ok(sum)
    }

    /// `a - b`, for two integers or two pointers. `site` is the instruction that asks.
    pub fn difference(&mut self, a: Linear, b: Linear, site: Value) -> Evaluated<Linear> {
        let between_bases = match (&a.base, &b.base) {
            _ if a.base == b.base => Linear::constant(0),
            (Some(Base::Pointer(to)), Some(Base::Pointer(from))) => {
                // A pointer that moves is on its way to the end.
                self.distance(*from, *to, !a.poly.varies())
            }
            (Some(Base::Row(end, row)), Some(Base::Row(start, same_row)))
                if row == same_row && (TableField { offset: end.offset, ..*start }) == *end =>
            {
                let (end, start, sign) = if end > start { (end, start, 1) } else { (start, end, -1) };
                self.row_length(*end, Some(start.offset), row.clone(), site)?.scaled(sign)?
            }
            _ => return Err(Opaque::default()),
        };
        let (signed, unsigned) = (a.signed && b.signed, a.unsigned && b.unsigned);
        Ok(Linear { base: None, signed, unsigned, ..a.plus(&b.scaled(-1)?)?.plus(&between_bases)? })
    }
}

pub fn bits(value: Value) -> Evaluated<u32> {
    match value.ty() {
        Some(Ty::Int(bits @ ..=64)) => Ok(bits),
        Some(Ty::Pointer) => Ok(64),
        _ => Err(Opaque::default()),
    }
}
