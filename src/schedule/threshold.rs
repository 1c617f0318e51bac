//! The run-time size test: where the cost model says that the plan stops being faster.

use super::LEAST_GAIN;
use super::cost::{Machine, Model};
use super::parallel::LEAST_CYCLES;
use super::sizes::{Sizes, Symbol};
use crate::algebra::{Cond, Poly};
use crate::model::{StmtId, Storage};
use crate::plan::{Node, WorthThreads};

/// In cycles: the call, the check of one array, a heap block, and the check of one row of a table.
const CALL: f64 = 60.0;
const ARRAY: f64 = 25.0;
const HEAP: f64 = 250.0;
const SORTED_ROW: f64 = 150.0;
const SCANNED_ROW: f64 = 4.0;
/// The share of the call and of one array's check that is left if there are no sizes to compute with.
const WITH_CONSTANT_SIZES: f64 = 0.3;

/// In cycles: LLVM's OpenMP runtime takes over a millisecond to start.
const RUNTIME_START: f64 = 5e6;

/// A nest of about this many cycles or fewer is mostly ends of loops, which are predicted worst. Its
/// new code is taken to be slower by up to this share, unless all its strips are cut to fit.
const BRIEF: f64 = 1e5;
const DOUBT: f64 = 0.2;

/// Up to about a hundred times the assumed sizes.
const GROWTH_STEPS: usize = 21;
const FEW_STEPS: f64 = 6.0;

pub struct Judge<'a> {
    pub machine: Machine<'a>,
    pub sizes: &'a Sizes,
    pub original: &'a Node,
    /// The share of its predicted cycles that the original is taken to need.
    pub discount: f64,
    pub plan: &'a Node,
}

/// From `largest` down to one, in steps of about a fifth.
fn ladder(largest: f64) -> impl Iterator<Item = f64> {
    std::iter::successors(Some(largest), |size| (*size > 1.0).then(|| (size * 0.8).floor().max(1.0)))
}

