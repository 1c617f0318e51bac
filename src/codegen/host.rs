//! Versions regions of the host: `if (large enough && new_code(inputs)) skip the region`.
//!
//! The regions' own blocks are not changed. Values that are used after a region come back through
//! allocas and are merged with the original's.

use super::values::Values;
use super::{Definition, GENERATED};
use crate::algebra::Cond;
use crate::check::{Reason, Step};
use crate::detect::{FALLBACK_MARK, Graph, Region};
use crate::lift::{Lifted, escaping_uses};
use crate::llvm::{Block, Builder, Function, Value};
use crate::model::{Invariant, InvariantId, Ty};
use std::collections::HashSet;

/// The size test stays in the host, where constants fold it away, if it ends within this many steps.
const MOST_STEPS_IN_HOST: usize = 12;

pub struct Version<'a> {
    pub region: &'a Region,
    pub lifted: &'a Lifted,
    pub definition: Definition,
}

/// Returns, for each version, the declaration that it calls.
pub fn insert_calls(graph: &Graph, versions: &[Version], vector_bits: usize) -> Vec<Function> {
    let mark = format!("{FALLBACK_MARK}{}", version_name(graph.function));
    for header in versions.iter().flat_map(|version| version.region.headers(graph)) {
        graph.analyses.add_loop_option(graph[header], &mark);
    }
    // One region's exit may be the next one's entry, and its outputs the next one's inputs. So all
    // joins are made first, then all calls, and the paths are merged last.
    let builder = Builder::new(graph.function);
    let joins: Vec<_> = versions.iter().map(|version| make_join(&builder, graph, version.region)).collect();
    let calls: Vec<_> =
        versions.iter().map(|version| make_call(&builder, graph, version, vector_bits)).collect();
    for ((version, (join, exit_phis)), (_, done, results)) in versions.iter().zip(joins).zip(&calls) {
        let escaping = escaping_uses(graph, version.region, join);
        builder.reopen(*done);
        builder.jump(join);
        let result = |value: Value| {
            version.lifted.outputs.iter().position(|output| *output == value).map(|index| results[index])
        };
        for (phi, merged) in exit_phis {
            merged.add_incoming(*done, result(phi).expect("each PHI of the exit is an output"));
        }
        for (value, uses) in escaping {
            value.merge_with(result(value).expect("each value that is used later is an output"), &uses);
        }
    }
    calls.into_iter().map(|(function, ..)| function).collect()
}

/// LLVM adds a suffix where the name is taken.
fn version_name(host: Function) -> String {
    format!("{}.polytile", host.name().trim_start_matches('\u{1}'))
}

/// The block's predecessors inside the region, or outside it.
fn predecessors(graph: &Graph, region: &Region, block: Block, inside: bool) -> Vec<Block> {
    let (mut found, mut seen) = (block.predecessors(), HashSet::new());
    found.retain(|from| {
        graph.id(*from).is_some_and(|id| region.blocks.contains(&id)) == inside && seen.insert(*from)
    });
    found
}

fn operand_from(phi: Value, block: Block) -> (usize, Value) {
    let incoming = phi.incoming();
    let position = incoming.iter().position(|(from, _)| *from == block).expect("an edge from the block");
    (position, incoming[position].1)
}

/// A block after the region for both paths to meet in, with a PHI for each PHI of the exit.
fn make_join(builder: &Builder, graph: &Graph, region: &Region) -> (Block, Vec<(Value, Value)>) {
    let exit = graph[region.exit];
    let leaving = exit.split_predecessors(&predecessors(graph, region, exit, true));
    let join = exit.split_predecessors(&[leaving]);
    leaving.as_value().set_name("polytile.original.done");
    join.as_value().set_name("polytile.join");
    builder.enter_before(join.terminator());
    let merge = |phi: Value| {
        let (position, value) = operand_from(phi, join);
        let merged = builder.phi(phi.shape(), &[(leaving, value)]);
        merged.set_name(&format!("{}.merge", phi.name()));
        phi.set_operand(position, merged);
        (phi, merged)
    };
    (join, exit.phis().map(merge).collect())
}

