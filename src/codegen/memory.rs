//! Loads and stores of scalars and vectors. No lane whose guard is false touches its address.

use super::Generator;
use super::check::nowhere;
use crate::algebra::Poly;
use crate::llvm::{Shape, Value};
use crate::loops::{LANE, Transfer};
use crate::model::{ArrayId, Cast, Place, Storage, Ty};
use std::collections::HashMap;

/// The addresses that a run has computed: from an array or a row's pointer, at an offset.
pub type Pointers = HashMap<(ArrayId, Option<Value>, Poly), Value>;

/// The values of a transfer's `guard` and `in_domain`.
#[derive(Clone, Copy)]
pub struct Guards {
    access: Option<Value>,
    row: Option<Value>,
    /// If the guard holds in the first so many lanes, and they are to be moved in pieces.
    leading: Option<usize>,
}

impl Guards {
    pub fn of(transfer: &Transfer, results: &[Value], leading: Option<usize>) -> Self {
        let [access, row] = [transfer.guard, transfer.in_domain].map(|step| step.map(|step| results[step.0]));
        Self { access, row, leading }
    }
}

#[derive(PartialEq)]
enum Pattern {
    Forward,
    Backward,
    /// Every so many elements.
    Interleaved(usize),
    Scattered,
}

impl Generator<'_> {
    fn pattern(&self, transfer: &Transfer) -> Pattern {
        let (program, place) = (&self.definition.program, &transfer.place);
        match program.arrays[place.array.0].stride(&place.subscripts, &LANE, transfer.ty) {
            _ if transfer.lanes == 1 => Pattern::Forward,
            Some(1) => Pattern::Forward,
            Some(-1) => Pattern::Backward,
            Some(stride) if program.target.interleaves(transfer.ty, stride) => {
                Pattern::Interleaved(stride as usize)
            }
            _ => Pattern::Scattered,
        }
    }

    /// A vector with lane `n` of `value` at `n * stride`, and zeros between.
    fn spaced(&self, value: Value, stride: usize) -> Value {
        let lanes = value.shape().1;
        let source = |lane: usize| if lane.is_multiple_of(stride) { lane / stride } else { lanes };
        self.builder.shuffle(
            value,
            self.builder.zero(value.shape()),
            &Vec::from_iter((0..lanes * stride).map(source)),
        )
    }

    fn spaced_mask(&self, guard: Option<Value>, lanes: usize, stride: usize) -> Value {
        self.spaced(self.builder.splat(guard.unwrap_or(self.builder.integer(1, Ty::BOOL)), lanes), stride)
    }

    /// The address of one lane. `guard` covers the load of a row's pointer.
    fn address(
        &mut self,
        place: &Place,
        lane: usize,
        guard: Option<Value>,
        pointers: &mut Pointers,
    ) -> Value {
        let (builder, array) = (self.builder, &self.definition.program.arrays[place.array.0]);
        let place = place.map(|subscript| subscript.replace(&LANE, &(lane as i128).into()));
        let (mut pointer, mut row) = (self.bases[place.array.0].expect("an array with storage"), None);
        if let Storage::Rows(field) = array.storage {
            let slot = builder.offset(pointer, self.values.poly(&field.position(&place.subscripts[0])));
            let load = |slot| builder.load_unchanging(Ty::Pointer, slot);
            pointer = match guard.map(|guard| builder.any(guard)) {
                None => load(slot),
                // Even with no lane in use, a masked access to an unmapped page takes hundreds of cycles.
                Some(exists) => {
                    builder.select(exists, load(builder.select(exists, slot, nowhere(builder))), pointer)
                }
            };
            row = Some(pointer);
        }
        let mut offset = Poly::default();
        for part in self.values.by_depth(&array.offset(&place.subscripts)) {
            offset = offset + &part;
            // All rows share one moving offset. LLVM would give each a pointer to advance, or chain them.
            let moves = self.hot.as_ref().is_some_and(|hot| part.contains(hot));
            pointer = *pointers.entry((place.array, row, offset.clone())).or_insert_with(|| {
                let bytes = self.values.poly(&part);
                builder.offset(pointer, if moves { builder.opaque(bytes) } else { bytes })
            });
        }
        pointer
    }

    /// A lane's address, or `spare` where its guard is false. Hardware gathers and scatters are
    /// slower than this on most processors.
    fn guarded_address(
        &mut self,
        place: &Place,
        lane: usize,
        guards: Guards,
        spare: Value,
        pointers: &mut Pointers,
    ) -> Value {
        let builder = self.builder;
        let in_lane = |guard: Value| if guard.shape().1 > 1 { builder.extract(guard, lane) } else { guard };
        let (guard, pointer) =
            (guards.access.map(in_lane), self.address(place, lane, guards.row.map(in_lane), pointers));
        guard.map_or(pointer, |guard| builder.select(guard, pointer, spare))
    }

    /// Memory has no vectors of bits.
    fn stored_type(&self, transfer: &Transfer) -> Ty {
        let is_scalar =
            matches!(self.definition.program.arrays[transfer.place.array.0].storage, Storage::Scalar { .. });
        match transfer.ty {
            Ty::Int(_) if !is_scalar => Ty::Int(transfer.ty.bytes() as u32 * 8),
            ty => ty,
        }
    }

    fn reversed(&self, value: Value, pattern: &Pattern) -> Value {
        match value.shape().1 {
            lanes @ 2.. if *pattern == Pattern::Backward => {
                self.builder.shuffle(value, value, &Vec::from_iter((0..lanes).rev()))
            }
            _ => value,
        }
    }

    pub(super) fn prefetch(&mut self, place: &Place, pointers: &mut Pointers) -> Value {
        self.builder.prefetch(self.address(place, 0, None, pointers))
    }

    pub(super) fn load(&mut self, transfer: &Transfer, guards: Guards, pointers: &mut Pointers) -> Value {
        let (builder, pattern, lanes) = (self.builder, self.pattern(transfer), transfer.lanes);
        let shape = Shape(self.stored_type(transfer), lanes);
        let [guard, row] = [guards.access, guards.row]
            .map(|guard| guard.map(|guard| if lanes == 1 { builder.any(guard) } else { guard }));
        let guards = Guards { access: guard, row, ..guards };
        let spare = guard.map_or(builder.zero(Ty::Pointer), |_| nowhere(builder));
        let first = if pattern == Pattern::Backward { lanes - 1 } else { 0 };
        let value = match (&pattern, guard.filter(|guard| guard.shape().1 > 1), guards.leading) {
            (Pattern::Forward, Some(_), Some(count)) => {
                let start = self.address(&transfer.place, 0, row, pointers);
                self.load_leading(shape, start, count)
            }
            (Pattern::Scattered, ..) => (0..lanes).fold(builder.zero(shape), |all, lane| {
                let pointer = self.guarded_address(&transfer.place, lane, guards, spare, pointers);
                builder.insert(all, builder.load(shape.0, pointer, 1), lane)
            }),
            (Pattern::Interleaved(stride), ..) => {
                let start = self.address(&transfer.place, 0, row, pointers);
                let wide = builder.masked_load(
                    Shape(shape.0, lanes * stride),
                    start,
                    self.spaced_mask(guard, lanes, *stride),
                );
                builder.shuffle(wide, wide, &Vec::from_iter((0..lanes).map(|lane| lane * stride)))
            }
            (_, Some(mask), _) => builder.masked_load(
                shape,
                self.address(&transfer.place, first, row, pointers),
                self.reversed(mask, &pattern),
            ),
            (_, None, _) => {
                let align = if lanes == 1 { transfer.align.min(8) } else { 1 };
                builder.load(
                    shape,
                    self.guarded_address(&transfer.place, first, guards, spare, pointers),
                    align,
                )
            }
        };
        builder.cast(Cast::Trunc, self.reversed(value, &pattern), transfer.ty)
    }

    pub(super) fn store(
        &mut self,
        transfer: &Transfer,
        value: Value,
        guards: Guards,
        pointers: &mut Pointers,
    ) {
        let (builder, guard) = (self.builder, guards.access);
        let mask = guard.filter(|guard| guard.shape().1 > 1);
        let lanes = transfer.lanes.max(value.shape().1).max(mask.map_or(1, |mask| mask.shape().1));
        let (place, pattern) = (&transfer.place, self.pattern(&Transfer { lanes, ..transfer.clone() }));
        let value = self.reversed(
            builder.splat(builder.cast(Cast::ZExt, value, self.stored_type(transfer)), lanes),
            &pattern,
        );
        if pattern == Pattern::Scattered {
            let spare = *self.spare.get_or_insert_with(|| builder.alloca(Ty::Quad, 1, 16, "spare"));
            for lane in 0..lanes {
                builder.store(
                    builder.extract(value, lane),
                    self.guarded_address(place, lane, guards, spare, pointers),
                    1,
                );
            }
            return;
        }
        let pointer = self.address(
            place,
            if pattern == Pattern::Backward { lanes - 1 } else { 0 },
            guards.row,
            pointers,
        );
        if let Pattern::Interleaved(stride) = pattern {
            return builder.masked_store(
                self.spaced(value, stride),
                pointer,
                self.spaced_mask(guard, lanes, stride),
            );
        }
        if let (Pattern::Forward, Some(_), Some(count)) = (&pattern, mask, guards.leading) {
            return self.store_leading(value, pointer, count);
        }
        let write =
            &mut |_: &mut Self| builder.store(value, pointer, if lanes == 1 { transfer.align } else { 1 });
        match (guard, mask) {
            (_, Some(mask)) => builder.masked_store(value, pointer, self.reversed(mask, &pattern)),
            (Some(guard), None) => self.choose(guard, write, &mut |_| {}),
            (None, None) => write(self),
        }
    }
}
