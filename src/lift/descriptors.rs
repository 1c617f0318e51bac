//! Fortran's array descriptors (`CFI_cdesc_t`), and the assignment of a whole allocatable array, which
//! flang leaves to its run-time library.
//!
//! The call is modelled as loops that copy each element. That is all it does if the target is allocated and
//! has the shape of the source, so the run-time check asks for both.

use super::evaluate::Evaluator;
use super::linear::{ensure, or_opaque, Base, Evaluated, Linear};
use super::locals::leads_to_local;
use super::memory::same_array;
use crate::algebra::Poly;
use crate::detect::{effect_of, Effect};
use crate::llvm::{Opcode, Value};
use crate::model::{Cast, Invariant, InvariantId, Operation, Ty};

// Offsets in bytes. The last two are those of the first dimension.
const ADDRESS: i128 = 0;
const ELEMENT_BYTES: i128 = 8;
const RANK: i128 = 20;
const TYPE_CODE: i128 = 21;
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

fn element_type(code: i128, bytes: i128) -> Option<Ty> {
    let ty = match code {
        7..=10 => Ty::Int(8 << (code - 7)),
        27 => Ty::Float,
        28 => Ty::Double,
        _ => return None,
    };
    (ty.bytes() == bytes).then_some(ty)
}

impl Evaluator<'_> {
    /// The stores that fill in the source's descriptor, if that is made for this call alone.
    fn descriptor_stores(&self, call: Value) -> Option<Vec<Value>> {
        let (descriptor, block) = (call.operand(1), self.home(call)?);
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
            _ => is_filled_by(user, descriptor) || user == call && call.operand(0) != descriptor,
        });
        (descriptor.opcode() == Some(Opcode::LLVMAlloca) && is_private).then_some(stores)
    }

    /// New code makes no call, and so needs no descriptor for one.
    pub fn leave_out_descriptors(&mut self) {
        for call in self.region.instructions(self.graph).filter(|each| effect_of(*each) == Ok(Effect::Assign))
        {
            let stores = self.descriptor_stores(call).unwrap_or_default();
            self.replaced.extend(stores.into_iter().map(|store| (store, Vec::new())));
        }
    }

    /// A field of the target's descriptor, as a load that the call makes.
    fn target_field(&mut self, call: Value, field: i128, ty: Ty) -> Evaluated<InvariantId> {
        let (pointer, start) = self.constant_offset_from(call.operand(0));
        let base = or_opaque(self.invariant(pointer).filter(|base| !leads_to_local(self, *base)))?;
        let id = self.invariants.intern(Invariant::Load { base, offset: start + field }, ty, String::new);
        self.sites.push((id, call, Poly::default()));
        Ok(id)
    }

    pub fn assignment(&mut self, call: Value) -> Evaluated<Assignment> {
        let (block, stores) = (or_opaque(self.home(call))?, or_opaque(self.descriptor_stores(call))?);
        let offsets =
            Vec::from_iter(stores.iter().map(|store| self.constant_offset_from(store.operand(1)).1));
        let source = |field: i128, ty: Ty| {
            let position = offsets.iter().rposition(|offset| *offset == field);
            or_opaque(
                position.map(|position| stores[position].operand(0)).filter(|value| value.ty() == Some(ty)),
            )
        };
        let constant = |field, ty| or_opaque(source(field, ty)?.as_integer());
        let (rank, code) = (constant(RANK, Ty::Int(8))?, constant(TYPE_CODE, Ty::Int(8))?);
        let element = or_opaque(element_type(code, constant(ELEMENT_BYTES, Ty::INDEX)?))?;
        ensure((1..=HIGHEST_RANK).contains(&rank))?;

        let start = self.target_field(call, ADDRESS, Ty::Pointer)?;
        let (mut to, mut from) =
            (Linear::pointer(Base::Pointer(start)), self.value(source(ADDRESS, Ty::Pointer)?, Some(block))?);
        ensure(to.base.iter().zip(&from.base).all(|(a, b)| !same_array(a, b)))?;
        to.require(self.apply(Operation::Cast(Cast::PtrToInt), vec![start], Ty::INDEX).poly(), 1, i64::MAX);
        to.require(self.target_field(call, TYPE_CODE, Ty::Int(8))?.poly() - code, 0, 0);
        let (mut counts, mut dense) = (Vec::new(), Linear::constant(element.bytes()));
        for dimension in 0..rank {
            let fields = [EXTENT, FIRST_STRIDE].map(|field| field + dimension * DIMENSION_BYTES);
            let [count, stride] = fields
                .map(|field| Ok(self.value(source(field, Ty::INDEX)?, Some(block))?.exactly_signed(64)));
            let [own_count, own_stride] = fields.map(|field| self.target_field(call, field, Ty::INDEX));
            let (count, stride, own_count): (Linear, Linear, _) =
                (count?, stride?, self.parameter(own_count?));
            ensure(!count.poly.varies() && !stride.poly.varies())?;
            to.require(&own_count.poly - &count.poly, 0, 0);
            to.require(own_stride?.poly() - &dense.poly, 0, 0);
            let counter =
                Linear::default().with_poly(Poly::iter(self.depth(block) + (rank - 1 - dimension) as usize));
            to =
                to.plus(&counter.clone().times(&dense)?)?.and_needs(&count.needs).and_needs(&own_count.needs);
            from = from.plus(&counter.times(&stride)?)?;
            dense = dense.times(&own_count)?;
            self.extents.extend(InvariantId::among(count.poly.variables()));
            counts.insert(0, self.name_invariant_parts(&count.poly));
        }
        Ok(Assignment { element, counts, addresses: [to, from] })
    }
}
