//! The accesses of one statement. The n-th read of the file is the n-th read of the model, and
//! likewise for writes.

use super::document::{AccessEntry, AccessKind};
use super::{Cause, Checked, Imported, Mistake, counted, nearest, refuse};
use crate::algebra::{Cond, Poly};
use crate::isl::text::Relation;
use crate::model::print::{covered_elements, listed_accesses};
use crate::model::{ArrayId, Op, OpId, Place, StmtId, Storage};

pub(super) fn apply(
    model: &mut Imported,
    id: StmtId,
    entries: &[AccessEntry],
    place: &str,
) -> Result<(), Mistake> {
    let body = &model.scop[id].body;
    let own: Vec<_> =
        listed_accesses(body).into_iter().map(|(op, _)| (op, AccessKind::of(&body[op]))).collect();
    for (kind, noun) in [(AccessKind::Read, "read"), (AccessKind::Write, "write")] {
        let expected = own.iter().filter(|(_, other)| *other == kind).count();
        let given = entries.iter().filter(|entry| entry.kind == kind).count();
        if given != expected {
            let name = model.names.statement(id);
            return Err(Cause(format!("{name} has {}, not {given}", counted(expected, noun))).at(place));
        }
    }
    let mut unmatched: Vec<_> = entries.iter().enumerate().collect();
    for (op, kind) in own {
        let next = unmatched.iter().position(|(_, entry)| entry.kind == kind).expect("the counts agree");
        let (position, entry) = unmatched.remove(next);
        redirect(model, id, op, &entry.relation).map_err(|cause| cause.at(format!("{place}[{position}]")))?;
    }
    Ok(())
}

fn redirect(model: &mut Imported, id: StmtId, op_id: OpId, text: &str) -> Checked<()> {
    let op = model.scop[id].body[op_id].clone();
    let old = &op.access().expect("a listed access").place;
    let exported = model.printer().access(id, old, op.ty)?;
    let Some(relation) = model.changed_relation(id, text, &exported)? else { return Ok(()) };
    let array = target(model, &relation, &op, old.array)?;
    let place = Place { array, subscripts: subscripts(model, id, &relation, model.scop[array].span(op.ty))? };
    if place.subscripts.is_empty() && place == *old {
        return Ok(());
    }
    keep_within_bounds(model, id, &place, model.scop[array].span(op.ty))?;
    let printed = model.printer().new_access(id, &place, op.ty)?;
    model.new_accesses.push(printed);
    model.scop.statements[id.0].body.ops[op_id.0].access_mut().expect("a listed access").redirect(place);
    Ok(())
}

/// The array on the right side, if `op` may go there instead of to `old`.
fn target(model: &Imported, relation: &Relation, op: &Op, old: ArrayId) -> Checked<ArrayId> {
    let (scop, names) = (&model.scop, &model.names);
    let Some(name) = &relation.to else { return refuse("the right side has to name an array") };
    let Some(array) = names.find_array(name) else {
        let hint = nearest(name, scop.array_ids().map(|id| names.array(id)));
        return refuse(format!("there is no array '{name}'{hint}"));
    };
    let (rank, given) = (scop[array].strides.len(), relation.pairs.dims() - relation.inputs);
    if given != rank {
        return refuse(format!("{name} takes {}, not {given}", counted(rank, "subscript")));
    }
    if array == old {
        return Ok(array);
    }
    match scop[old].storage {
        Storage::Errno => return refuse("errno cannot be moved"),
        Storage::Scalar { output: Some(_), .. } if op.is_store() => {
            let old = names.array(old);
            return refuse(format!("{old} is used after the SCoP, so its write cannot be moved"));
        }
        _ if rank == 0 => return refuse(format!("an access can move to an array, but {name} is a scalar")),
        _ if scop[array].element == op.ty => {}
        _ => return refuse(format!("the access is of {}, but {name} holds {}", op.ty, scop[array].element)),
    }
    Ok(array)
}

/// Those of the first of the `span` elements that the access covers.
fn subscripts(model: &Imported, id: StmtId, relation: &Relation, span: i128) -> Checked<Vec<Poly>> {
    let (pairs, dims) = (&relation.pairs, relation.pairs.dims());
    if span == 1 || dims == relation.inputs {
        return model.functions(id, pairs, "element");
    }
    let one_further: Vec<_> = (0..dims).map(|dim| Poly::iter(dim) + i128::from(dim == dims - 1)).collect();
    let first = model.functions(id, &pairs.subtract(&pairs.image(&one_further)), "run of elements")?;
    let instances = model.instances(id);
    if !covered_elements(&instances, &first, span).is_equal(&pairs.intersect(&instances.resize(dims)))? {
        return refuse(format!("the access covers {span} neighbouring elements"));
    }
    Ok(first)
}

/// Where the size of an array is known, parameters that would overrun it leave the context.
fn keep_within_bounds(model: &mut Imported, id: StmtId, place: &Place, span: i128) -> Checked<()> {
    let array = &model.scop[place.array];
    if !matches!(array.storage, Storage::Local(_)) {
        return Ok(());
    }
    let last = place.subscripts.len() - 1;
    let within =
        place.subscripts.iter().zip(array.sizes()).enumerate().map(|(position, (subscript, size))| {
            let end = subscript + if position == last { span } else { 1 };
            Cond::le(0, subscript)
                .and(size.filter(Poly::is_affine).map_or(Cond::TRUE, |size| Cond::le(end, size)))
        });
    let instances = model.instances(id);
    let outside = instances.such_that(&!Cond::all(within));
    if outside.is_empty()? {
        return Ok(());
    }
    if instances.resize(0).is_subset(&outside.resize(0))? {
        let (name, outside) =
            (model.names.array(place.array), model.printer().instances(id, &outside.simplify())?);
        return refuse(format!("it lies outside {name} for {outside}"));
    }
    model.scop.context = model.scop.context.subtract(&outside.resize(0)).simplify();
    Ok(())
}
