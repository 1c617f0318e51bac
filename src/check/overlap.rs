//! The model takes different arrays, and different subscripts of one array, for different memory.
//! This tests that wherever one of the two is written. `errno` counts as an array that calls write.

use super::ranges::scaled;
use super::{Checker, ROW, Reason, Span, Step, field};
use crate::algebra::{Cond, Poly, Var};
use crate::isl::{Result, Set};
use crate::model::{ArrayId, Invariant, InvariantId, StmtId, Storage, TableField, Touch, Ty};
use std::collections::BTreeMap;

/// A dimension's stride in bytes, and its least and greatest subscript.
type Dimension = (Poly, (Poly, Poly));

/// A box of elements.
struct Extent {
    touched: Cond,
    written: bool,
    /// The object, if no other identified object overlaps it.
    identity: Option<InvariantId>,
    base: Poly,
    dims: Vec<Dimension>,
    element_bytes: i128,
    table: Option<(TableField, (Poly, Poly))>,
    /// The part that is written, if that may be less. Others are free to read the rest.
    stored: Option<Box<Extent>>,
}

impl Extent {
    fn read(base: Poly, bytes: i128) -> Self {
        Self {
            touched: Cond::TRUE,
            written: false,
            identity: None,
            base,
            dims: Vec::new(),
            element_bytes: bytes,
            table: None,
            stored: None,
        }
    }

    /// The first address, and the one after the last, that these dimensions reach.
    fn reach(&self, dims: &[Dimension]) -> (Poly, Poly) {
        let (lows, highs): (Vec<_>, Vec<_>) =
            dims.iter().map(|(stride, range)| scaled(stride, range)).unzip();
        (
            &self.base + lows.into_iter().sum::<Poly>(),
            &self.base + highs.into_iter().sum::<Poly>() + self.element_bytes,
        )
    }

    fn span(&self) -> Span {
        let (start, end) = self.reach(&self.dims);
        let [start, end] =
            [start, end].map(|address| Poly::select(self.touched.clone(), address, Poly::default()));
        Span { table: self.table.clone(), start, end, written: self.written }
    }

    /// Each dimension must step over all that those with smaller strides cover.
    fn is_injective(&self) -> Cond {
        let size = |stride: &Poly| stride.clone().greatest(-stride.clone());
        let steps_over = |(position, (stride, range)): (usize, &Dimension)| {
            let covered = self.dims.iter().enumerate().filter(|(other, _)| *other != position).map(
                |(other, (inner, range))| {
                    let is_inner = Cond::lt(size(inner), size(stride) + i128::from(other > position));
                    Poly::select(is_inner, size(inner) * (&range.1 - &range.0), Poly::default())
                },
            );
            Cond::le(&range.1, &range.0)
                .or(Cond::le(covered.sum::<Poly>() + self.element_bytes, size(stride)))
        };
        (!self.touched.clone()).or(Cond::all(self.dims.iter().enumerate().map(steps_over)))
    }

    fn is_apart_from(&self, other: &Extent) -> Cond {
        if !(self.written || other.written) || self.identity.zip(other.identity).is_some_and(|(a, b)| a != b)
        {
            return Cond::TRUE;
        }
        let (writer, other) = if self.written { (self, other) } else { (other, self) };
        let writer = writer.stored.as_deref().filter(|_| !other.written).unwrap_or(writer);
        let (a, b) = (writer.reach(&writer.dims), other.reach(&other.dims));
        let apart = [!writer.touched.clone(), !other.touched.clone(), Cond::le(a.1, b.0), Cond::le(b.1, a.0)];
        Cond::any(apart.into_iter().chain(writer.has_other_columns_than(other)))
    }

    /// Two views of one matrix interleave, but may still be in different columns. The other view may
    /// also be one column or one element.
    fn has_other_columns_than(&self, other: &Extent) -> Option<Cond> {
        let [(period, _), own] = &self.dims[..] else { return None };
        let (other_period, columns) = match &other.dims[..] {
            [(_, (first, last))] if first == last => (period, &other.dims[..]),
            [(stride, _)] if *stride == other.element_bytes.into() => return None,
            [(stride, _), columns @ ..] if columns.len() < 2 => (stride, columns),
            _ => return None,
        };
        let (a, b) = (self.reach(std::slice::from_ref(own)), other.reach(columns));
        let (divisor, distance) = (period.clone().greatest(1.into()), &b.0 - &a.0);
        let offset = &distance - distance.floor_div(&divisor) * &divisor;
        Some(Cond::all([
            Cond::equal(period, other_period),
            Cond::le(a.1 - a.0, &offset),
            Cond::le(offset + b.1 - b.0, period),
        ]))
    }
}

