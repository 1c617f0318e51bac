//! Fortran's array descriptors (`CFI_cdesc_t`), and the array assignments that flang leaves to its run-time
//! library: to a whole allocatable array, and between sections that might overlap.
//!
//! The call is modelled as loops that copy each element. That is all it does if the target is allocated and
//! has the shape of the source, which the run-time check asks for, and if the copy never reads its own stores.

use super::evaluate::Evaluator;
use super::linear::{Base, Evaluated, Linear, ensure, or_opaque};
use super::locals::leads_to_local;
use crate::algebra::{Cond, Poly};
use crate::detect::{BlockId, Effect, Extent, Obstacle, Rejection, effect_of};
use crate::llvm::{Opcode, Value};
use crate::model::{Cast, Invariant, InvariantId, Operation, Scop, Touch, Ty, lexicographically_less};

// Offsets in bytes. The last two are those of the first dimension.
const ADDRESS: i128 = 0;
const ELEMENT_BYTES: i128 = 8;
const RANK: i128 = 20;
const TYPE_CODE: i128 = 21;
const ATTRIBUTE: i128 = 22;
const EXTENT: i128 = 32;
pub const FIRST_STRIDE: i128 = 40;
const DIMENSION_BYTES: i128 = 24;

const HIGHEST_RANK: i128 = 4;

pub struct Assignment {
    pub element: Ty,
    /// Of its loops, outermost first.
    pub counts: Vec<Poly>,
    /// The target and the source, in terms of those loops.
    pub addresses: [Linear; 2],
}

/// What a descriptor says.
struct Described {
    start: Linear,
    type_code: i128,
    /// The extents and the strides in bytes, fastest first.
    dimensions: Vec<(Linear, Linear)>,
}

impl Described {
    /// In loops that start at `depth`.
    fn address(&self, depth: usize) -> Evaluated<Linear> {
        self.dimensions.iter().rev().enumerate().try_fold(
            self.start.clone(),
            |sum, (inner, (extent, stride))| {
                let counter = Linear::default().with_poly(Poly::iter(depth + inner));
                sum.and_needs(&extent.needs).plus(&counter.times(stride)?)
            },
        )
    }
}

fn element_type(code: i128) -> Evaluated<Ty> {
    or_opaque(match code {
        7..=10 => Some(Ty::Int(8 << (code - 7))),
        27 => Some(Ty::Float),
        28 => Some(Ty::Double),
        _ => None,
    })
}

