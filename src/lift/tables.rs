//! Loads from a table with an entry for each row of a matrix, such as `double **` or a vector of vectors.

use super::evaluate::Evaluator;
use super::linear::{Base, Evaluated, Linear, Opaque, ensure, or_opaque};
use crate::algebra::{Poly, Var};
use crate::detect::BlockId;
use crate::llvm::{Opcode, Value};
use crate::model::{Invariant, InvariantId, TableField, Ty};

impl Evaluator<'_> {
    /// A row pointer, or a length stored beside one.
    pub fn table_entry(&mut self, load: Value, here: BlockId) -> Evaluated<Linear> {
        let address = self.value(load.operand(0), Some(here))?;
        let Some(Base::Pointer(table)) = address.base else { return Err(Opaque::default()) };
        let entry_bytes = address.poly.without_constant().content();
        let is_row = entry_bytes >= 8
            && address.poly.is_affine()
            && address.poly.varies()
            && !self.is_overwritten(load, table);
        ensure(is_row && !address.poly.mentions(&|var| matches!(var, Var::Dim(_))))?;
        let field =
            TableField { table, entry_bytes, offset: address.poly.constant_part().rem_euclid(entry_bytes) };
        let row = address.poly.floor_div(entry_bytes);
        if load.ty() == Some(Ty::Pointer) {
            if !self.row_loads.contains(&(field, load, row.clone())) {
                self.row_loads.push((field, load, row.clone()));
            }
            return Ok(Linear::pointer(Base::Row(field, row)).and_needs(&address.needs));
        }
        or_opaque(
            self.row_loads
                .iter()
                .find(|(other, ..)| (other.table, other.entry_bytes) == (table, entry_bytes)),
        )?;
        Ok(self.row_length(field, None, row, load)?.and_needs(&address.needs))
    }

    /// An invariant pointer as the start of one fixed row, as in `a[0][j]`, if it is loaded from this field.
    pub fn as_row(&mut self, pointer: InvariantId, field: TableField) -> Option<Linear> {
        let (_, load, _) = *self.sites.iter().find(|(id, ..)| *id == pointer)?;
        (load.opcode() == Some(Opcode::LLVMLoad) && !self.rotates(load)).then_some(())?;
        let entry = self.value(load.operand(0), self.home(load)).ok()?;
        let row = (&entry.poly - field.offset)
            .exact_div(field.entry_bytes)
            .filter(|row| row.is_affine() && !row.varies())?;
        (entry.base == Some(Base::Pointer(field.table))).then_some(())?;
        let loads = self.sites.iter().filter(|(id, ..)| *id == pointer);
        self.row_loads.extend(loads.map(|(_, load, _)| (field, *load, row.clone())));
        Some(Linear::pointer(Base::Row(field, row)).and_needs(&entry.needs))
    }

    pub fn row_length(
        &mut self,
        field: TableField,
        minus: Option<i128>,
        row: Poly,
        site: Value,
    ) -> Evaluated<Linear> {
        let ty = if minus.is_some() { Ty::INDEX } else { or_opaque(site.ty())? };
        let id = self.invariants.intern(Invariant::RowLength { field, minus }, ty, String::new);
        self.sites.push((id, site, row));
        Ok(self.parameter(id))
    }
}
