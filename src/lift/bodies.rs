//! Translates each statement's instructions into a body, with scalars for the values that cross
//! from one statement to another.

use super::control::Control;
use super::linear::{Base, Linear};
use super::memory::{new_array, FlatArray};
use super::statements::{unsupported, Lifter};
use super::uses::Source;
use crate::algebra::Poly;
use crate::detect::{effect_of, BlockId, Effect, Node, Obstacle, Rejection};
use crate::llvm::{Opcode, Value};
use crate::model::*;

type Lifted<T> = Result<T, Rejection>;

/// Where in a statement a translation happens, and on behalf of which instruction.
#[derive(Clone, Copy)]
struct Cursor {
    statement: StmtId,
    cause: Value,
}

impl Lifter<'_, '_> {
    pub fn build_bodies(&mut self) -> Lifted<()> {
        for statement in (0..self.drafts.len()).map(StmtId) {
            for cause in self.drafts[statement.0].instructions.clone() {
                self.instruction(Cursor { statement, cause })?;
            }
            for (phi, choices) in self.drafts[statement.0].phi_writes.clone() {
                let at = Cursor { statement, cause: phi };
                let value = self.selection(at, &choices)?;
                let kind =
                    if self.evaluator.home(phi).is_some() { MemoryKind::Phi } else { MemoryKind::ExitPhi };
                let array = self.scalar(phi, kind)?;
                self.access_scalar(at, array, Some(value), 2);
            }
        }
        for (index, value) in self.outputs.clone().into_iter().enumerate() {
            let kind =
                if self.evaluator.home(value).is_some() { MemoryKind::Value } else { MemoryKind::ExitPhi };
            let array = self.scalar(value, kind)?;
            if let Storage::Scalar { output, .. } = &mut self.arrays[array.0].0.storage {
                *output = Some(index);
            }
            if let Some(&statement) = self.home.get(&value) {
                self.publish(Cursor { statement, cause: value }, value)?;
            }
        }
        Ok(())
    }

    fn push(&mut self, at: Cursor, kind: OpKind, ty: Ty, operands: Vec<OpId>) -> OpId {
        self.drafts[at.statement.0]
            .body
            .push(Op { source: at.cause.source_line(), ..Op::new(kind, ty, operands) })
    }

    fn apply(&mut self, at: Cursor, operation: Operation, ty: Ty, operands: Vec<OpId>) -> OpId {
        self.push(at, OpKind::Apply(operation, FastMath::default()), ty, operands)
    }

    fn constant(&mut self, at: Cursor, value: i128, ty: Ty) -> OpId {
        let id = self.evaluator.invariants.integer(value, ty);
        self.push(at, OpKind::Invariant(id), ty, Vec::new())
    }

    fn rank(&self, at: Cursor, step: usize) -> (usize, usize) {
        (self.position.get(&at.cause).copied().unwrap_or(usize::MAX), step)
    }

    /// The one array for a value in one of its roles.
    fn scalar(&mut self, value: Value, kind: MemoryKind) -> Lifted<ArrayId> {
        if let Some(id) = self.scalars.get(&(value, kind)) {
            return Ok(*id);
        }
        let element = value.ty().ok_or(Obstacle::Type.at(value))?;
        let enters = match kind {
            MemoryKind::Phi => self.evaluator.home(value) == Some(self.evaluator.region.entry()),
            _ => kind == MemoryKind::Value && self.evaluator.home(value).is_none(),
        };
        let storage =
            Storage::Scalar { initial: enters.then(|| self.evaluator.input(value, element)), output: None };
        let array = Array { name: value.name(), kind, element, strides: Vec::new(), storage };
        self.arrays.push((
            array,
            self.position.get(&value).map_or(usize::MAX, |p| 2 * p + usize::from(kind == MemoryKind::Value)),
        ));
        self.scalars.insert((value, kind), ArrayId(self.arrays.len() - 1));
        Ok(ArrayId(self.arrays.len() - 1))
    }

