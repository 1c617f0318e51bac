//! A function's control flow for graphviz, with its SCoPs, statements and rejections marked.

use super::analysis::Model;
use crate::detect::{Finding, Graph};
use crate::llvm::{Block, Value};
use crate::model::print::Names;
use std::collections::HashMap;

/// In characters. Longer labels make the picture wider than a screen.
const LABEL_WIDTH: usize = 44;

fn quoted(lines: &[String]) -> String {
    let escaped: Vec<_> = lines.iter().map(|line| line.replace('\\', "\\\\").replace('"', "\\\"")).collect();
    format!("\"{}\"", escaped.join("\\n"))
}

fn wrapped(text: &str) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < LABEL_WIDTH => *line += &format!(" {word}"),
            _ => lines.push(word.into()),
        }
    }
    lines
}

/// The statements that each block's instructions have gone into.
fn statements_of_blocks(model: &Model) -> HashMap<Block, Vec<String>> {
    let (scop, uses) = (model.scop(), &model.lifted.uses);
    let (names, mut found) = (Names::new(scop), HashMap::<Block, Vec<String>>::new());
    for id in scop.ids() {
        let name = scop[id].name.as_str();
        // The later parts of a split statement have a number after its name.
        let is_whole = uses.iter().any(|operand| operand.statement == name);
        let whole = if is_whole { name } else { name.rsplit_once('_').map_or(name, |(whole, _)| whole) };
        // A PHI stands in the block after the one that uses its operand.
        let users = uses.iter().filter(|operand| operand.statement == whole).map(|operand| operand.user);
        for block in users.filter(|user| !user.is_phi()).filter_map(Value::block) {
            let listed = found.entry(block).or_default();
            if !listed.iter().any(|other| other == names.statement(id)) {
                listed.push(names.statement(id).into());
            }
        }
    }
    found
}

/// Each of `findings` comes before those that lie inside it.
pub fn render(graph: &Graph, findings: &[&Finding<Model>]) -> String {
    let blocks: Vec<_> = graph.function.blocks().collect();
    let numbers: HashMap<_, _> = blocks.iter().enumerate().map(|(number, block)| (*block, number)).collect();
    let models = findings.iter().filter_map(|finding| finding.outcome.as_ref().ok());
    let statements: HashMap<_, _> = models.flat_map(statements_of_blocks).collect();
    let title = quoted(&[graph.function.name()]);
    let mut lines = vec![
        format!("digraph {title} {{"),
        format!("graph [label={title}, labelloc=t, newrank=true, fontname=Helvetica];"),
        "node [shape=box, style=filled, fillcolor=white, fontname=Helvetica];".into(),
    ];
    for (number, block) in blocks.iter().enumerate() {
        let own = statements.get(block).map_or(&[][..], Vec::as_slice);
        let label = quoted(&[&[block.as_value().label()], own].concat());
        let fill = if own.is_empty() { "" } else { ", fillcolor=\"#9fd89f\"" };
        lines.push(format!("b{number} [label={label}{fill}];"));
    }
    let mut open = Vec::<&Finding<Model>>::new();
    for (index, finding) in findings.iter().enumerate() {
        let Finding { region, outcome } = finding;
        while open.pop_if(|outer| !outer.region.blocks.contains(&region.entry())).is_some() {
            lines.push("}".into());
        }
        let (label, fill, border) = match outcome {
            Ok(_) => (vec![format!("SCoP {}", region.name(graph))], "#e3f5e3", "#2e7d32"),
            Err(rejection) => (wrapped(&format!("Rejected: {rejection}")), "#fde7e7", "#c62828"),
        };
        let label = quoted(&label);
        lines.push(format!("subgraph cluster_{index} {{"));
        lines.push(format!("graph [label={label}, style=filled, fillcolor=\"{fill}\", color=\"{border}\"];"));
        lines.extend(region.blocks.iter().map(|block| format!("b{};", numbers[&graph[*block]])));
        open.push(finding);
    }
    lines.extend(open.iter().map(|_| "}".into()));
    for (number, block) in blocks.iter().enumerate() {
        for successor in block.successors() {
            let is_back = graph.id(*block).is_some() && graph.analyses.dominates(successor, *block);
            let style = if is_back { " [style=dashed, constraint=false]" } else { "" };
            lines.push(format!("b{number} -> b{}{style};", numbers[&successor]));
        }
    }
    lines.join("\n") + "\n}\n"
}
