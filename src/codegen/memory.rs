//! Loads and stores of scalars and vectors. No lane whose guard is false touches its address.

use super::check::nowhere;
use super::Generator;
use crate::algebra::Poly;
use crate::llvm::{Shape, Value};
use crate::loops::{Transfer, LANE};
use crate::model::{ArrayId, Cast, Place, Storage, Ty};
use std::collections::HashMap;

/// The addresses that a run has computed: from an array or a row's pointer, at an offset.
pub type Pointers = HashMap<(ArrayId, Option<Value>, Poly), Value>;

#[derive(PartialEq)]
enum Pattern {
    Forward,
    Backward,
    Scattered,
}

impl Generator<'_> {
    fn pattern(&self, transfer: &Transfer) -> Pattern {
        let (array, subscripts) =
            (&self.definition.program.arrays[transfer.place.array.0], &transfer.place.subscripts);
        let stride = array.offset(subscripts).slope(&LANE).and_then(|slope| slope.as_constant());
        match stride {
            _ if transfer.lanes == 1 => Pattern::Forward,
            _ if matches!(array.storage, Storage::Rows(_)) && subscripts[0].contains(&LANE) => {
                Pattern::Scattered
            }
            Some(stride) if stride == transfer.ty.bytes() => Pattern::Forward,
            Some(stride) if stride == -transfer.ty.bytes() => Pattern::Backward,
            _ => Pattern::Scattered,
        }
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
            pointer = builder.load_unchanging(
                Ty::Pointer,
                guard.map_or(slot, |guard| builder.select(builder.any(guard), slot, nowhere(builder))),
            );
            row = Some(pointer);
        }
        let mut offset = Poly::default();
        for part in self.values.by_depth(&array.offset(&place.subscripts)) {
            offset = offset + &part;
            pointer = *pointers
                .entry((place.array, row, offset.clone()))
                .or_insert_with(|| builder.offset(pointer, self.values.poly(&part)));
        }
        pointer
    }

    fn addresses(&mut self, transfer: &Transfer, mask: Value, pointers: &mut Pointers) -> Value {
        let builder = self.builder;
        (0..transfer.lanes).fold(builder.zero(Shape(Ty::Pointer, transfer.lanes)), |all, lane| {
            builder.insert(
                all,
                self.address(&transfer.place, lane, Some(builder.extract(mask, lane)), pointers),
                lane,
            )
        })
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

    pub(super) fn load(
        &mut self,
        transfer: &Transfer,
        guard: Option<Value>,
        pointers: &mut Pointers,
    ) -> Value {
        let (builder, pattern, lanes) = (self.builder, self.pattern(transfer), transfer.lanes);
        let shape = Shape(self.stored_type(transfer), lanes);
        let guard = guard.map(|guard| if lanes == 1 { builder.any(guard) } else { guard });
        let mask = guard.filter(|guard| guard.shape().1 > 1);
        let mut address = |lane: usize| {
            let pointer = self.address(&transfer.place, lane, guard, pointers);
            guard
                .filter(|_| mask.is_none())
                .map_or(pointer, |guard| builder.select(guard, pointer, nowhere(builder)))
        };
        let align = if lanes == 1 { transfer.align.min(8) } else { 1 };
        let value = match (&pattern, mask) {
            (Pattern::Scattered, None) => (0..lanes).fold(builder.zero(shape), |all, lane| {
                builder.insert(all, builder.load(shape.0, address(lane), 1), lane)
            }),
            (Pattern::Scattered, Some(mask)) => {
                builder.masked_load(shape, self.addresses(transfer, mask, pointers), mask)
            }
            (_, mask) => {
                let start = address(if pattern == Pattern::Backward { lanes - 1 } else { 0 });
                let masked =
                    mask.map(|mask| builder.masked_load(shape, start, self.reversed(mask, &pattern)));
                self.reversed(masked.unwrap_or_else(|| builder.load(shape, start, align)), &pattern)
            }
        };
        builder.cast(Cast::Trunc, value, transfer.ty)
    }

    pub(super) fn store(
        &mut self,
        transfer: &Transfer,
        value: Value,
        guard: Option<Value>,
        pointers: &mut Pointers,
    ) {
        let builder = self.builder;
        let mask = guard.filter(|guard| guard.shape().1 > 1);
        let lanes = transfer.lanes.max(value.shape().1).max(mask.map_or(1, |mask| mask.shape().1));
        let transfer = &Transfer { lanes, ..transfer.clone() };
        let (pattern, value) = (
            self.pattern(transfer),
            builder.splat(builder.cast(Cast::ZExt, value, self.stored_type(transfer)), lanes),
        );
        if let (Pattern::Scattered, Some(mask)) = (&pattern, mask) {
            return builder.masked_store(value, self.addresses(transfer, mask, pointers), mask);
        }
        let value = self.reversed(value, &pattern);
        let mut address = |lane: usize| self.address(&transfer.place, lane, guard, pointers);
        let parts: Vec<_> = match pattern {
            Pattern::Scattered => {
                (0..lanes).map(|lane| (builder.extract(value, lane), address(lane))).collect()
            }
            Pattern::Forward => vec![(value, address(0))],
            Pattern::Backward => vec![(value, address(lanes - 1))],
        };
        let align = if lanes == 1 { transfer.align } else { 1 };
        let write = &mut |_: &mut Self| {
            parts.iter().for_each(|(value, pointer)| builder.store(*value, *pointer, align))
        };
        match (guard, mask) {
            (_, Some(mask)) => builder.masked_store(parts[0].0, parts[0].1, self.reversed(mask, &pattern)),
            (Some(guard), None) => self.choose(guard, write, &mut |_| {}),
            (None, None) => write(self),
        }
    }
}