    fn access_scalar(&mut self, at: Cursor, array: ArrayId, stored: Option<OpId>, step: usize) -> OpId {
        let access = Access { rank: self.rank(at, step), ..Access::to(Place::scalar(array)) };
        let kind = if stored.is_some() { OpKind::Store(access) } else { OpKind::Load(access) };
        self.push(at, kind, self.arrays[array.0].0.element, stored.into_iter().collect())
    }

    /// Has the defining statement write the value to its scalar, once.
    fn publish(&mut self, at: Cursor, value: Value) -> Lifted<ArrayId> {
        let (array, rank) = (self.scalar(value, MemoryKind::Value)?, self.rank(at, 1));
        let writes = self.drafts[at.statement.0]
            .body
            .ops
            .iter_mut()
            .filter(|op| op.is_store())
            .filter_map(Op::access_mut);
        match writes.into_iter().find(|access| access.place.array == array) {
            Some(write) => write.rank = write.rank.min(rank),
            None => {
                let stored = self.operand(at, value)?;
                self.access_scalar(at, array, Some(stored), 1);
            }
        }
        Ok(array)
    }

    fn operand(&mut self, at: Cursor, value: Value) -> Lifted<OpId> {
        if let Some(op) = self.drafts[at.statement.0].values.get(&value) {
            return Ok(*op);
        }
        let ty = value.ty().ok_or(Obstacle::Type.at(at.cause))?;
        let op = match self.classify(value, at.statement) {
            Source::Constant(id) | Source::Hoisted(id) | Source::Parameter(id) => {
                self.push(at, OpKind::Invariant(id), ty, Vec::new())
            }
            Source::Counted(linear) => {
                self.control.needs.push((self.drafts[at.statement.0].block, linear.needs));
                match linear.base {
                    Some(Base::Pointer(base)) => {
                        let base = self.push(at, OpKind::Invariant(base), ty, Vec::new());
                        let offset = self.push(at, OpKind::Index(linear.poly), Ty::INDEX, Vec::new());
                        self.apply(at, Operation::Offset, ty, vec![base, offset])
                    }
                    _ => self.push(at, OpKind::Index(linear.poly), ty, Vec::new()),
                }
            }
            Source::ReadOnly(id) if self.evaluator.home(value).is_some() => {
                self.push(at, OpKind::Invariant(id), ty, Vec::new())
            }
            Source::ReadOnly(_) => {
                let array = self.scalar(value, MemoryKind::Value)?;
                self.access_scalar(at, array, None, 1)
            }
            Source::Inter(statement) if self.needed.contains(&value) => {
                let array = self.publish(Cursor { statement, ..at }, value)?;
                self.access_scalar(at, array, None, 1)
            }
            Source::Intra | Source::Inter(_) | Source::Block | Source::Unsupported => {
                return Err(unsupported(value))
            }
        };
        self.drafts[at.statement.0].values.insert(value, op);
        Ok(op)
    }

    fn instruction(&mut self, at: Cursor) -> Lifted<()> {
        let instruction = at.cause;
        if instruction.opcode() == Some(Opcode::LLVMLoad) && instruction.vector_type().is_some() {
            return self.load_lanes(at);
        }
        if !self.needed.contains(&instruction)
            || self.drafts[at.statement.0].values.contains_key(&instruction)
        {
            return Ok(());
        }
        let ty = instruction.ty().ok_or(Obstacle::Type.at(instruction));
        let op = match (instruction.opcode(), effect_of(instruction)?) {
            (_, effect @ (Effect::Fill | Effect::Copy)) => return self.block_operation(at, effect),
            (_, Effect::Store) => {
                let value = self.operand(at, instruction.operand(0))?;
                let ty = self.drafts[at.statement.0].body[value].ty;
                self.access_memory(at, instruction.operand(1), Poly::default(), ty, Some(value))?
            }
            (Some(Opcode::LLVMLoad), _) => {
                self.access_memory(at, instruction.operand(0), Poly::default(), ty?, None)?
            }
            (Some(Opcode::LLVMPHI), _) if self.is_selection(instruction) => {
                self.selection(at, &self.live_incoming(instruction))?
            }
            (Some(Opcode::LLVMPHI), _) => {
                let array = self.scalar(instruction, MemoryKind::Phi)?;
                self.access_scalar(at, array, None, 3)
            }
            (Some(Opcode::LLVMGetElementPtr), _) => self.computed_address(at)?,
            _ => {
                let (operation, operands) =
                    instruction.operation().ok_or_else(|| unsupported(instruction))?;
                let operands =
                    operands.into_iter().map(|operand| self.operand(at, operand)).collect::<Lifted<_>>()?;
                let can_harm = operation.is_integer_division() || operation.errno() != Errno::Never;
                let guard = if can_harm { self.guard(at)? } else { None };
                let op = self.push(at, OpKind::Apply(operation, instruction.fast_math()), ty?, operands);
                self.drafts[at.statement.0].body.ops[op.0].guard = guard;
                op
            }
        };
        self.drafts[at.statement.0].values.insert(instruction, op);
        Ok(())
    }

