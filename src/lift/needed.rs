//! Finds the values that statements have to compute. Addresses and affine conditions are not among
//! them, since they are polynomials.

use super::locals::check_end_of_life;
use super::statements::{Lifter, unsupported};
use super::uses::Source;
use crate::detect::{Effect, Node, Obstacle, Rejection, effect_of};
use crate::llvm::{Lane, Opcode, Value};
use crate::model::StmtId;

impl Lifter<'_, '_> {
    /// Marks what the effects and the outputs are computed from. Everything else is left out.
    pub fn find_needed(&mut self, escaping: &[Value]) -> Result<(), Rejection> {
        let (graph, exit) = (self.evaluator.graph, self.evaluator.region.exit);
        let (mut roots, mut uses) = (Vec::new(), Vec::new());
        for block in self.control.blocks.clone() {
            for instruction in graph[block].instructions() {
                match effect_of(instruction)? {
                    Effect::None | Effect::Allocate { .. } => {}
                    _ if self.evaluator.replaced.contains_key(&instruction) => {}
                    Effect::Lifetime | Effect::Release | Effect::RestoreStack => {
                        self.control
                            .needs
                            .push((block, check_end_of_life(self.evaluator, instruction, block)?));
                    }
                    Effect::Store => {
                        let lanes = instruction.operand(0).lanes().filter(|(_, count)| *count <= 2);
                        let (_, count) = lanes.ok_or(Obstacle::Type.at(instruction))?;
                        roots.extend((0..count).map(|index| Lane::new(instruction, index)));
                    }
                    Effect::SetsErrno | Effect::Fill | Effect::Copy | Effect::Assign => {
                        roots.push(instruction.lane(0))
                    }
                }
            }
            if self.control.tangle(Node::Block(block)).is_some() && graph.successors(block).len() > 1 {
                uses.push((graph[block].terminator().operand(0).lane(0), self.extent[&block].1));
            }
        }
        self.outputs = graph[exit].phis().chain(escaping.iter().copied()).collect();
        for output in self.outputs.clone() {
            output.ty().ok_or(Obstacle::Type.at(output))?;
            if let Some(id) = self.foreseen_result(output) {
                self.foreseen.insert(output, id);
            } else if self.evaluator.home(output).is_none() {
                uses.extend(self.plan_phi_writes(output.lane(0)));
            } else {
                uses.extend(self.home.get(&output).map(|home| (output.lane(0), *home)));
            }
        }
        self.mark_needed(roots, uses)
    }

    /// `roots` are needed. Each of `uses` is an operand with its user, and needs what computes it.
    fn mark_needed(&mut self, mut roots: Vec<Lane>, mut uses: Vec<(Lane, StmtId)>) -> Result<(), Rejection> {
        loop {
            if let Some(lane) = roots.pop() {
                if !self.needed.insert(lane) {
                    continue;
                }
                let home = self.home[&lane.value];
                let operands = match lane.value.is_phi() && !self.is_selection(lane.value) {
                    true => self.plan_phi_writes(lane),
                    false if self.memory.followed.contains_key(&lane.value) => {
                        vec![(self.memory.followed[&lane.value], home)]
                    }
                    false => self
                        .data_operands(lane.value)?
                        .into_iter()
                        .map(|value| (lane.of(value), home))
                        .collect(),
                };
                uses.extend(operands);
            } else if let Some((lane, user)) = uses.pop() {
                if self.is_candidate(lane) {
                    continue;
                }
                match self.classify(lane, user) {
                    Source::Intra | Source::Inter(_) => roots.push(lane),
                    Source::Unsupported => return Err(Obstacle::Type.at(lane.value)),
                    _ => {}
                }
            } else {
                return Ok(());
            }
        }
    }

    /// The operands that are not addresses.
    fn data_operands(&self, instruction: Value) -> Result<Vec<Value>, Rejection> {
        Ok(match (instruction.opcode(), effect_of(instruction)?) {
            (Some(Opcode::LLVMPHI), _) => {
                self.live_incoming(instruction).into_iter().map(|(_, value)| value).collect()
            }
            (Some(Opcode::LLVMLoad), _) | (_, Effect::Copy | Effect::Assign) => Vec::new(),
            (_, Effect::Store) => vec![instruction.operand(0)],
            (_, Effect::Fill) => vec![instruction.operand(1)],
            (_, Effect::Allocate { .. }) => return Err(Obstacle::Allocation.at(instruction)),
            (Some(Opcode::LLVMGetElementPtr), _) => instruction.operands(),
            _ => instruction.lanewise_operation().ok_or_else(|| unsupported(instruction))?.1,
        })
    }
}
