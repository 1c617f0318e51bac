//! Unrolls statements over their lanes into one straight run, and loads each element once.

use super::lanes::{copies, lane_count};
use super::nest::{Lowering, Scope};
use super::prefetch::has_few_rows;
use super::promote::{Registers, either};
use super::{Code, LANE, Result, Run, Step, StepId, Transfer};
use crate::algebra::{Cond, Poly, Var};
use crate::model::{Array, Body, Errno, FastMath, OpId, OpKind, Operation, Place, SourceLine, Storage, Ty};
use crate::target::Target;
use std::collections::{HashMap, HashSet};

/// A statement in terms of loop variables. It runs in the lanes where `guard` holds.
pub struct Instance {
    pub body: Body,
    pub guard: Cond,
    /// Holds in those lanes.
    pub domain: Cond,
}

/// A run in the making. Equal computations get one step.
pub struct Steps {
    pub run: Run,
    pub source: SourceLine,
    known: HashMap<Step, StepId>,
}

impl Steps {
    pub fn new(lanes: usize) -> Self {
        Self { run: Run { lanes, steps: Vec::new() }, source: SourceLine::default(), known: HashMap::new() }
    }

    pub fn push(&mut self, step: Step) -> StepId {
        let is_pure = match &step {
            Step::Apply { operation, .. } => operation.errno() == Errno::Never,
            Step::Load(_) | Step::Store(..) | Step::Get(_) | Step::Put(..) => false,
            _ => true,
        };
        let next = StepId(self.run.steps.len());
        let id = if is_pure { *self.known.entry(step.clone()).or_insert(next) } else { next };
        if id == next {
            self.run.steps.push((step, self.source));
        }
        id
    }

    pub fn apply(&mut self, operation: Operation, ty: Ty, operands: Vec<StepId>) -> StepId {
        self.push(Step::Apply { operation, flags: FastMath::default(), ty, operands, guard: None })
    }

    pub fn test(&mut self, cond: &Cond) -> Option<StepId> {
        (*cond != Cond::TRUE).then(|| self.push(Step::Test(cond.clone())))
    }

    /// `inner` may be poison where `outer` is false.
    pub fn both(&mut self, outer: Option<StepId>, inner: Option<StepId>) -> Option<StepId> {
        let Some((outer, inner)) = outer.zip(inner) else { return outer.or(inner) };
        let never = self.push(Step::Test(Cond::FALSE));
        Some(self.apply(Operation::Select, Ty::BOOL, vec![outer, inner, never]))
    }
}

/// Whether two accesses share an element in any two lanes, if their subscripts alone tell.
pub fn plain_overlap(array: &Array, a: (&Place, Ty), b: (&Place, Ty), lanes: usize) -> Option<bool> {
    let last = a.0.subscripts.len().wrapping_sub(1);
    let apart = a.0.subscripts.iter().zip(&b.0.subscripts).enumerate().map(|(position, (x, y))| {
        let reach = |poly: &Poly, ty| {
            let far = poly.slope(&LANE)?.as_constant()? * (lanes as i128 - 1);
            Some((far.min(0), far.max(0) + if position == last { array.span(ty) - 1 } else { 0 }))
        };
        let ((x_low, x_high), (y_low, y_high)) = (reach(x, a.1)?, reach(y, b.1)?);
        let gap = (x - y).filter(|vars| !vars.contains(&LANE)).as_constant()?;
        let slopes = crate::algebra::gcd(x.coefficient(&LANE), y.coefficient(&LANE));
        let interleaved = slopes > 1 && gap % slopes != 0 && array.span(a.1) == 1 && array.span(b.1) == 1;
        Some(gap + x_high < y_low || y_high < gap + x_low || interleaved)
    });
    let apart: Vec<_> = apart.collect();
    if apart.contains(&Some(true)) {
        return Some(false);
    }
    apart
        .iter()
        .all(Option::is_some)
        .then(|| array.span(a.1) > 1 || array.span(b.1) > 1 || lanes_meet(a.0, b.0, lanes))
}