    /// Front ends pass small structures as vectors. Each lane that is used becomes a load.
    fn load_lanes(&mut self, at: Cursor) -> Lifted<()> {
        let (ty, lanes) = at.cause.vector_type().ok_or(Obstacle::Type)?;
        let users = self.drafts[at.statement.0].instructions.clone();
        for user in users.into_iter().filter(|user| user.opcode() == Some(Opcode::LLVMExtractElement)) {
            let lane = user.operand(1).as_integer().filter(|lane| (0..lanes as i128).contains(lane));
            if let Some(lane) = lane.filter(|_| user.operand(0) == at.cause && self.needed.contains(&user)) {
                let op = self.access_memory(at, at.cause.operand(0), (lane * ty.bytes()).into(), ty, None)?;
                self.drafts[at.statement.0].values.insert(user, op);
            }
        }
        Ok(())
    }

    fn computed_address(&mut self, at: Cursor) -> Lifted<OpId> {
        let (constant, scaled) =
            at.cause.byte_offsets(self.evaluator.module()).ok_or(Obstacle::Type.at(at.cause))?;
        let mut offset = self.constant(at, constant, Ty::INDEX);
        for (index, scale) in scaled {
            let mut term = self.operand(at, index)?;
            match index.ty() {
                Some(Ty::INDEX) => {}
                Some(Ty::Int(..64)) => {
                    term = self.apply(at, Operation::Cast(Cast::SExt), Ty::INDEX, vec![term])
                }
                _ => return Err(Obstacle::Type.at(at.cause)),
            }
            let scale = self.constant(at, scale, Ty::INDEX);
            term = self.apply(at, Operation::Binary(Binary::Mul), Ty::INDEX, vec![term, scale]);
            offset = self.apply(at, Operation::Binary(Binary::Add), Ty::INDEX, vec![offset, term]);
        }
        let base = self.operand(at, at.cause.operand(0))?;
        Ok(self.apply(at, Operation::Offset, Ty::Pointer, vec![base, offset]))
    }

    fn address(&self, at: Cursor, pointer: Value) -> Lifted<&Linear> {
        self.memory.addresses.get(&(at.cause, pointer)).ok_or(Obstacle::Subscript.at(at.cause))
    }

    fn access_memory(
        &mut self,
        at: Cursor,
        pointer: Value,
        extra: Poly,
        ty: Ty,
        stored: Option<OpId>,
    ) -> Lifted<OpId> {
        let address = self.address(at, pointer)?.clone();
        let base = address.base.expect("a pointer has a base");
        if matches!(ty, Ty::Int(bits) if i128::from(bits) != ty.bytes() * 8) {
            return Err(Obstacle::Instruction("an access to an integer of unusual width").at(at.cause));
        }
        let flat = match self.flat_arrays.iter().position(|flat| flat.holds(&base)) {
            Some(known) => known,
            None => {
                self.arrays.push((new_array(self.evaluator, &base, ty)?, 2 * self.rank(at, 0).0));
                self.flat_arrays.push(FlatArray {
                    id: ArrayId(self.arrays.len() - 1),
                    base: base.clone(),
                    hints: Default::default(),
                });
                self.flat_arrays.len() - 1
            }
        };
        self.flat_arrays[flat].hints.extend(address.strides);
        self.control.needs.push((self.drafts[at.statement.0].block, address.needs));
        let row = if let Base::Row(_, row) = base { Some(row) } else { None };
        let is_plain =
            extra.is_zero() && matches!(at.cause.opcode(), Some(Opcode::LLVMLoad | Opcode::LLVMStore));
        let align = if is_plain { at.cause.alignment().min(ty.bytes() as u32) } else { 1 };
        let place = Place {
            array: self.flat_arrays[flat].id,
            subscripts: row.into_iter().chain([address.poly + extra]).collect(),
        };
        let access = Access { place, original: None, align, rank: self.rank(at, 0) };
        let guard = self.guard(at)?;
        let op = self.push(
            at,
            if stored.is_some() { OpKind::Store(access) } else { OpKind::Load(access) },
            ty,
            stored.into_iter().collect(),
        );
        self.drafts[at.statement.0].body.ops[op.0].guard = guard;
        Ok(op)
    }