impl Checker<'_> {
    pub(super) fn overlap(&mut self) -> Result<()> {
        let scop = self.scop;
        let (mut extents, mut cells) = (Vec::new(), Vec::new());
        for id in scop.array_ids() {
            if let Storage::Memory { base, .. } = scop[id].storage
                && let Invariant::Cell { base, offset } = *scop.invariants.node(base)
            {
                cells.push((base, offset));
                extents.push(Extent {
                    written: true,
                    ..Extent::read(base.poly() + offset, scop[id].element.bytes())
                });
                continue;
            }
            let is_visible = matches!(scop[id].storage, Storage::Memory { .. } | Storage::Rows(_));
            if scop.touches(id).next().is_none()
                || !is_visible && (scop[id].strides.len() < 2 || !scop.is_written(id))
            {
                continue;
            }
            let touches = Vec::from_iter(scop.touches(id));
            let mut extent = self.extent(id, &touches)?;
            if extent.written {
                self.require(extent.is_injective(), Reason::Assumption);
                let stores = Vec::from_iter(touches.iter().copied().filter(|(_, touch)| touch.writes));
                let is_stored = |place| stores.iter().any(|(_, store)| store.place == place);
                if is_visible && !touches.iter().all(|(_, touch)| is_stored(touch.place)) {
                    extent.stored = Some(self.extent(id, &stores)?.into());
                }
            }
            if let Some((_, rows)) = &extent.table {
                let is_tight = self.ends_are_used(&touches, rows)?;
                self.require((!extent.touched.clone()).or(is_tight), Reason::Assumption);
            }
            extents.extend(extent.table.iter().map(|(field, rows)| entries(field, rows, 8)));
            extents.extend(is_visible.then_some(extent));
        }
        extents.extend(scop.errno_address.map(|address| Extent {
            written: true,
            identity: Some(address),
            ..Extent::read(address.poly(), Ty::Int(32).bytes())
        }));
        for step in &self.steps {
            match step {
                Step::Hoist { value, guard, .. } => match *scop.invariants.node(*value) {
                    Invariant::Load { base, offset } if !cells.contains(&(base, offset)) => {
                        extents.push(Extent {
                            touched: guard.clone(),
                            ..Extent::read(base.poly() + offset, scop.invariants.ty(*value).bytes())
                        })
                    }
                    _ => {}
                },
                Step::EachRow { rows, fields, .. } => {
                    extents.extend(fields.iter().map(|(field, ty)| entries(field, rows, ty.bytes())))
                }
                _ => {}
            }
        }
        let (tables, flat): (Vec<_>, Vec<_>) = extents.iter().partition(|extent| extent.table.is_some());
        let pairs = flat
            .iter()
            .enumerate()
            .flat_map(|(position, a)| flat[..position].iter().map(|b| a.is_apart_from(b)));
        self.require(Cond::all(pairs), Reason::Overlap);
        // Rows are sorted to be told apart from each other. What is only read may lie in their unwritten parts.
        let is_sorted = tables.iter().any(|rows| rows.written);
        let (sorted, scanned): (Vec<_>, Vec<_>) =
            flat.into_iter().partition(|extent| is_sorted && extent.written);
        if is_sorted {
            self.steps
                .push(Step::Disjoint(tables.iter().chain(&sorted).map(|extent| extent.span()).collect()));
        }
        for extent in tables.into_iter().filter(|rows| rows.written || !is_sorted) {
            let (field, rows) = extent.table.clone().expect("partitioned so");
            let holds = Cond::all(scanned.iter().map(|other| extent.is_apart_from(other)));
            self.steps.push(Step::EachRow {
                rows,
                fields: vec![(field, Ty::Pointer)],
                holds,
                reason: Reason::Overlap,
            });
        }
        Ok(())
    }

    fn extent(&self, id: ArrayId, touches: &[(StmtId, Touch)]) -> Result<Extent> {
        const ROW_PARAMETER: usize = 1 << 30;
        let (scop, array) = (self.scop, &self.scop[id]);
        let mut extent =
            Extent { written: scop.is_written(id), ..Extent::read(Poly::default(), array.element.bytes()) };
        let users = touches.chunk_by(|a, b| a.0 == b.0).map(|own| scop[own[0].0].domain.resize(0));
        extent.touched = self.happens(&users.reduce(|a, b| a.union(&b)).expect("the array is in use"))?;
        // The rows of a triangular matrix differ in length, so each has its own range of columns.
        let by_row = matches!(array.storage, Storage::Rows(_)) && array.strides.len() == 2;
        for (position, stride) in array.strides.iter().enumerate() {
            let values =
                self.subscripts(touches, position, (by_row && position > 0).then_some(ROW_PARAMETER));
            let range = self.extremes(&values, &Poly::iter(0))?;
            let [low, high] =
                [range.0, range.1].map(|end| end.replace(&Var::Param(ROW_PARAMETER), &Poly::var(ROW)));
            match array.storage {
                Storage::Rows(table) if position == 0 => {
                    extent.table =
                        Some((table, (low.clone(), Poly::select(extent.touched.clone(), high, low - 1))));
                    extent.base = Poly::var(field(0));
                }
                _ => extent.dims.push((stride.clone(), (low, high))),
            }
        }
        if let Storage::Memory { base, identified } = array.storage {
            (extent.base, extent.identity) = (base.poly(), identified.then_some(base));
        }
        Ok(extent)
    }

    /// The check loads the pointers of all rows from the first to the last. Where a condition such as
    /// `i % 4 == 0` picks the rows, those bounds may be too wide, and the table may end before them.
    fn ends_are_used(&self, touches: &[(StmtId, Touch)], rows: &(Poly, Poly)) -> Result<Cond> {
        let images =
            touches.iter().map(|(id, touch)| self.scop[*id].domain.image(&touch.place.subscripts[..1]));
        let used = images.reduce(|a, b| a.union(&b)).expect("the array is in use").simplify();
        if used.relaxed().is_subset(&used)? {
            return Ok(Cond::TRUE);
        }
        let is_used = used.to_cond()?;
        Ok(Cond::all([&rows.0, &rows.1].map(|row| is_used.replace(&Var::Iter(0), row))))
    }

    /// The values of one subscript, in all rows or in the one that a parameter names.
    fn subscripts(&self, touches: &[(StmtId, Touch)], position: usize, row: Option<usize>) -> Set {
        let (scop, array) = (self.scop, &self.scop[touches[0].1.place.array]);
        let mut offsets = BTreeMap::<_, (i128, i128)>::new();
        for &(user, touch) in touches {
            let subscript = &touch.place.subscripts[position];
            let in_row =
                row.map_or(Cond::TRUE, |row| Cond::equal(&touch.place.subscripts[0], Poly::param(row)));
            let first = subscript.constant_part();
            let last = first + if position + 1 == array.strides.len() { array.span(touch.ty) - 1 } else { 0 };
            let ends = offsets.entry((user, in_row, subscript.without_constant())).or_insert((first, last));
            *ends = (ends.0.min(first), ends.1.max(last));
        }
        let images = offsets.into_iter().map(|((user, in_row, linear), (first, last))| {
            let value = Poly::iter(scop[user].depth());
            let between = Cond::le(&linear + first, &value).and(Cond::le(&value, linear + last));
            scop[user]
                .domain
                .resize(scop[user].depth() + 1)
                .such_that(&in_row.and(between))
                .project_out(0, scop[user].depth())
                .relaxed()
        });
        images.reduce(|a, b| a.union(&b)).expect("the array is in use").simplify()
    }
}

/// The part of a table that holds one field of these rows.
fn entries(field: &TableField, rows: &(Poly, Poly), bytes: i128) -> Extent {
    let (touched, dims) = (Cond::le(&rows.0, &rows.1), vec![(field.entry_bytes.into(), rows.clone())]);
    Extent { touched, dims, ..Extent::read(field.table.poly() + field.offset, bytes) }
}