/// For subscripts that differ by constants: whether one pair of lanes makes all of them equal.
fn lanes_meet(a: &Place, b: &Place, lanes: usize) -> bool {
    let equations: Vec<_> = (a.subscripts.iter().zip(&b.subscripts))
        .map(|(x, y)| (x.constant_part() - y.constant_part(), x.coefficient(&LANE), y.coefficient(&LANE)))
        .collect();
    let lanes = 0..lanes as i128;
    lanes.clone().any(|l| lanes.clone().any(|m| equations.iter().all(|(gap, x, y)| gap + x * l == y * m)))
}

/// The instance and operation that an access is a copy of.
pub type Origin = (usize, OpId);
type Pairs = HashSet<(Origin, Origin)>;

#[derive(Clone)]
pub struct Entry {
    pub place: Place,
    pub ty: Ty,
    pub origin: Origin,
    pub value: StepId,
    /// The lanes in which `value` is what memory holds.
    pub valid: Cond,
}

impl Entry {
    /// Whether it has the other's elements, in all of the other's lanes.
    fn covers(&self, other: &Entry) -> bool {
        (&self.place, self.ty) == (&other.place, other.ty)
            && either(self.valid.clone(), other.valid.clone()) == self.valid
    }
}

pub struct Unroller<'a> {
    pub steps: Steps,
    pub arrays: &'a [Array],
    pub target: Target,
    pub has_few_rows: bool,
    registers: &'a Registers,
    /// Pairs of accesses that never meet.
    apart: Pairs,
    /// The same in an unrolled run of whole vectors, where it only lets a load pass a store that is held back.
    overtaken: Pairs,
    /// For each element that the run loads before it stores it, the lanes that are sure to load it at all.
    pub wanted: HashMap<(Place, Ty), (Cond, Origin)>,
    pub cache: Vec<Entry>,
    /// Stores across rows, held back so that neighbours can be written together.
    pub pending: Vec<Entry>,
}

impl Lowering<'_> {
    /// Runs the instances in order, each in all its lanes, for `unrolled` values of a counter in turn.
    pub fn block(
        &self,
        instances: &[Instance],
        unrolled: Option<(Var, usize)>,
        scope: &Scope,
        registers: &Registers,
    ) -> Result<Code> {
        let (lanes, copies) = (lane_count(&scope.spreads), copies(&scope.spreads));
        let mut expanded = Vec::new();
        for turn in 0..unrolled.as_ref().map_or(1, |(_, count)| *count as i128) {
            for ((index, instance), copy) in
                instances.iter().enumerate().flat_map(|each| copies.iter().map(move |copy| (each, copy)))
            {
                self.spend(instance.body.ops.len())?;
                let in_turn = |poly: Poly| match &unrolled {
                    Some((var, _)) => poly.replace(var, &(Poly::var(var.clone()) + turn)),
                    None => poly,
                };
                let guard = copy.mask(&instance.guard, lanes).map(&mut |poly| in_turn(poly.clone()));
                expanded.push((index, instance.body.map_polys(&mut |poly| in_turn(copy.of(poly))), guard));
            }
        }
        let mut unroller = Unroller::new(self.arrays, self.target, registers, lanes);
        unroller.has_few_rows = has_few_rows(scope);
        match unrolled {
            None if expanded.len() > 1 => unroller.apart = self.apart(instances, &[], scope)?,
            Some((var, _)) if instances.iter().all(|own| own.guard == Cond::TRUE) => {
                unroller.overtaken = self.apart(instances, &[var], scope)?
            }
            _ => {}
        }
        unroller.run(&expanded);
        registers.counter.iter().for_each(|counter| unroller.prefetch_columns(counter));
        Ok(Code::Run(unroller.steps.run))
    }

    /// The stores and other accesses that never meet, in any lanes and for any values of `varying`,
    /// where their subscripts alone do not tell.
    fn apart(&self, instances: &[Instance], varying: &[Var], scope: &Scope) -> Result<Pairs> {
        let touches = instances
            .iter()
            .enumerate()
            .flat_map(|(index, own)| own.body.touches().map(move |touch| (index, touch)));
        let (touches, lanes, mut found) = (Vec::from_iter(touches), lane_count(&scope.spreads), Pairs::new());
        for (&(writer, write), &(other, touch)) in
            touches.iter().flat_map(|a| touches.iter().map(move |b| (a, b)))
        {
            let array = &self.arrays[write.place.array.0];
            let is_unclear =
                || plain_overlap(array, (write.place, write.ty), (touch.place, touch.ty), lanes).is_none();
            if write.writes && write.place.array == touch.place.array && is_unclear() {
                let (a, b) = ((&instances[writer].domain, write), (&instances[other].domain, touch));
                if !self.can_meet(a, b, varying, scope)? {
                    found.insert(((writer, write.op), (other, touch.op)));
                }
            }
        }
        Ok(found)
    }

    pub fn finish(&self, steps: Steps) -> Result<Code> {
        self.spend(steps.run.steps.len())?;
        Ok(Code::Run(steps.run))
    }
}

