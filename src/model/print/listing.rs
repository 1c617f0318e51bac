//! The layout of a whole model, and of its dependences.

use super::{Printer, listed_accesses};
use crate::algebra::Poly;
use crate::isl::Result;
use crate::model::{
    Assumption, Dependence, Hazard, Invariant, InvariantId, MemoryKind, Operation, Predicate, StmtId, Touch,
};

fn section(title: &str, lines: impl IntoIterator<Item = String>) -> Vec<String> {
    let inner = lines.into_iter().map(|line| format!("    {line}"));
    [format!("{title} {{")].into_iter().chain(inner).chain(["}".into()]).collect()
}

fn signed_sum(base: &str, offset: i128) -> String {
    match offset {
        0 => base.into(),
        _ => format!("{base} {} {}", if offset < 0 { '-' } else { '+' }, offset.abs()),
    }
}

impl Printer<'_> {
    /// `input` gives the IR's label for an input of the SCoP.
    pub fn model(self, input: &dyn Fn(usize) -> String) -> Result<Vec<String>> {
        let depth = self.scop.statements.iter().map(|statement| statement.depth()).max().unwrap_or(0);
        let array = |id| {
            let (name, element) = (self.names.array(id), self.scop[id].element);
            let sizes: String = self.sizes(id).iter().map(|size| format!("[{size}]")).collect();
            format!("{element} {name}{sizes}; // Element size {}", element.bytes())
        };
        let assumptions = self.scop.assumptions.iter().map(|assumption| self.assumption(assumption));
        let statements =
            self.scop.ids().zip(self.scop.schedule()).map(|(id, time)| self.statement(id, &time));
        Ok([
            vec![format!("Max Loop Depth: {depth}"), "Context:".into(), self.context()?],
            section("Parameters", self.parameters(input)),
            section("Assumptions", assumptions.collect::<Result<Vec<_>>>()?),
            section("Arrays", self.scop.array_ids().map(array)),
            section("Statements", statements.collect::<Result<Vec<_>>>()?.concat()),
        ]
        .concat())
    }

    /// The invariants that the listing mentions, the hoisted loads, and what they are computed from.
    fn parameters(self, input: &dyn Fn(usize) -> String) -> Vec<String> {
        let needs = self.scop.assumptions.iter().map(|assumption| assumption.need.value.variables());
        let roots = (self.names.notation().0.iter().map(|(index, _)| InvariantId(*index)))
            .chain(needs.flat_map(InvariantId::among))
            .chain(self.scop.hoisted.iter().map(|load| load.value));
        let invariants = &self.scop.invariants;
        let operand = |id: InvariantId| match invariants.node(id) {
            Invariant::Constant(bits) => bits.to_string(),
            _ => self.names.parameter(id).to_owned(),
        };
        let line = |id: InvariantId| {
            let value = match invariants.node(id) {
                Invariant::Constant(_) => return None,
                Invariant::Input(index) => input(*index),
                Invariant::Formula(poly) => self.names.poly(poly),
                Invariant::Apply(operation, operands) => {
                    let operands: Vec<_> = operands.iter().copied().map(operand).collect();
                    format!("{}({})", mnemonic(operation), operands.join(", "))
                }
                Invariant::Load { base, offset } => {
                    format!("hoisted load({})", signed_sum(&operand(*base), *offset))
                }
                Invariant::Cell { base, offset } => signed_sum(&operand(*base), *offset),
                Invariant::RowLength { field, .. } => format!("hoisted row length({})", operand(field.table)),
            };
            Some(format!("{} {} = {value};", invariants.ty(id), self.names.parameter(id)))
        };
        invariants.closure(roots).into_iter().filter_map(line).collect()
    }

    fn assumption(self, Assumption { need, domain }: &Assumption) -> Result<String> {
        let place = self.names.notation().set(domain, Some(""))?;
        let value = self.names.poly(&need.value);
        Ok(match (need.low, need.high) {
            (low, high) if need.value.as_constant().is_some_and(|c| c < low.into() || c > high.into()) => {
                format!("nothing is in {place};")
            }
            (low, high) if low == high => format!("{value} = {low} in {place};"),
            (low, i64::MAX) => format!("{value} >= {low} in {place};"),
            (low, high) => format!("{low} <= {value} <= {high} in {place};"),
        })
    }

    fn statement(self, id: StmtId, time: &[Poly]) -> Result<Vec<String>> {
        let mut lines = vec![
            self.names.statement(id).to_owned(),
            "    Domain :=".into(),
            format!("        {};", self.domain(id)?),
            "    Schedule :=".into(),
            format!("        {};", self.schedule(id, time)?),
        ];
        let body = &self.scop[id].body;
        for (op, access) in listed_accesses(body) {
            let touch = body.touches().find(|touch| touch.op == op).expect("an access is a touch");
            let original = access.original.as_ref().unwrap_or(&access.place);
            let reduction = self.scop.reduction_at(id, touch);
            lines.push(format!(
                "    {} :=\t[Reduction Type: {}] [Scalar: {}]",
                access_title(touch),
                reduction.map_or("NONE", |reduction| reduction.symbol()),
                u8::from(self.scop[original.array].kind != MemoryKind::Array),
            ));
            lines.push(format!("        {};", self.access(id, original, touch.ty)?));
            if access.original.is_some() {
                lines.push(format!("   new: {};", self.new_access(id, &access.place, touch.ty)?));
            }
        }
        Ok(lines)
    }

    pub fn dependences(self, dependences: &[Dependence]) -> Result<Vec<String>> {
        let mut lines = Vec::new();
        for (hazard, title) in [
            (Hazard::ReadAfterWrite, "RAW"),
            (Hazard::WriteAfterRead, "WAR"),
            (Hazard::WriteAfterWrite, "WAW"),
            (Hazard::Reduction, "Reduction"),
        ] {
            lines.push(format!("{title} dependences:"));
            for dependence in dependences.iter().filter(|dependence| dependence.hazard == hazard) {
                let pairs = self.dependence(dependence.source, dependence.sink, &dependence.pairs)?;
                lines.push(format!("    {pairs}; // {}", self.names.array(dependence.array)));
            }
        }
        Ok(lines)
    }
}

fn access_title(touch: Touch) -> &'static str {
    match (touch.writes, touch.guarded) {
        (false, _) => "ReadAccess",
        (true, false) => "MustWriteAccess",
        (true, true) => "MayWriteAccess",
    }
}

/// As LLVM spells the instruction.
fn mnemonic(operation: &Operation) -> String {
    const INTEGER_COMPARISONS: [&str; 10] =
        ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"];
    match operation {
        Operation::Binary(binary) => format!("{binary:?}").to_lowercase(),
        Operation::Cast(cast) => format!("{cast:?}").to_lowercase(),
        Operation::Compare(predicate) => match predicate.0.checked_sub(Predicate::EQ.0) {
            Some(position) => format!("icmp {}", INTEGER_COMPARISONS[position as usize]),
            None => "fcmp".into(),
        },
        Operation::Intrinsic(name) => (*name).into(),
        Operation::Library(name, _) => name.clone(),
        _ => format!("{operation:?}").to_lowercase(),
    }
}
