//! A plan as C-like text.

use crate::algebra::Poly;
use crate::model::print::Names;
use crate::model::{Scop, StmtId};
use crate::plan::{Cut, Kind, Loop, Node, Pack};
use std::fmt::Write;

/// Each loop lists the row of each statement in it, in the statement's iterators `i0`, `i1`, ...
pub fn plan(scop: &Scop, node: &Node) -> String {
    let mut printer = Printer { scop, names: Names::new(scop), text: String::new() };
    printer.node(node, 0, 0);
    printer.text
}

/// On one line, with each loop's row for only its last statement.
pub fn outline(node: &Node) -> String {
    let inner: Vec<_> = node.children().into_iter().map(outline).collect();
    match node {
        Node::Statement(id) => format!("S{}", id.0),
        Node::Loop(own) => format!(
            "{}{}{} {}",
            sharing(own),
            own.rows.values().last().cloned().unwrap_or_default(),
            how(own.kind).replace([',', ' '], ""),
            inner[0]
        ),
        Node::Pack(_) => format!("pack {}", inner[0]),
        Node::Sequence(_) | Node::Split(_) => format!("{{{}}}", inner.join("; ")),
    }
}

fn sharing(own: &Loop) -> &'static str {
    match (own.parallel, own.lag) {
        (true, Some(_)) => "pipelined ",
        (true, None) => "parallel ",
        _ => "",
    }
}

fn how(kind: Kind) -> String {
    match kind {
        Kind::Point { unroll: 1 } => String::new(),
        Kind::Point { unroll } => format!(", unroll {unroll}"),
        Kind::Tile(size) => format!(", tile {size}"),
        Kind::Jam(count) => format!(", jam {count}"),
        Kind::Vector { lanes, count } => format!(", vector {count} x {lanes}"),
    }
}

struct Printer<'a> {
    scop: &'a Scop,
    names: Names,
    text: String,
}

impl Printer<'_> {
    fn line(&mut self, indent: usize, text: &str) {
        let _ = writeln!(self.text, "{}{text}", "  ".repeat(indent));
    }

    fn rows<'r>(&self, rows: impl Iterator<Item = (&'r StmtId, &'r Poly)>) -> String {
        rows.map(|(id, row)| format!("{}: {}", self.names.statement(*id), self.names.poly(row)))
            .collect::<Vec<_>>()
            .join(", ")
    }

    fn node(&mut self, node: &Node, indent: usize, depth: usize) {
        match node {
            Node::Statement(id) => {
                let iterators: Vec<_> = self.scop[*id].iterators().iter().map(Poly::to_string).collect();
                self.line(indent, &format!("{}({});", self.names.statement(*id), iterators.join(", ")));
            }
            Node::Sequence(parts) => parts.iter().for_each(|part| self.node(part, indent, depth)),
            Node::Loop(own @ Loop { rows, kind, body, .. }) => {
                let (sharing, how) = (sharing(own), how(*kind));
                self.line(
                    indent,
                    &format!("{sharing}for (c{depth} = {{{}}}{how}) {{", self.rows(rows.iter())),
                );
                self.node(body, indent + 1, depth + 1);
                self.line(indent, "}");
            }
            Node::Split(split) => {
                let relation = match split.cut {
                    Cut::Before => "before",
                    Cut::UpToEnd => "up to the end of",
                    Cut::Within => "within",
                };
                self.line(
                    indent,
                    &format!("where ({{{}}} {relation} c{}) {{", self.rows(split.rows.iter()), split.depth),
                );
                self.node(&split.first, indent + 1, depth);
                self.line(indent, "} then {");
                self.node(&split.second, indent + 1, depth);
                self.line(indent, "}");
            }
            Node::Pack(Pack { statement, value, copy, body }) => {
                let operand = self.scop[*statement].body.slice([*value]);
                let arrays: Vec<_> =
                    operand.touches().map(|touch| self.names.array(touch.place.array).to_string()).collect();
                let loops: Vec<_> = copy.iter().map(|(depth, _)| format!("c{depth}")).collect();
                self.line(indent, &format!("pack({}; {});", arrays.join(", "), loops.join(", ")));
                self.node(body, indent, depth);
            }
        }
    }
}
