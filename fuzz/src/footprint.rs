//! Interval analysis of one call: which elements it can touch, and whether it is safe to make.
//!
//! A call is refused if a subscript can be negative, a loop can wrap or miss its end, or the work
//! is too much for a quick test. Both the generator and the shrinker rely on this alone for bounds.

use crate::affine::{Affine, Interval, SIZE_COUNT, VARIABLE_COUNT};
use crate::kernel::{Condition, Kernel, Language, Loop, LoopForm, Place, Statement, Subscript, Value};

/// Executed assignments per call; admits a few statements in a 70-cubed nest.
const WORK_LIMIT: i64 = 1_200_000;
/// Elements per array.
const ELEMENT_LIMIT: i64 = 400_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Footprint {
    /// Per dimension, one more than the largest subscript. Empty if the text never names the array.
    pub extents: Vec<i64>,
    pub written: bool,
}

/// One footprint per array, or `None` if the call is unsafe.
pub fn measure(kernel: &Kernel, sizes: [i64; SIZE_COUNT]) -> Option<Vec<Footprint>> {
    let mut walk = Walk {
        kernel,
        variables: std::array::from_fn(|at| sizes.get(at).map(|&size| Interval { low: size, high: size })),
        guards: Vec::new(),
        trips: 1,
        work: 0,
        footprints: vec![Footprint::default(); kernel.arrays.len()],
    };
    walk.block(&kernel.body)?;
    kernel.rings.iter().for_each(|ring| walk.share(&ring.arrays));
    let safe = walk.work <= WORK_LIMIT
        && sizes.iter().all(|&size| size <= kernel.size_type.index_limit())
        && walk.footprints.iter().all(|used| used.extents.iter().product::<i64>() <= ELEMENT_LIMIT);
    safe.then_some(walk.footprints)
}

struct Walk<'a> {
    kernel: &'a Kernel,
    variables: [Option<Interval>; VARIABLE_COUNT],
    guards: Vec<(Affine, Affine)>,
    /// An upper bound on how often the current statement runs; zero in dead code.
    trips: i64,
    work: i64,
    footprints: Vec<Footprint>,
}

impl Walk<'_> {
    /// Any buffer of a ring may take any role, so each needs the footprint of all.
    fn share(&mut self, arrays: &[usize]) {
        let used = || arrays.iter().map(|&array| &self.footprints[array]);
        let longest = |at: usize| used().filter_map(|each| each.extents.get(at).copied()).fold(0, i64::max);
        let extents = (0..self.kernel.arrays[arrays[0]].rank).map(longest).collect();
        let shared = Footprint { extents, written: used().any(|each| each.written) };
        arrays.iter().for_each(|&array| self.footprints[array] = shared.clone());
    }

    fn block(&mut self, block: &[Statement]) -> Option<()> {
        block.iter().try_for_each(|statement| match statement {
            Statement::Loop(header, body) => self.repeat(header, body),
            Statement::Branch(condition, taken, otherwise) => {
                self.guarded(condition, |walk| walk.block(taken))?;
                self.block(otherwise)
            }
            Statement::Assign(place, value) => {
                self.work += self.trips;
                self.place(place, true)?;
                self.value(value)
            }
            Statement::Swap(..) => Some(()),
        })
    }

    fn repeat(&mut self, header: &Loop, body: &[Statement]) -> Option<()> {
        let start = header.start.range(&self.variables)?;
        let mut end = header.end.range(&self.variables)?;
        if let Some(cap) = header.cap {
            let cap = cap.range(&self.variables)?;
            end = Interval { low: end.low.min(cap.low), high: end.high.min(cap.high) };
        }
        let lowest_bound = start.low.min(end.low - i64::from(header.form == LoopForm::LessOrEqual));
        let wraps = (self.kernel.has_unsigned_indices() && lowest_bound < 0)
            || start.high.max(end.high) + header.step > self.kernel.counter_type.index_limit();
        let misses_end = header.form == LoopForm::NotEqual && (header.step != 1 || start.high > end.low);
        if self.trips > 0 && (wraps || misses_end) {
            return None;
        }
        let outer_trips = self.trips;
        self.trips *= (end.high - start.low).max(0);
        self.variables[header.counter.position()] = Some(Interval { low: start.low, high: end.high - 1 });
        self.block(body)?;
        self.variables[header.counter.position()] = None;
        self.trips = outer_trips;
        Some(())
    }

    fn guarded(&mut self, condition: &Condition, taken: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let outer_guards = self.guards.len();
        match condition {
            Condition::Within(limits) => self.guards.extend(limits),
            Condition::Less(left, right) => self.value(left).and_then(|()| self.value(right))?,
            Condition::Indices(..) | Condition::Multiple(..) => {}
        }
        taken(self)?;
        self.guards.truncate(outer_guards);
        Some(())
    }

    fn value(&mut self, value: &Value) -> Option<()> {
        match value {
            Value::Load(place) => self.place(place, false),
            Value::Constant(_) | Value::Alpha | Value::Beta | Value::Index(_) => Some(()),
            Value::Unary(_, operand) => self.value(operand),
            Value::Binary(_, left, right) => self.value(left).and_then(|()| self.value(right)),
            Value::Select(condition, taken, otherwise) => {
                self.guarded(condition, |walk| walk.value(taken))?;
                // Fortran's `merge` may evaluate both sides.
                if self.kernel.language == Language::Fortran {
                    self.value(taken)?;
                }
                self.value(otherwise)
            }
        }
    }

    fn place(&mut self, place: &Place, written: bool) -> Option<()> {
        let Place::Element(array, subscripts) = place else { return Some(()) };
        self.footprints[*array].extents.resize(subscripts.len(), 0);
        self.footprints[*array].written |= written;
        if self.trips > 0 {
            for (dimension, &subscript) in subscripts.iter().enumerate() {
                let needed = self.extent(subscript)?;
                let extent = &mut self.footprints[*array].extents[dimension];
                *extent = needed.max(*extent);
            }
        }
        Some(())
    }

    fn extent(&self, subscript: Subscript) -> Option<i64> {
        let range = |index: Affine| index.range(&self.variables);
        match subscript {
            Subscript::Plain(index) => match self.guards.iter().find(|guard| guard.0 == index) {
                Some(&(_, limit)) => Some(range(limit)?.high.min(range(index)?.high + 1)),
                None => range(index).filter(|range| range.low >= 0).map(|range| range.high + 1),
            },
            Subscript::Clamped(_, limit) => {
                range(limit).filter(|limit| limit.low > 0).map(|limit| limit.high)
            }
            Subscript::Wrapped(index, limit) => {
                (range(index)?.low >= 0 && range(limit)?.low > 0).then_some(range(limit)?.high)
            }
            Subscript::Role(ring, _) => Some(self.kernel.rings[ring].arrays.len() as i64),
        }
    }
}