impl Judge<'_> {
    fn cycles(&self, model: &Model) -> f64 {
        let scop = self.machine.scop;
        let is_sorted =
            scop.array_ids().any(|id| matches!(scop[id].storage, Storage::Rows(_)) && scop.is_written(id));
        let share = if self.sizes.symbols.is_empty() { WITH_CONSTANT_SIZES } else { 1.0 };
        let check = scop.array_ids().filter(|id| scop.touches(*id).next().is_some()).map(|id| {
            match scop[id].storage {
                Storage::Rows(_) => ARRAY + model.rows(id) * if is_sorted { SORTED_ROW } else { SCANNED_ROW },
                Storage::Memory { .. } => ARRAY * share,
                _ => 0.0,
            }
        });
        let packs = self.plan.descendants().iter().any(|node| matches!(node, Node::Pack(_)));
        CALL * share
            + check.sum::<f64>()
            + if packs || is_sorted { HEAP } else { 0.0 }
            + model.cycles(self.plan, &model.spans())
    }

    pub fn gain(&self, values: &[f64]) -> f64 {
        let model = Model::new(self.machine, self.sizes, values);
        let (before, after) = (self.discount * model.as_compiled(self.original), self.cycles(&model));
        log::trace!("at {values:?}: {before:.0} cycles before, {after:.0} after");
        let doubt = if self.sizes.are_exact() { 0.0 } else { DOUBT };
        before / (after * (1.0 + doubt * BRIEF / (BRIEF + before)))
    }

    fn heaviest(&self) -> StmtId {
        let values = self.sizes.assumed();
        let instances = |id: &StmtId| self.sizes.lengths(*id, &values).product::<f64>();
        self.machine.scop.ids().max_by(|a, b| instances(a).total_cmp(&instances(b))).expect("a statement")
    }

    /// Where all sizes, shrinking together from `start` but none below its floor, last pass `test`.
    fn smallest(&self, start: Vec<f64>, floors: &[f64], test: impl Fn(&[f64]) -> bool) -> Option<Vec<f64>> {
        let capped = |size: f64| {
            Vec::from_iter(start.iter().zip(floors).map(|(value, floor)| value.min(size).max(*floor)))
        };
        let largest = start.iter().copied().fold(1.0, f64::max);
        let grown = std::iter::successors(Some(start.clone()), |values| {
            Some(values.iter().map(|value| value * 1.25).collect())
        });
        let shrunk = ladder(largest).map(capped).take_while(|values| test(values)).last();
        shrunk.or_else(|| grown.take(GROWTH_STEPS).find(|values| test(values)))
    }

    /// The product of the heaviest statement's lengths is at least what it is at these sizes. Only
    /// those that `count` are in it; each of the others must be as large by itself.
    fn as_much_as(&self, sizes: &[f64], counts: fn(&Symbol) -> bool) -> Cond {
        let lengths =
            self.sizes.symbols_of(self.heaviest()).map(|index| (&self.sizes.symbols[index], sizes[index]));
        let (factors, others): (Vec<_>, Vec<_>) = lengths.partition(|(symbol, _)| counts(symbol));
        // A sum stays one factor, or the product would be multiplied out.
        let factor = |value: &Poly| {
            if value.terms().count() > 1 { value.clone().greatest(1.into()) } else { value.clone() }
        };
        let work: Poly = factors.iter().map(|(symbol, _)| factor(&symbol.value)).product();
        Cond::all(others.iter().map(|(symbol, size)| Cond::le(*size as i128, &symbol.value)))
            .and(Cond::le(factors.iter().map(|(_, size)| size).product::<f64>() as i128, work))
    }

    pub fn worthwhile(&self) -> Cond {
        let (symbols, pays) = (&self.sizes.symbols, |values: &[f64]| self.gain(values) >= LEAST_GAIN);
        let least = |(index, symbol): (usize, &Symbol)| {
            // The counts of steps in one nest mostly come from one number.
            let with = |size: f64| {
                let value = |(other, its): (usize, &Symbol)| match other == index
                    || symbol.is_steps() && its.is_steps()
                {
                    true => size,
                    false => its.assumed,
                };
                Vec::from_iter(symbols.iter().enumerate().map(value))
            };
            ladder(symbol.assumed).take_while(|size| pays(&with(*size))).last().unwrap_or(symbol.assumed)
        };
        let floors = Vec::from_iter(symbols.iter().enumerate().map(least));
        let Some(smallest) = self.smallest(self.sizes.assumed(), &floors, pays) else { return Cond::FALSE };
        let mut enough = self.as_much_as(&smallest, |_| true);
        // Where it takes large arrays to gain, few steps over them will do as well as many.
        if symbols.iter().zip(&smallest).any(|(symbol, size)| symbol.is_steps() && *size == symbol.assumed) {
            let few = |(symbol, floor): (&Symbol, &f64)| {
                if symbol.is_steps() { floor.max(FEW_STEPS) } else { symbol.assumed }
            };
            let large = self.smallest(symbols.iter().zip(&floors).map(few).collect(), &floors, pays);
            enough = Cond::any(
                large
                    .map(|sizes| self.as_much_as(&sizes, |symbol| !symbol.is_steps()))
                    .into_iter()
                    .chain([enough]),
            );
        }
        let binding = symbols.iter().zip(&floors).filter(|(_, floor)| **floor > 1.0);
        Cond::all(binding.map(|(symbol, floor)| Cond::le(*floor as i128, &symbol.value))).and(enough)
    }

    pub fn worth_threads(&self) -> WorthThreads {
        let lasts = |least: f64| {
            let smallest =
                self.smallest(self.sizes.assumed(), &vec![1.0; self.sizes.symbols.len()], |values| {
                    let model = Model::new(self.machine, self.sizes, values);
                    self.cycles(&model) >= least.max(LEAST_CYCLES * model.teams(self.plan, &model.spans()))
                });
            smallest.map_or(Cond::FALSE, |sizes| self.as_much_as(&sizes, |_| true))
        };
        WorthThreads { at_once: lasts(4.0 * RUNTIME_START), when_repeated: lasts(2.0 * LEAST_CYCLES) }
    }
}
