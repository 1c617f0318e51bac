//! Invariants, polynomials and conditions as IR.

use crate::algebra::{Cond, Poly, Term, Var};
use crate::llvm::{Builder, Value};
use crate::loops::LANE;
use crate::model::{Binary, Cast, FastMath, Invariant, InvariantId, Invariants, Operation, Predicate, Ty};
use std::collections::{BTreeMap, HashMap};

pub struct Values<'a> {
    pub builder: &'a Builder,
    pub invariants: &'a Invariants,
    /// Computed before the loops, so they are available everywhere after.
    pub known: BTreeMap<InvariantId, Value>,
    /// The loop variables in scope, outermost first.
    pub variables: Vec<(Var, Value)>,
    /// Polynomials that are available at the current position.
    recent: HashMap<Poly, Value>,
    /// While set, arithmetic is checked, and this says whether any of it overflowed.
    overflow: Option<Value>,
    pub lanes: usize,
    pub vector_bytes: usize,
}

impl<'a> Values<'a> {
    pub fn new(builder: &'a Builder, invariants: &'a Invariants) -> Self {
        Self {
            builder,
            invariants,
            known: BTreeMap::new(),
            variables: Vec::new(),
            recent: HashMap::new(),
            overflow: None,
            lanes: 1,
            vector_bytes: 0,
        }
    }

    /// The original may never have branched on a value that is poison, so integers are frozen.
    pub fn define(&mut self, id: InvariantId, value: Value) -> Value {
        let needs_freeze = matches!(value.ty(), Some(Ty::Int(_))) && value.as_integer().is_none();
        let value = if needs_freeze { self.builder.freeze(value) } else { value };
        self.known.insert(id, value);
        value
    }

    pub fn bind(&mut self, var: &Var, value: Value) {
        self.forget();
        self.variables.push((var.clone(), value));
    }

    pub fn unbind(&mut self) {
        self.forget();
        self.variables.pop();
    }

    /// To be called on entering a block that what was just computed may not dominate.
    pub fn forget(&mut self) {
        self.recent.clear();
    }