    /// `memset`, `memcpy` or `memmove`, as a loop over the elements that other accesses use.
    fn block_operation(&mut self, at: Cursor, effect: Effect) -> Lifted<()> {
        let (call, block) = (at.cause, self.drafts[at.statement.0].block);
        let reject = || Obstacle::Instruction("a memset or memcpy whose length is not linear").at(call);
        let bits = super::evaluate::bits(call.operand(2)).map_err(|_| reject())?;
        let length =
            self.evaluator.value(call.operand(2), Some(block)).map_err(|_| reject())?.exactly_unsigned(bits);
        let pointers = &call.operands()[..if effect == Effect::Copy { 2 } else { 1 }];
        let addresses =
            pointers.iter().map(|pointer| self.address(at, *pointer).cloned()).collect::<Lifted<Vec<_>>>()?;
        let element = addresses.iter().find_map(|address| self.memory.element(address.base.as_ref()?));
        let byte = call.operand(1).as_integer();
        let fits = |ty: &Ty| {
            let whole = addresses
                .iter()
                .map(|address| &address.poly)
                .chain([&length.poly])
                .all(|p| p.content() % ty.bytes() == 0);
            whole && ty.has_vectors() && *ty != Ty::BOOL && (effect == Effect::Copy || byte.is_some())
        };
        let ty = element.into_iter().chain([64, 32, 16].map(Ty::Int)).find(fits).unwrap_or(Ty::Int(8));
        let count = self.evaluator.name_invariant_parts(&length.poly.floor_div(ty.bytes()));
        if !count.is_affine() {
            return Err(reject());
        }
        let is_move = call.callee().is_some_and(|callee| callee.name().starts_with("llvm.memmove"));
        let mut element = Poly::iter(self.evaluator.depth(block));
        if is_move && self.flat_base_matches(&addresses) {
            match (&addresses[0].poly - &addresses[1].poly)
                .as_constant()
                .filter(|_| addresses[0].base == addresses[1].base)
            {
                Some(1..) => element = &count - 1 - element,
                Some(_) => {}
                None => {
                    return Err(
                        Obstacle::Instruction("a memmove by a variable distance within one array").at(call)
                    )
                }
            }
        }
        self.control.needs.push((block, length.needs));
        self.drafts[at.statement.0].repeats = Some(count);
        let offset = element * ty.bytes();
        let value = match (effect, byte) {
            (Effect::Copy, _) => self.access_memory(at, call.operand(1), offset.clone(), ty, None)?,
            (_, Some(byte)) => self.constant(
                at,
                i128::from(u64::from_ne_bytes([byte as u8; 8]) >> (64 - 8 * ty.bytes())),
                ty,
            ),
            _ => self.operand(at, call.operand(1))?,
        };
        self.access_memory(at, call.operand(0), offset, ty, Some(value)).map(drop)
    }

    fn flat_base_matches(&self, addresses: &[Linear]) -> bool {
        matches!(addresses, [Linear { base: Some(a), .. }, Linear { base: Some(b), .. }] if super::memory::same_array(a, b))
    }