impl<'a> Unroller<'a> {
    pub fn new(arrays: &'a [Array], target: Target, registers: &'a Registers, lanes: usize) -> Self {
        let (apart, overtaken, wanted) = Default::default();
        Self {
            steps: Steps::new(lanes),
            arrays,
            target,
            has_few_rows: false,
            registers,
            apart,
            overtaken,
            wanted,
            cache: Vec::new(),
            pending: Vec::new(),
        }
    }

    pub fn run(&mut self, copies: &[(usize, Body, Cond)]) {
        let mut stored = HashSet::new();
        for (index, body, guard) in copies {
            for touch in body.touches().filter(|touch| !touch.guarded) {
                if touch.writes {
                    stored.insert(touch.place);
                } else if !stored.contains(touch.place)
                    || self.wanted.contains_key(&(touch.place.clone(), touch.ty))
                {
                    let (lanes, _) = self
                        .wanted
                        .entry((touch.place.clone(), touch.ty))
                        .or_insert((Cond::FALSE, (*index, touch.op)));
                    *lanes = either(lanes.clone(), guard.clone());
                }
            }
        }
        self.take_over(&self.registers.carried);
        copies.iter().for_each(|(index, body, guard)| self.copy(*index, body, guard));
        self.hand_over(&self.registers.carried);
        self.flush();
    }

    fn copy(&mut self, index: usize, body: &Body, lanes: &Cond) {
        let mut values = Vec::<StepId>::new();
        for (id, op) in body.iter() {
            self.steps.source = op.source;
            let operands: Vec<_> = op.operands.iter().map(|operand| values[operand.0]).collect();
            let own_guard = op.guard.map(|guard| values[guard.0]);
            let entry = |place: &Place, value| Entry {
                place: place.clone(),
                ty: op.ty,
                origin: (index, id),
                value,
                valid: lanes.clone(),
            };
            values.push(match &op.kind {
                OpKind::Invariant(id) => self.steps.push(Step::Invariant(*id)),
                OpKind::Index(poly) => self.steps.push(Step::Index(poly.clone(), op.ty)),
                OpKind::Apply(operation, flags) => {
                    let guard = if operation.needs_guard() { self.guard(lanes, own_guard) } else { None };
                    self.steps.push(Step::Apply {
                        operation: operation.clone(),
                        flags: *flags,
                        ty: op.ty,
                        operands,
                        guard,
                    })
                }
                OpKind::Load(access) => self.load(entry(&access.place, StepId(0)), access.align, own_guard),
                OpKind::Store(access) => {
                    self.store(entry(&access.place, operands[0]), access.align, own_guard);
                    operands[0]
                }
            });
        }
    }

    fn guard(&mut self, lanes: &Cond, own: Option<StepId>) -> Option<StepId> {
        let lanes = self.steps.test(lanes);
        self.steps.both(lanes, own)
    }

    pub fn transfer(&mut self, entry: &Entry, align: u32, own_guard: Option<StepId>) -> Transfer {
        let is_vector = entry.place.subscripts.iter().any(|subscript| subscript.contains(&LANE));
        Transfer {
            place: entry.place.clone(),
            ty: entry.ty,
            lanes: if is_vector { self.steps.run.lanes } else { 1 },
            align,
            guard: self.guard(&entry.valid, own_guard),
            in_domain: self.steps.test(&entry.valid),
        }
    }

