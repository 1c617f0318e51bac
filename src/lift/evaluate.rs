//! Evaluates the IR's integers and pointers as polynomials in iterators and parameters.

use super::linear::{or_opaque, Base, Binding, Evaluated, Linear, Opaque};
use crate::algebra::{gcd, Cond, Poly, Var};
use crate::detect::{effect_of, BlockId, Effect, Graph, Region};
use crate::llvm::{Module, Opcode, Value};
use crate::model::{Binary, Cast, Invariant, InvariantId, Invariants, Operation, TableField, Ty};
use std::collections::{BTreeMap, HashMap, HashSet};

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
    /// The loads of row pointers.
    pub row_loads: Vec<(TableField, Value)>,
    pub known_invariants: HashMap<Value, Option<InvariantId>>,
    pub known: HashMap<Value, Evaluated<Linear>>,
    /// The keys of `known`, oldest first.
    pub journal: Vec<Value>,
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
            fuel: FUEL,
            recursion: 0,
        }
    }

    /// Forgets every polynomial, as a new binding requires, and finds the tables of row pointers.
    pub fn restart(&mut self) {
        self.known.clear();
        self.row_loads.clear();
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

    /// The block of an instruction of the region.
    pub fn home(&self, value: Value) -> Option<BlockId> {
        self.graph.id(value.block()?).filter(|block| self.is_inside(*block))
    }

    /// A PHI at an entry that is no loop header has its value before the region starts.
    pub fn is_from_outside(&self, value: Value) -> bool {
        let entry = self.region.entry();
        self.home(value)
            .is_none_or(|block| block == entry && value.is_phi() && self.graph.level(entry) != Some(entry))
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

    fn own_value(&mut self, value: Value) -> Evaluated<Linear> {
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
            Ok(linear) if linear.poly.variables().len() <= MAX_TERM_SIZE => return Ok(linear),
            Ok(_) => Opaque::default(),
            Err(failure) => failure,
        };
        let id = self.invariant(value).ok_or(failure)?;
        Ok(match (ty, self.invariants.node(id)) {
            (Ty::Pointer, _) => Linear::pointer(Base::Pointer(id)),
            (_, Invariant::Constant(0)) => Linear::constant(0),
            _ => self.parameter(id),
        })
    }

    /// Looks into the instruction, even before the region, so that `n` and `n - 1` stay related.
    fn decompose(&mut self, value: Value, ty: Ty) -> Evaluated<Linear> {
        let here = self.home(value).filter(|_| !self.is_from_outside(value));
        // An earlier loop may be versioned too, and hands on only the values that are used after it.
        let level =
            value.block().and_then(|block| self.graph.id(block)).and_then(|block| self.graph.level(block));
        or_opaque((here.is_some() || self.graph.contains(level, self.region.entry())).then_some(()))?;
        match or_opaque(value.opcode())? {
            Opcode::LLVMGetElementPtr => self.address(value, here),
            Opcode::LLVMPHI => self.phi(value, or_opaque(here)?),
            Opcode::LLVMLoad if self.invariant(value).is_none() => self.table_entry(value, or_opaque(here)?),
            _ if ty == Ty::BOOL => Err(Opaque::default()),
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

    /// A row pointer, or a length stored beside one.
    fn table_entry(&mut self, load: Value, here: BlockId) -> Evaluated<Linear> {
        let address = self.value(load.operand(0), Some(here))?;
        let Some(Base::Pointer(table)) = address.base else { return Err(Opaque::default()) };
        let entry_bytes = address.poly.without_constant().content();
        let is_row = entry_bytes >= 8
            && address.poly.is_affine()
            && address.poly.varies()
            && !self.is_overwritten(load);
        or_opaque((is_row && !address.poly.mentions(&|var| matches!(var, Var::Dim(_)))).then_some(()))?;
        let field =
            TableField { table, entry_bytes, offset: address.poly.constant_part().rem_euclid(entry_bytes) };
        let row = address.poly.floor_div(entry_bytes);
        if load.ty() == Some(Ty::Pointer) {
            self.row_loads.push((field, load));
            return Ok(Linear::pointer(Base::Row(field, row)).and_needs(&address.needs));
        }
        or_opaque(
            self.row_loads.iter().find(|(other, _)| (other.table, other.entry_bytes) == (table, entry_bytes)),
        )?;
        Ok(self.row_length(field, None, row, load)?.and_needs(&address.needs))
    }

    fn row_length(
        &mut self,
        field: TableField,
        minus: Option<i128>,
        row: Poly,
        site: Value,
    ) -> Evaluated<Linear> {
        let id =
            self.invariants.intern(Invariant::RowLength { field, minus }, or_opaque(site.ty())?, String::new);
        self.sites.push((id, site, row));
        Ok(self.parameter(id))
    }

    /// `a - b`, for two integers or two pointers. `site` is the instruction that asks.
    pub fn difference(&mut self, a: Linear, b: Linear, site: Value) -> Evaluated<Linear> {
        let between_bases = match (&a.base, &b.base) {
            _ if a.base == b.base => Linear::constant(0),
            (Some(Base::Pointer(to)), Some(Base::Pointer(from))) => self.distance(*from, *to),
            (Some(Base::Row(end, row)), Some(Base::Row(start, same_row)))
                if row == same_row
                    && (TableField { offset: end.offset, ..*start }) == *end
                    && site.ty() == Some(Ty::INDEX) =>
            {
                self.row_length(*end, Some(start.offset), row.clone(), site)?
            }
            _ => return Err(Opaque::default()),
        };
        let (signed, unsigned) = (a.signed && b.signed, a.unsigned && b.unsigned);
        Ok(Linear { base: None, signed, unsigned, ..a.plus(&b.scaled(-1)?)?.plus(&between_bases)? })
    }

    fn arithmetic(
        &mut self,
        value: Value,
        operation: &Operation,
        operands: &[Value],
        here: Option<BlockId>,
    ) -> Evaluated<Linear> {
        use Binary::*;
        let width = bits(value)?;
        if let (Operation::Select, &[test, then, otherwise]) = (operation, operands) {
            let (then, otherwise) = (self.value(then, here)?, self.value(otherwise, here)?);
            let (cond, needs) = self.condition(test, here, false)?;
            return Ok(self.choice(cond, then, otherwise, width)?.and_needs(&needs));
        }
        let is_address = |operand: &Value| operand.opcode() == Some(Opcode::LLVMPtrToInt) && width == 64;
        if *operation == Operation::Binary(Sub) && operands.iter().all(is_address) {
            let (a, b) =
                (self.value(operands[0].operand(0), here)?, self.value(operands[1].operand(0), here)?);
            let exact = a.poly.is_zero() && b.poly.is_zero();
            return Ok(Linear { signed: exact, unsigned: false, ..self.difference(a, b, value)? });
        }
        let a = self.value(operands[0], here)?;
        let b = operands.get(1).map(|operand| self.value(*operand, here)).transpose()?.unwrap_or_default();
        or_opaque((a.base.is_none() && b.base.is_none()).then_some(()))?;
        let constant = b.poly.as_constant().filter(|_| b.needs.is_empty());
        let shift = or_opaque(
            constant.filter(|shift| (0..i128::from(width.min(56))).contains(shift)).map(|shift| 1 << shift),
        );
        let divisor = or_opaque(constant.filter(|divisor| *divisor > 0));
        let flagged = |result: Evaluated<Linear>| {
            result.map(|r| Linear {
                signed: r.signed && value.has_no_signed_wrap(),
                unsigned: r.unsigned && value.has_no_unsigned_wrap(),
                ..r
            })
        };
        let inexact = |result: Linear| Linear { signed: false, unsigned: false, ..result };
        let non_negative = |result: Linear| Linear { signed: true, unsigned: true, ..result };
        match operation {
            Operation::Binary(Add) => flagged(a.plus(&b)),
            Operation::Binary(Sub) => flagged(self.difference(a, b, value)),
            Operation::Binary(Mul) => flagged(a.times(&b)),
            Operation::Binary(Shl) => flagged(a.scaled(shift?)),
            Operation::Binary(Or) if value.is_disjoint_or() => a.plus(&b),
            Operation::Binary(Xor) if constant == Some(-1) => {
                Ok(Linear { unsigned: false, ..a.scaled(-1)?.plus(&b)? })
            }
            Operation::Freeze if here.is_some() && a.poly.varies() => Ok(inexact(a)),
            Operation::Cast(Cast::Trunc) if width >= 32 || a.poly.varies() => Ok(inexact(a)),
            Operation::Cast(Cast::SExt) => {
                let a = a.exactly_signed(bits(operands[0])?);
                Ok(Linear { unsigned: a.unsigned && a.signed, ..a })
            }
            Operation::Cast(Cast::ZExt)
                if value.is_non_negative_extension() && a.signed && (here.is_some() || a.poly.varies()) =>
            {
                Ok(non_negative(a))
            }
            Operation::Cast(Cast::ZExt) if bits(operands[0])? >= 32 || a.poly.varies() => {
                Ok(non_negative(a.exactly_unsigned(bits(operands[0])?)))
            }
            Operation::Binary(And) if constant == Some(u32::MAX.into()) => {
                Ok(non_negative(inexact(a).exactly_unsigned(32)))
            }
            Operation::Binary(AShr) => self.quotient(a.exactly_signed(width), shift?),
            Operation::Binary(LShr) => self.quotient(a.exactly_unsigned(width), shift?),
            Operation::Binary(UDiv) => self.quotient(a.exactly_unsigned(width), divisor?),
            Operation::Binary(SDiv) if a.poly.content() % divisor.clone()? == 0 => {
                self.quotient(a.exactly_signed(width), divisor?)
            }
            // What remains makes terms, which are of no use without an iterator in them.
            _ if !a.poly.varies() && !b.poly.varies() => Err(Opaque::default()),
            Operation::Binary(And) => {
                let mask = or_opaque(constant)?;
                let is_power_of_two = |number: i128| number > 0 && number.count_ones() == 1;
                or_opaque((is_power_of_two(mask + 1) || is_power_of_two(-mask)).then_some(()))?;
                let modulus = if mask < 0 { -mask } else { mask + 1 };
                let rounded = a.poly.floor_div(modulus) * modulus;
                self.term(if mask < 0 {
                    a.clone().with_poly(rounded)
                } else {
                    non_negative(a.clone().with_poly(a.poly - rounded))
                })
            }
            Operation::Binary(SDiv) => {
                let (a, divisor) = (a.exactly_signed(width), divisor?);
                let poly = toward_zero(&a.poly, divisor, a.unsigned);
                self.term(a.with_poly(poly))
            }
            Operation::Binary(kind @ (SRem | URem)) => {
                let (a, b) = match kind {
                    SRem => (a.exactly_signed(width), b.exactly_signed(width)),
                    _ => (a.exactly_unsigned(width), b.exactly_unsigned(width)),
                };
                self.remainder(a, b, *kind == URem)
            }
            Operation::Intrinsic("abs") => {
                let a = a.exactly_signed(width);
                let poly = a.poly.clone().greatest(-a.poly.clone());
                self.term(Linear { signed: false, unsigned: true, ..a.with_poly(poly) })
            }
            Operation::Intrinsic(name @ ("smin" | "smax" | "umin" | "umax" | "usub.sat")) => {
                let signed = name.starts_with('s');
                let [a, b] =
                    [a, b].map(|x| if signed { x.exactly_signed(width) } else { x.exactly_unsigned(width) });
                let poly = match &name[1..] {
                    "min" => a.poly.clone().least(b.poly.clone()),
                    "max" => a.poly.clone().greatest(b.poly.clone()),
                    _ => (&a.poly - &b.poly).greatest(0.into()),
                };
                self.term(a.plus(&b)?.with_poly(poly))
            }
            _ => Err(Opaque::default()),
        }
    }

    /// A value with a new term in it, which must be something isl can hold.
    fn term(&mut self, linear: Linear) -> Evaluated<Linear> {
        let poly = self.name_invariant_parts(&linear.poly);
        match poly.is_affine() {
            true => Linear { poly, ..linear }.bounded(),
            false => Err(unit_stride_wish(&Cond::AtLeastZero(poly))),
        }
    }

    pub fn choice(&mut self, cond: Cond, then: Linear, otherwise: Linear, width: u32) -> Evaluated<Linear> {
        let varies = cond.mentions(&Var::varies) || then.poly.varies() || otherwise.poly.varies();
        or_opaque((then.base == otherwise.base && (varies || cond.as_constant().is_some())).then_some(()))?;
        let [then, otherwise] = [then, otherwise].map(|x| {
            if x.base.is_none() && x.poly.as_constant().is_some() {
                x.exactly_signed(width)
            } else {
                x
            }
        });
        let poly = Poly::select(cond, then.poly.clone(), otherwise.poly.clone());
        self.term(then.plus(&otherwise)?.with_poly(poly))
    }

    /// Rounds down.
    fn quotient(&mut self, dividend: Linear, divisor: i128) -> Evaluated<Linear> {
        let poly = dividend.poly.floor_div(divisor);
        if dividend.poly.without_constant().content() % divisor == 0 {
            let strides = dividend.strides.iter().filter_map(|stride| stride.exact_div(divisor)).collect();
            return Ok(Linear { poly, strides, ..dividend });
        }
        let exact = self.name_invariant_parts(&dividend.poly).is_affine();
        let is_length = |id| matches!(self.invariants.node(id), Invariant::RowLength { .. });
        match dividend.poly.varies() {
            true if exact => self.term(dividend.with_poly(poly)),
            false if !InvariantId::among(dividend.poly.variables()).any(is_length) => Err(Opaque::default()),
            _ => Err(divisibility_wish(&dividend.poly, divisor)),
        }
    }

    /// By a variable modulus it is a wrap-around: the dividend is assumed within one period of the range.
    fn remainder(&mut self, a: Linear, modulus: Linear, unsigned: bool) -> Evaluated<Linear> {
        let (x, m) = (a.poly.clone(), modulus.poly.clone());
        if let Some(divisor) = m.as_constant() {
            or_opaque((divisor > 0).then_some(()))?;
            let poly = &x - toward_zero(&x, divisor, unsigned || a.unsigned) * divisor;
            return self.term(a.and_needs(&modulus.needs).with_poly(poly));
        }
        or_opaque((!m.varies()).then_some(()))?;
        // `(i - 1 + n) % n` is centred one period higher than `(i + 1) % n`.
        let shift = m.terms().last().is_some_and(|(vars, c)| x.terms().any(|term| term == (vars, c)));
        let y = if shift { &x - &m } else { x.clone() };
        let above = Poly::select(Cond::lt(&y, &m), y.clone(), &y - &m);
        let poly = if shift { Poly::select(Cond::lt(&y, 0), x.clone(), above) } else { above };
        let mut result =
            Linear { signed: a.signed, unsigned: true, ..a.and_needs(&modulus.needs).with_poly(poly) };
        result.require(x, 0, i64::MAX);
        result.require(m * 2 - y - 1, 0, i64::MAX);
        self.term(result)
    }
}

pub fn bits(value: Value) -> Evaluated<u32> {
    match value.ty() {
        Some(Ty::Int(bits @ ..=64)) => Ok(bits),
        Some(Ty::Pointer) => Ok(64),
        _ => Err(Opaque::default()),
    }
}

fn toward_zero(dividend: &Poly, divisor: i128, non_negative: bool) -> Poly {
    let down = dividend.floor_div(divisor);
    if non_negative {
        return down;
    }
    Poly::select(Cond::le(0, dividend), down, dividend.ceil_div(divisor))
}

/// Asks for a parameter that is a multiple of what `poly` lacks to be divisible.
pub fn divisibility_wish(poly: &Poly, divisor: i128) -> Opaque {
    let lacking = poly.terms().find(|(vars, c)| !vars.is_empty() && c % divisor != 0);
    let wish = lacking.and_then(|(vars, coefficient)| {
        let id = InvariantId::among(vars.iter().cloned().collect()).next()?;
        Some((id, Binding::MultipleOf(divisor / gcd(divisor, coefficient))))
    });
    Opaque { wish }
}

/// Asks for a step of one, where a parameter multiplies an iterator in a condition.
pub fn unit_stride_wish(cond: &Cond) -> Opaque {
    let wish = std::cell::Cell::new(None);
    let look = |poly: &Poly| {
        for (vars, _) in poly.terms() {
            if let [Var::Iter(_), Var::Param(index)] = vars[..] {
                wish.set(Some((InvariantId(index), Binding::Equal(1))));
            }
        }
        false
    };
    cond.any_poly(&look);
    for var in cond.variables() {
        if let Var::Term(term) = var {
            term.rebuild(&mut |poly| {
                look(poly);
                poly.clone()
            });
        }
    }
    Opaque { wish: wish.get() }
}