impl Evaluator<'_> {
    /// The stores that fill in a descriptor, if it is made for this call alone.
    fn descriptor_stores(&self, call: Value, descriptor: Value) -> Option<Vec<Value>> {
        let block = self.home(call)?;
        let leads_here =
            |other| self.graph.level(other) == self.graph.level(block) && self.graph.dominates(other, block);
        let earlier = self
            .region
            .instructions(self.graph)
            .take_while(|each| *each != call)
            .filter(|each| self.home(*each).is_some_and(leads_here));
        let fills = |each: &Value| {
            each.opcode() == Some(Opcode::LLVMStore)
                && self.constant_offset_from(each.operand(1)).0 == descriptor
        };
        let stores = Vec::from_iter(earlier.filter(fills));
        let is_filled_by = |user: Value, pointer: Value| stores.contains(&user) && user.operand(0) != pointer;
        let is_private = descriptor.uses().map(|edge| edge.user()).all(|user| match user.opcode() {
            Some(Opcode::LLVMGetElementPtr) => user.uses().all(|edge| is_filled_by(edge.user(), user)),
            _ => is_filled_by(user, descriptor) || user == call && call.operand(0) != call.operand(1),
        });
        (descriptor.opcode() == Some(Opcode::LLVMAlloca) && is_private).then_some(stores)
    }

    /// New code makes no call, and so needs no descriptor for one.
    pub fn leave_out_descriptors(&mut self) {
        for call in self.region.instructions(self.graph).filter(|each| effect_of(*each) == Ok(Effect::Assign))
        {
            let stores = [0, 1].map(|position| self.descriptor_stores(call, call.operand(position)));
            self.replaced.extend(stores.into_iter().flatten().flatten().map(|store| (store, Vec::new())));
        }
    }

    fn described_by(&mut self, stores: &[Value], block: BlockId) -> Evaluated<Described> {
        let offsets =
            Vec::from_iter(stores.iter().map(|store| self.constant_offset_from(store.operand(1)).1));
        let field = |offset: i128, ty: Ty| {
            let position = offsets.iter().rposition(|other| *other == offset);
            or_opaque(
                position.map(|position| stores[position].operand(0)).filter(|value| value.ty() == Some(ty)),
            )
        };
        let [rank, type_code, attribute] =
            [RANK, TYPE_CODE, ATTRIBUTE].map(|offset| or_opaque(field(offset, Ty::Int(8))?.as_integer()));
        let (rank, type_code) = (rank?, type_code?);
        let bytes = field(ELEMENT_BYTES, Ty::INDEX)?.as_integer();
        ensure(
            (1..=HIGHEST_RANK).contains(&rank)
                && attribute? == 0
                && bytes == Some(element_type(type_code)?.bytes()),
        )?;
        let start = self.value(field(ADDRESS, Ty::Pointer)?, Some(block))?;
        let mut size = |offset: i128| {
            let size = self.value(field(offset, Ty::INDEX)?, Some(block))?.exactly_signed(64);
            ensure(!size.poly.varies()).map(|()| size)
        };
        let dimension =
            |at: i128| Ok((size(EXTENT + at * DIMENSION_BYTES)?, size(FIRST_STRIDE + at * DIMENSION_BYTES)?));
        Ok(Described { start, type_code, dimensions: (0..rank).map(dimension).collect::<Evaluated<_>>()? })
    }

    /// An allocatable target, whose descriptor the call reads. It is assumed to be dense and like the source.
    fn allocated(&mut self, call: Value, source: &Described) -> Evaluated<Described> {
        let (pointer, position) = self.constant_offset_from(call.operand(0));
        let is_written = self.writers.iter().any(|(_, object)| *object == pointer.underlying_object());
        ensure(!is_written && self.rotations.loads.is_empty())?;
        let base = or_opaque(self.invariant(pointer).filter(|base| !leads_to_local(self, *base)))?;
        let field = |this: &mut Self, offset: i128, ty: Ty| {
            let id =
                this.invariants.intern(Invariant::Load { base, offset: position + offset }, ty, String::new);
            this.sites.push((id, call, Poly::default()));
            id
        };
        let (address, type_code) = (field(self, ADDRESS, Ty::Pointer), source.type_code);
        let mut start = Linear::pointer(Base::Pointer(address));
        start.require(
            self.apply(Operation::Cast(Cast::PtrToInt), vec![address], Ty::INDEX).poly(),
            1,
            i64::MAX,
        );
        start.require(field(self, TYPE_CODE, Ty::Int(8)).poly() - type_code, 0, 0);
        let (mut dimensions, mut dense) = (Vec::new(), Linear::constant(element_type(type_code)?.bytes()));
        for at in 0..source.dimensions.len() as i128 {
            let [extent, stride] =
                [EXTENT, FIRST_STRIDE].map(|offset| field(self, offset + at * DIMENSION_BYTES, Ty::INDEX));
            start.require(stride.poly() - &dense.poly, 0, 0);
            let extent = self.parameter(extent);
            dimensions.push((extent.clone(), dense.clone()));
            dense = dense.times(&extent)?;
        }
        Ok(Described { start, type_code, dimensions })
    }

    pub fn assignment(&mut self, call: Value) -> Evaluated<Assignment> {
        ensure(self.region.extent == Extent::Nest)?;
        let block = or_opaque(self.home(call))?;
        let source = self.described_by(&or_opaque(self.descriptor_stores(call, call.operand(1)))?, block)?;
        let mut target = match self.descriptor_stores(call, call.operand(0)) {
            Some(stores) => self.described_by(&stores, block)?,
            None => self.allocated(call, &source)?,
        };
        ensure(target.type_code == source.type_code && target.dimensions.len() == source.dimensions.len())?;
        let mut counts = Vec::new();
        for ((own, _), (extent, _)) in target.dimensions.iter().zip(&source.dimensions) {
            target.start.require(&own.poly - &extent.poly, 0, 0);
            self.extents.extend(InvariantId::among(extent.poly.variables()));
            counts.insert(0, self.name_invariant_parts(&extent.poly));
        }
        let addresses = [target.address(self.depth(block))?, source.address(self.depth(block))?];
        Ok(Assignment { element: element_type(source.type_code)?, counts, addresses })
    }
}

/// Fails if an assignment's loops would read an element that they have stored. Each of `assignments` is the
/// position of a call, and the number of loops around it.
pub fn check_assignments(scop: &Scop, assignments: &[(usize, usize)]) -> Result<(), Rejection> {
    for (statement, &(call, outer)) in
        scop.statements.iter().flat_map(|own| assignments.iter().map(move |each| (own, each)))
    {
        let is_copy =
            |touch: &Touch| statement.body[touch.op].access().is_some_and(|access| access.rank == (call, 0));
        let find =
            |writes: bool| statement.body.touches().filter(is_copy).find(|touch| touch.writes == writes);
        let Some((load, store)) = find(false).zip(find(true)).filter(|(a, b)| a.place.array == b.place.array)
        else {
            continue;
        };
        let (depth, earlier) = (statement.depth(), statement.iterators());
        let later = Vec::from_iter(earlier.iter().map(|iterator| iterator.shift_iterators(depth)));
        let is_one_call = Cond::all((0..outer).map(|level| Cond::equal(&earlier[level], &later[level])));
        let meet = Cond::all([
            is_one_call,
            lexicographically_less(&earlier, &later, false),
            scop.collide(store, depth, load),
        ]);
        if !statement.domain.product(&statement.domain).such_that(&meet).is_empty()? {
            return Err(
                Obstacle::Instruction("an assignment between sections of an array that may overlap").into()
            );
        }
    }
    Ok(())
}
