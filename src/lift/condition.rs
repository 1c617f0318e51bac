//! Branch conditions as conditions on polynomials.

use super::evaluate::{Evaluator, bits};
use super::linear::{Evaluated, Needs, Opaque, ensure, or_opaque, signed_max};
use crate::algebra::{Cond, Poly, Var};
use crate::detect::{BlockId, call_behind_verdict};
use crate::llvm::{Opcode, Value};
use crate::model::{Binary, Cast, Need, Operation, Predicate, Ty};

/// A condition, and what must hold for it to be the IR's.
pub type Test = (Cond, Needs);

impl Evaluator<'_> {
    /// When the edge is taken, given that its source runs. Products may remain in the result.
    pub fn edge_condition(&mut self, from: BlockId, to: BlockId) -> Evaluated<Test> {
        let graph = self.graph;
        let (end, targets) = (graph[from].terminator(), graph[from].successors());
        // A region invokes nothing but allocators, and new code has its memory before it starts.
        if end.opcode() == Some(Opcode::LLVMInvoke) || targets.iter().all(|target| *target == graph[to]) {
            return Ok((Cond::TRUE, Needs::new()));
        }
        let (test, here) = (end.operand(0), Some(from));
        if end.opcode() == Some(Opcode::LLVMSwitch) {
            let selector = self.value(test, here)?.exactly_signed(bits(test)?);
            let case = |index| {
                or_opaque(graph[from].case_value(index).as_integer()).map(|v| Cond::equal(&selector.poly, v))
            };
            let is_default = targets[0] == graph[to];
            let cases = (1..targets.len()).filter(|index| (targets[*index] == graph[to]) != is_default);
            let any = Cond::any(cases.map(case).collect::<Evaluated<Vec<_>>>()?);
            return Ok((if is_default { !any } else { any }, selector.needs));
        }
        let counted = graph.level(from).filter(|header| self.runs_each_iteration(*header, from));
        let exit =
            counted.and_then(|header| graph.exits(header).iter().find(|(exiting, _)| *exiting == from));
        let (cond, needs) = match exit {
            Some((_, exit)) if self.is_inside(or_opaque(counted)?) => {
                self.exit_condition(test, from, targets[0] == graph[*exit])?
            }
            _ => {
                let successors = graph.successors(from);
                let is_equality =
                    matches!(test.operation(), Some((Operation::Compare(Predicate::EQ | Predicate::NE), _)));
                let guards_loop = is_equality && successors.iter().any(|to| graph.leads_to_loop(*to));
                let is_bound = successors.len() == 1 || guards_loop;
                self.condition(test, here, is_bound)?
            }
        };
        Ok((if targets[0] == graph[to] { cond } else { !cond }, needs))
    }

    /// With `expect_no_wrap`, an unsigned comparison assumes its operands are not negative. Without,
    /// it models `(unsigned)x < n` as the range test that it usually is.
    pub fn condition(&mut self, test: Value, here: Option<BlockId>, expect_no_wrap: bool) -> Evaluated<Test> {
        let declines = self.is_verdict(test).then_some(false);
        if let Some(holds) =
            test.constant_bits().map(|bits| bits != 0).or(declines).or(self.settled_value(test))
        {
            return Ok((if holds { Cond::TRUE } else { Cond::FALSE }, Needs::new()));
        }
        or_opaque(self.deeper(|this| this.formula(test, here, expect_no_wrap)))?.or_else(|failure| {
            match failure.wish {
                Some(_) => Err(failure),
                None => Ok((Cond::lt(self.invariant(test).ok_or(failure)?.poly(), 0), Needs::new())),
            }
        })
    }

    /// Whether the value says that the optimized version of a nest inside the region has run.
    pub fn is_verdict(&self, value: Value) -> bool {
        call_behind_verdict(value).is_some_and(|call| self.home(call).is_some())
    }

    fn formula(&mut self, test: Value, here: Option<BlockId>, expect_no_wrap: bool) -> Evaluated<Test> {
        if let Some(result) = self.checked_operation(test, here).filter(|_| self.home(test).is_some()) {
            return Ok((Cond::FALSE, result?.needs));
        }
        if test.is_phi() {
            return self.flag(test, here);
        }
        let (operation, operands) = or_opaque(test.operation())?;
        if let Operation::Compare(predicate) = operation {
            return self.comparison(test, predicate, [operands[0], operands[1]], here, expect_no_wrap);
        }
        if operation == Operation::Cast(Cast::Trunc) {
            let number = self.value(operands[0], here)?;
            ensure(number.poly.varies())?;
            let half = self.term(number.clone().with_poly(number.poly.floor_div(2)))?;
            return Ok((Cond::lt(half.poly * 2, number.poly), number.needs));
        }
        ensure(operands.iter().all(|operand| operand.ty() == Some(Ty::BOOL)))?;
        let (mut parts, mut needs) = (Vec::new(), Needs::new());
        for operand in operands {
            let (part, more) = self.condition(operand, here, expect_no_wrap)?;
            parts.push(part);
            needs.extend(more);
        }
        let either =
            |test: &Cond, then: Cond, otherwise: Cond| match (then.as_constant(), otherwise.as_constant()) {
                (Some(true), _) => test.clone().or(otherwise),
                (_, Some(true)) => (!test.clone()).or(then),
                _ => test.clone().and(then).or((!test.clone()).and(otherwise)),
            };
        let cond = match (operation, &parts[..]) {
            (Operation::Freeze, [only]) if only.mentions(&Var::varies) => only.clone(),
            (Operation::Binary(Binary::And), _) => Cond::all(parts),
            (Operation::Binary(Binary::Or), _) => Cond::any(parts),
            (Operation::Binary(Binary::Xor), [a, b]) => either(a, !b.clone(), b.clone()),
            (Operation::Select, [test, a, b]) => either(test, a.clone(), b.clone()),
            _ => return Err(Opaque::default()),
        };
        Ok((cond, needs))
    }

    /// An inclusive range notes when its counter has all bits set. That is assumed never to happen.
    fn wrap_test(&mut self, test: Value, header: BlockId) -> Option<Evaluated<Test>> {
        let (Operation::Compare(Predicate::EQ), operands) = test.operation()? else { return None };
        (operands[1].as_integer()? == -1).then_some(())?;
        let mut counter = self.value(operands[0], Some(header)).ok()?;
        let rises = counter.poly.coefficient(&Var::Iter(self.depth(header) - 1)) > 0;
        let highest = signed_max((bits(operands[0]).ok()? + 1).min(64));
        counter.require(counter.poly.clone(), 0, highest - 1);
        (rises && counter.base.is_none()).then_some(Ok((Cond::FALSE, counter.needs)))
    }

    /// A header PHI that remembers a condition of the iteration before.
    fn flag(&mut self, phi: Value, here: Option<BlockId>) -> Evaluated<Test> {
        let header = or_opaque(self.home(phi).filter(|block| self.graph.is_header(*block)))?;
        let [start, next] = [false, true].map(|inside| or_opaque(self.only_incoming(phi, header, inside)));
        let (start, next, depth) = (start?, next?, self.depth(header) - 1);
        let is_in_loop = here.is_some_and(|user| self.graph.contains(Some(header), user));
        ensure(is_in_loop && !self.open_flags.contains(&phi))?;
        let (at_first, mut needs) = self.condition(start, Some(header), false)?;
        // What is settled concerns the current iteration, not the one before.
        let settled = std::mem::take(&mut self.settled);
        self.open_flags.push(phi);
        let (end, targets) = (self.graph[header].terminator(), self.graph[header].successors());
        let ends_loop = end.operands().first() == Some(&phi)
            && self.graph.id(targets[0]).is_some_and(|to| !self.graph.contains(Some(header), to))
            && end.is_branch();
        let later = self.wrap_test(next, header).unwrap_or_else(|| match ends_loop {
            true => self.exit_condition(next, header, true),
            false => self.condition(next, Some(header), true),
        });
        self.open_flags.pop();
        self.settled = settled;
        let (later, later_needs) = later?;
        let is_supposed = |var: &Var| matches!(var, Var::Dim(_));
        ensure(!later.mentions(&is_supposed))?;
        let (iterator, previous) = (Var::Iter(depth), (Poly::iter(depth) - 1).greatest(0.into()));
        needs.extend(
            later_needs
                .into_iter()
                .map(|need| Need { value: need.value.replace(&iterator, &previous), ..need }),
        );
        let is_first = Cond::le(Poly::iter(depth), 0);
        let later = later.replace(&iterator, &(Poly::iter(depth) - 1));
        Ok((is_first.clone().and(at_first).or((!is_first).and(later)), needs))
    }
}