    pub fn may_overlap(&self, store: &Entry, other: &Entry) -> bool {
        let array = &self.arrays[store.place.array.0];
        store.place.array == other.place.array
            && plain_overlap(array, (&store.place, store.ty), (&other.place, other.ty), self.steps.run.lanes)
                .unwrap_or_else(|| !self.apart.contains(&(store.origin, other.origin)))
    }

    pub fn cached(&self, wanted: &Entry) -> Option<StepId> {
        let known = self.cache.iter().find(|known| known.covers(wanted))?;
        // What was shown of one access's lanes does not hold for another's.
        (known.origin == wanted.origin || self.apart.is_empty()).then_some(known.value)
    }

    pub fn load(&mut self, mut entry: Entry, align: u32, own_guard: Option<StepId>) -> StepId {
        if let Some(held) = self.registers.holding(&entry.place, entry.ty) {
            return self.steps.push(Step::Get(held.register));
        }
        let is_whole = own_guard.is_none() && entry.valid == Cond::TRUE;
        if let Some(value) = self
            .cached(&entry)
            .or_else(|| is_whole.then(|| self.load_from_other_lanes(&entry))?)
            .or_else(|| self.load_across_rows(&entry, true))
            .or_else(|| self.load_from_neighbours(&entry))
        {
            return value;
        }
        let overtakes = |store: &Entry| self.overtaken.contains(&(store.origin, entry.origin));
        if self.pending.iter().any(|store| !overtakes(store) && self.may_overlap(store, &entry)) {
            self.flush();
        }
        if let Some((lanes, _)) =
            self.wanted.get(&(entry.place.clone(), entry.ty)).filter(|_| own_guard.is_none())
        {
            entry.valid = either(lanes.clone(), entry.valid);
        }
        let transfer = self.transfer(&entry, align, own_guard);
        let value = self.steps.push(Step::Load(transfer));
        self.cache.extend(own_guard.is_none().then_some(Entry { value, ..entry }));
        value
    }

    /// What memory holds after a store under a mask, if more lanes than those are at hand. A load would
    /// have to wait for that store.
    fn with_other_lanes(&mut self, store: &Entry) -> Option<Entry> {
        let is_wider = |known: &&Entry| known.valid != store.valid && known.covers(store);
        let old = self.cache.iter().find(is_wider).filter(|_| self.apart.is_empty())?.clone();
        let mask = self.steps.test(&store.valid)?;
        let value = self.steps.apply(Operation::Select, store.ty, vec![mask, store.value, old.value]);
        Some(Entry { value, valid: old.valid, ..store.clone() })
    }

    fn store(&mut self, entry: Entry, align: u32, own_guard: Option<StepId>) {
        if self.arrays[entry.place.array.0].storage == Storage::Errno {
            return;
        }
        if let Some(held) = self.registers.holding(&entry.place, entry.ty) {
            let guard =
                if entry.valid == held.used { own_guard } else { self.guard(&entry.valid, own_guard) };
            let value = guard.map_or(entry.value, |guard| {
                let old = self.steps.push(Step::Get(held.register));
                self.steps.apply(Operation::Select, entry.ty, vec![guard, entry.value, old])
            });
            self.steps.push(Step::Put(held.register, value));
            return;
        }
        let whole = if own_guard.is_none() { self.with_other_lanes(&entry) } else { None };
        let mut cache = std::mem::take(&mut self.cache);
        cache.retain(|known| !self.may_overlap(&entry, known));
        self.cache = cache;
        self.pending.retain(|store| {
            store.place != entry.place
                || store.ty != entry.ty
                || own_guard.is_some()
                || entry.valid != Cond::TRUE
        });
        if self.pending.iter().any(|store| self.may_overlap(store, &entry)) {
            self.flush();
        }
        let transfer = self.transfer(&entry, align, own_guard);
        // Several lanes of one vector may store to one element; the last of them counts.
        let lanes_differ = self.steps.run.lanes == 1 || entry.place.differs_along(&LANE);
        self.cache.extend((own_guard.is_none() && lanes_differ).then(|| whole.unwrap_or(entry.clone())));
        if transfer.guard.is_none() && self.crosses_rows(&entry) {
            return self.pending.push(entry);
        }
        self.steps.push(Step::Store(transfer, entry.value));
    }
}