    /// The value that arrives at the PHI `at.cause` along whichever of these edges is taken.
    fn selection(&mut self, at: Cursor, choices: &[(BlockId, Value)]) -> Lifted<OpId> {
        let to = at.cause.block().and_then(|block| self.evaluator.graph.id(block)).expect("a reachable PHI");
        let ((_, last), others) = choices.split_last().ok_or(Obstacle::Type)?;
        let mut merged = self.operand(at, *last)?;
        for (from, value) in others {
            let node = self.tangled_source(*from, to).expect("only a tangle has several edges to one PHI");
            let value = self.operand(at, *value)?;
            let ty = self.drafts[at.statement.0].body[value].ty;
            merged = match self.edge_taken(at, node, to)? {
                Some(taken) => self.apply(at, Operation::Select, ty, vec![taken, value, merged]),
                None => value,
            };
        }
        Ok(merged)
    }

    /// Whether the block of `at.cause` runs; `None` if it always does.
    fn guard(&mut self, at: Cursor) -> Lifted<Option<OpId>> {
        let block = self.evaluator.home(at.cause).expect("an instruction of the region");
        self.reached(at, Node::Block(block))
    }

    fn reached(&mut self, at: Cursor, node: Node) -> Lifted<Option<OpId>> {
        if let Some(known) = self.drafts[at.statement.0].reaches.get(&node) {
            return Ok(*known);
        }
        let (graph, to) = (self.evaluator.graph, node.entry());
        let result = if self.control.is_conditional(node) {
            let peers =
                self.control.tangle(node).map(|tangle| tangle.segment.nodes.clone()).unwrap_or_default();
            let leads_here = |peer: &Node| {
                graph.edges(*peer).iter().any(|edge| edge.1 == to && self.control.can_take(edge.0, to))
            };
            let sources: Vec<_> =
                peers.into_iter().take_while(|peer| *peer != node).filter(leads_here).collect();
            let edges = sources
                .into_iter()
                .map(|peer| self.edge_taken(at, peer, to))
                .collect::<Lifted<Option<Vec<_>>>>()?;
            edges.and_then(|edges| {
                edges
                    .into_iter()
                    .reduce(|a, b| self.apply(at, Operation::Binary(Binary::Or), Ty::BOOL, vec![a, b]))
            })
        } else {
            let around = Control::nodes_around(self.evaluator, to).skip_while(|other| *other != node).nth(1);
            around.map(|outer| self.reached(at, outer)).transpose()?.flatten()
        };
        self.drafts[at.statement.0].reaches.insert(node, result);
        Ok(result)
    }

    fn edge_taken(&mut self, at: Cursor, from: Node, to: BlockId) -> Lifted<Option<OpId>> {
        let (graph, reached) = (self.evaluator.graph, self.reached(at, from)?);
        let Node::Block(from) = from else { return Ok(reached) };
        if graph.successors(from).len() == 1 {
            return Ok(reached);
        }
        let (end, targets) = (graph[from].terminator(), graph[from].successors());
        let (mut test, is_first) = (self.operand(at, end.operand(0))?, targets[0] == graph[to]);
        let mut negate = !is_first;
        if end.opcode() == Some(Opcode::LLVMSwitch) {
            let (selector, mut any) = (test, self.constant(at, 0, Ty::BOOL));
            for index in (1..targets.len()).filter(|index| (targets[*index] == graph[to]) != is_first) {
                let label = self.operand(at, graph[from].case_value(index))?;
                let matches =
                    self.apply(at, Operation::Compare(Predicate::EQ), Ty::BOOL, vec![selector, label]);
                any = self.apply(at, Operation::Binary(Binary::Or), Ty::BOOL, vec![any, matches]);
            }
            (test, negate) = (any, is_first);
        }
        if negate {
            let one = self.constant(at, 1, Ty::BOOL);
            test = self.apply(at, Operation::Binary(Binary::Xor), Ty::BOOL, vec![test, one]);
        }
        // A selection, since the test is arbitrary where its block does not run.
        let never = self.constant(at, 0, Ty::BOOL);
        Ok(Some(
            reached.map_or(test, |reached| {
                self.apply(at, Operation::Select, Ty::BOOL, vec![reached, test, never])
            }),
        ))
    }
}