    /// The result of `work`, and whether its arithmetic stayed within 64 bits.
    pub fn checked<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Value) {
        let builder = self.builder;
        self.forget();
        self.overflow = Some(builder.zero(Ty::BOOL));
        let result = work(self);
        let overflowed = self.overflow.take().expect("set above");
        (result, builder.binary(Binary::Xor, overflowed, builder.integer(1, Ty::BOOL)))
    }

    pub fn invariant(&mut self, id: InvariantId) -> Value {
        if let Some(value) = self.known.get(&id) {
            return *value;
        }
        let (builder, ty) = (self.builder, self.invariants.ty(id));
        let value = match self.invariants.node(id) {
            Invariant::Constant(bits) => builder.constant(*bits, ty),
            Invariant::Formula(poly) => self.poly(poly),
            Invariant::Cell { base, offset } => {
                builder.offset(self.invariant(*base), builder.integer(*offset, Ty::INDEX))
            }
            Invariant::Apply(operation, operands) => {
                let mut operands: Vec<_> = operands.iter().map(|operand| self.invariant(*operand)).collect();
                if operation.is_integer_division() {
                    operands[1] = self.harmless_divisor(operation, operands[0], operands[1]);
                }
                builder.apply(operation, &operands, ty, FastMath::default())
            }
            node => panic!("{node:?} has not been given its value"),
        };
        self.define(id, value)
    }

    fn harmless_divisor(&self, operation: &Operation, dividend: Value, divisor: Value) -> Value {
        let (builder, ty) = (self.builder, divisor.shape().0);
        let is = |value, constant| builder.compare(Predicate::EQ, value, builder.integer(constant, ty));
        let mut traps = is(divisor, 0);
        if let (Operation::Binary(Binary::SDiv | Binary::SRem), Ty::Int(bits)) = (operation, ty) {
            traps = builder.binary(
                Binary::Or,
                traps,
                builder.binary(Binary::And, is(dividend, 1 << (bits - 1)), is(divisor, -1)),
            );
        }
        builder.select(traps, builder.integer(1, ty), divisor)
    }

    /// A pointer or an integer as a signed 64-bit number.
    pub fn widen(&self, value: Value) -> Value {
        match value.shape().0 {
            Ty::Pointer => self.builder.freeze(self.builder.cast(Cast::PtrToInt, value, Ty::INDEX)),
            _ => self.builder.cast(Cast::SExt, value, Ty::INDEX),
        }
    }

    fn number(&mut self, value: i128) -> Value {
        if i64::try_from(value).is_err() && self.overflow.is_some() {
            self.overflow = Some(self.builder.integer(1, Ty::BOOL));
        }
        self.builder.integer(value, Ty::INDEX)
    }

    fn arithmetic(&mut self, binary: Binary, a: Value, b: Value) -> Value {
        let Some(earlier) = self.overflow else { return self.builder.binary(binary, a, b) };
        let (result, overflowed) = self.builder.checked(binary, a, b);
        self.overflow = Some(self.builder.binary(Binary::Or, earlier, overflowed));
        result
    }

    fn variable(&mut self, var: &Var) -> Value {
        let builder = self.builder;
        match var {
            _ if *var == LANE => builder.integers(0..self.lanes as i128, Ty::INDEX),
            Var::Param(index) => {
                let value = self.invariant(InvariantId(*index));
                self.widen(value)
            }
            Var::Term(term) => match &**term {
                Term::Min(a, b) | Term::Max(a, b) => {
                    let name = if let Term::Min(..) = **term { "smin" } else { "smax" };
                    builder.apply(
                        &Operation::Intrinsic(name),
                        &[self.poly(a), self.poly(b)],
                        Ty::INDEX,
                        FastMath::default(),
                    )
                }
                Term::Select(cond, a, b) => builder.select(self.cond(cond), self.poly(a), self.poly(b)),
                Term::Floor(a, b) => {
                    match (self.poly(a), b.as_constant().filter(|divisor| divisor.count_ones() == 1)) {
                        (dividend, Some(divisor)) => {
                            builder.binary(Binary::AShr, dividend, self.number(divisor.ilog2().into()))
                        }
                        (dividend, None) => {
                            // After an overflow the divisor may be anything.
                            let divisor = self.poly(&b.clone().greatest(1.into()));
                            let is_rounded_up = builder.binary(
                                Binary::AShr,
                                builder.binary(Binary::SRem, dividend, divisor),
                                self.number(63),
                            );
                            builder.binary(
                                Binary::Add,
                                builder.binary(Binary::SDiv, dividend, divisor),
                                is_rounded_up,
                            )
                        }
                    }
                }
            },
            _ => {
                self.variables
                    .iter()
                    .rfind(|(other, _)| other == var)
                    .unwrap_or_else(|| panic!("{var:?} is not in scope"))
                    .1
            }
        }
    }

    /// The terms in groups, from those that change least often to the constant. Summed in this
    /// order, each partial sum can move out of the loops that it does not depend on.
    pub fn by_depth(&self, poly: &Poly) -> Vec<Poly> {
        let mut groups = BTreeMap::<usize, Poly>::new();
        for (vars, coefficient) in poly.terms() {
            let uses = |var: &Var| vars.iter().any(|factor| factor.mentions(&|inner| inner == var));
            let depth = match self.variables.iter().rposition(|(var, _)| uses(var)) {
                _ if uses(&LANE) => usize::MAX,
                _ if vars.is_empty() => usize::MAX - 1,
                depth => depth.map_or(0, |depth| depth + 1),
            };
            let group = groups.entry(depth).or_default();
            *group = std::mem::take(group) + Poly::monomial(vars.clone(), coefficient);
        }
        groups.into_values().collect()
    }

    pub fn poly(&mut self, poly: &Poly) -> Value {
        if let Some(constant) = poly.as_constant() {
            return self.number(constant);
        }
        if let Some(value) = self.recent.get(poly) {
            return *value;
        }
        let groups = self.by_depth(poly);
        let (vars, coefficient) = groups[groups.len() - 1].terms().last().expect("not a constant");
        let last = if groups.len() > 1 {
            groups[groups.len() - 1].clone()
        } else {
            Poly::monomial(vars.clone(), coefficient)
        };
        let value = match &vars[..] {
            _ if last != *poly => {
                let (a, b) = (self.poly(&(poly - &last)), self.poly(&last));
                self.arithmetic(Binary::Add, a, b)
            }
            [var] if coefficient == 1 => self.variable(var),
            _ => {
                let position = vars.iter().rposition(Var::varies).unwrap_or(0);
                let others =
                    Poly::monomial([&vars[..position], &vars[position + 1..]].concat().into(), coefficient);
                let (a, b) = (self.poly(&Poly::var(vars[position].clone())), self.poly(&others));
                self.arithmetic(Binary::Mul, a, b)
            }
        };
        self.recent.insert(poly.clone(), value);
        value
    }

    /// The polynomial in a narrower type, in which a vector of neighbouring values is computed.
    pub fn index(&mut self, poly: &Poly, ty: Ty) -> Value {
        let builder = self.builder;
        let narrow = |value| builder.cast(if ty.bytes() > 8 { Cast::SExt } else { Cast::Trunc }, value, ty);
        let Some(slope) = poly.slope(&LANE).filter(|slope| !slope.is_zero() && ty.bytes() <= 8) else {
            return narrow(self.poly(poly));
        };
        let steps = builder.binary(
            Binary::Mul,
            builder.integers(0..self.lanes as i128, ty),
            narrow(self.poly(&slope)),
        );
        builder.binary(Binary::Add, narrow(self.poly(&poly.replace(&LANE, &Poly::default()))), steps)
    }

    /// The lanes in which `poly` is at least zero. They are compared in integers that fill one register.
    fn mask(&mut self, poly: &Poly) -> Value {
        let steps = Poly::var(LANE) * -poly.coefficient(&LANE);
        let (rest, reach) = (poly + &steps, steps.content() * self.lanes as i128);
        let fits =
            |bits: &u32| *bits as usize * self.lanes >= 8 * self.vector_bytes && reach < 1 << (bits - 1);
        let ty =
            [8, 16, 32].into_iter().find(fits).filter(|_| !rest.contains(&LANE)).map_or(Ty::INDEX, Ty::Int);
        let rest = if ty == Ty::INDEX { rest } else { rest.greatest((-reach).into()).least(reach.into()) };
        self.builder.compare(Predicate::SGE, self.index(&rest, ty), self.index(&steps, ty))
    }

    pub fn cond(&mut self, cond: &Cond) -> Value {
        let builder = self.builder;
        match cond {
            Cond::AtLeastZero(poly) if poly.coefficient(&LANE) != 0 => self.mask(poly),
            Cond::AtLeastZero(poly) => {
                // The constant may be at the very end of the range, where it cannot be negated or added.
                let (linear, constant) = (poly.without_constant(), poly.constant_part());
                let is_upper = linear.terms().all(|(_, coefficient)| coefficient < 0);
                let (predicate, sign) = if is_upper { (Predicate::SLE, -1) } else { (Predicate::SGE, 1) };
                let value = self.poly(&(linear * sign));
                match i64::try_from(-constant * sign) {
                    Ok(limit) => builder.compare(predicate, value, builder.integer(limit.into(), Ty::INDEX)),
                    Err(_) => builder.integer((constant > 0).into(), Ty::BOOL),
                }
            }
            Cond::All(parts) | Cond::Any(parts) => {
                let is_all = matches!(cond, Cond::All(_));
                let parts = if is_all { with_tightest_lanes(parts) } else { parts.clone() };
                let mut values: Vec<_> = parts.iter().map(|part| self.cond(part)).collect();
                values.sort_by_key(|value| value.shape().1);
                let combined = values
                    .into_iter()
                    .reduce(|a, b| builder.binary(if is_all { Binary::And } else { Binary::Or }, a, b));
                combined.unwrap_or_else(|| builder.integer(is_all.into(), Ty::BOOL))
            }
        }
    }
}

/// The same conjunction, with one bound on the lanes in place of each group of parallel ones.
fn with_tightest_lanes(parts: &[Cond]) -> Vec<Cond> {
    let (mut bounds, mut others) = (BTreeMap::<i128, Poly>::new(), Vec::new());
    for part in parts {
        match part {
            Cond::AtLeastZero(poly) if poly.coefficient(&LANE) != 0 => {
                let slope = poly.coefficient(&LANE);
                let rest = poly - Poly::var(LANE) * slope;
                let tightest = bounds.remove(&slope).into_iter().fold(rest, Poly::least);
                bounds.insert(slope, tightest);
            }
            _ => others.push(part.clone()),
        }
    }
    others.extend(bounds.into_iter().map(|(slope, rest)| Cond::AtLeastZero(rest + Poly::var(LANE) * slope)));
    others
}