/// Returns the declaration, the block that follows a successful call, and the outputs there.
fn make_call(
    builder: &Builder,
    graph: &Graph,
    version: &Version,
    vector_bits: usize,
) -> (Function, Block, Vec<Value>) {
    let Version { region, lifted, definition } = version;
    let entry = graph[region.entry()];
    let fork = entry.split_predecessors(&predecessors(graph, region, entry, false));
    let original = entry.split_predecessors(&[fork]);
    fork.as_value().set_name("polytile.fork");
    original.as_value().set_name("polytile.original");
    let input = |index: usize| match lifted.inputs[index] {
        phi if phi.is_phi() && phi.block() == Some(entry) => operand_from(phi, original).1,
        value => value,
    };
    let outputs: Vec<_> = lifted.outputs.iter().map(|output| output.shape().0).collect();
    let slots: Vec<_> =
        outputs.iter().map(|ty| builder.alloca(*ty, 1, ty.bytes() as u32, "polytile.output")).collect();
    let arguments: Vec<_> =
        definition.inputs().into_iter().map(|(_, index)| input(index)).chain(slots.iter().copied()).collect();
    let parameters: Vec<_> = arguments.iter().map(|argument| argument.shape().0).collect();
    let function = builder.declare(&version_name(graph.function), Some(Ty::BOOL), &parameters);
    function.copy_code_attributes(graph.function);
    [GENERATED, "noinline", "nounwind", "nocallback"]
        .into_iter()
        .for_each(|name| function.add_attribute(name, ""));
    for name in ["min-legal-vector-width", "prefer-vector-width"].into_iter().filter(|_| vector_bits > 0) {
        function.add_attribute(name, &vector_bits.to_string());
    }

    let (inputs, stored) = (definition.inputs(), definition.stored_invariants());
    for (position, ty) in parameters.iter().enumerate() {
        // LLVM could no longer tell the host's `restrict` pointers and locals from any other memory.
        if *ty == Ty::Pointer && inputs.get(position).is_none_or(|(id, _)| !stored.contains(id)) {
            function.promise_not_to_capture(position);
        }
    }

    builder.reopen(fork);
    builder.locate_like(region.instructions(graph));
    let (decided, mut verdicts) = (builder.new_block("polytile.decided"), Vec::new());
    let mut values = Values::new(builder, &definition.invariants);
    let steps = size_test(definition);
    for (position, step) in steps.iter().enumerate() {
        for id in definition.invariants.closure(InvariantId::among(step.variables())) {
            if let (Invariant::Input(index), false) =
                (definition.invariants.node(id), values.known.contains_key(&id))
            {
                values.define(id, input(*index));
            }
        }
        let passed = match step {
            // Nothing here relies on the last step, so it leaves overflow and empty loops to the function.
            Step::Require(cond, _) if position + 1 == steps.len() => {
                let is_telling =
                    |part: &Cond| !matches!(part, Cond::AtLeastZero(poly) if poly.constant_part() >= -1);
                values.cond(&cond.partition(is_telling).0)
            }
            _ => values.simple_step(step),
        };
        // A few cycles matter only to a small problem.
        let large = builder.new_block("polytile.large");
        verdicts.push((builder.block(), builder.zero(Ty::BOOL)));
        builder.branch_seldom(passed, large, decided);
        builder.enter(large);
    }
    let done = builder.new_block("polytile.done");
    verdicts.push((builder.block(), builder.call(function, &arguments)));
    builder.jump(decided);
    builder.enter(decided);
    // With two ways into the original, LLVM would copy the guard of its loop, and lose what that proves.
    let verdict = builder.opaque_unless_constant(builder.phi(Ty::BOOL, &verdicts));
    builder.branch(verdict, done, original);
    builder.enter(done);
    let results = outputs.into_iter().zip(slots).map(|(ty, slot)| builder.load(ty, slot, 1)).collect();
    builder.jump(builder.block());
    (function, builder.block(), results)
}

/// The steps up to the last one that tests a size. The function repeats them.
fn size_test(definition: &Definition) -> &[Step] {
    let is_simple = |step: &&Step| matches!(step, Step::Require(..) | Step::Hoist { .. });
    let simple = definition.check.iter().take(MOST_STEPS_IN_HOST).take_while(is_simple).count();
    let last = definition.check[..simple]
        .iter()
        .rposition(|step| matches!(step, Step::Require(_, Reason::TooSmall)));
    &definition.check[..last.filter(|_| definition.report.is_none()).map_or(0, |last| last + 1)]
}
