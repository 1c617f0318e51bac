//! The `arrays` of a file: those of the program are checked, and the others are created.

use super::document::{ArrayEntry, Size};
use super::import::has_large_number;
use super::{Cause, Checked, Imported, Mistake, counted, refuse};
use crate::algebra::{Cond, Poly};
use crate::model::print::identifier;
use crate::model::{Array, ArrayId, Storage, Ty};

const MOST_NEW_ARRAYS: usize = 64;
const HIGHEST_RANK: usize = 8;
/// Also keeps products of sizes far from overflow.
const MOST_BYTES: i128 = 1 << 40;

const ELEMENT_TYPES: [Ty; 7] = [Ty::Half, Ty::BFloat, Ty::Float, Ty::Double, Ty::X87, Ty::Quad, Ty::Pointer];

pub(super) fn declare(model: &mut Imported, entries: &[ArrayEntry]) -> Result<(), Mistake> {
    let most_arrays = model.scop.arrays.len() + MOST_NEW_ARRAYS;
    for (position, entry) in entries.iter().enumerate() {
        let outcome = match model.names.find_array(&entry.name) {
            _ if entries[..position].iter().any(|other| other.name == entry.name) => {
                refuse(format!("'{}' is listed twice", entry.name))
            }
            Some(id) => check_unchanged(model, id, entry),
            None if model.scop.arrays.len() == most_arrays => {
                refuse(format!("there are more than {MOST_NEW_ARRAYS} new arrays, the limit"))
            }
            None => create(model, entry),
        };
        outcome.map_err(|cause| cause.at(format!("arrays[{position}]")))?;
    }
    Ok(())
}

/// Symbolic sizes are not compared, since Polly spells them in its own way.
fn check_unchanged(model: &Imported, id: ArrayId, entry: &ArrayEntry) -> Checked<()> {
    let (element, sizes) = (model.scop[id].element, model.printer().sizes(id));
    let agree = |(given, own): (&Size, &String)| match (given.text().parse::<i128>(), own.parse::<i128>()) {
        (Ok(given), Ok(own)) => given == own,
        _ => true,
    };
    let same_shape = |given: &Vec<Size>| given.len() == sizes.len() && given.iter().zip(&sizes).all(agree);
    if element_type(&entry.element)? != element || !entry.sizes.as_ref().is_none_or(same_shape) {
        let sizes: String = sizes.iter().map(|size| format!("[{size}]")).collect();
        return refuse(format!("the program's array {element} {}{sizes} cannot be changed", entry.name));
    }
    Ok(())
}

fn element_type(text: &str) -> Checked<Ty> {
    let mut types = ELEMENT_TYPES.into_iter().chain((1..=128).map(Ty::Int));
    let found = types.find(|ty| ty.to_string() == text.trim());
    found.ok_or_else(|| Cause(format!("'{text}' is not a type such as i32, float, double or ptr")))
}

fn create(model: &mut Imported, entry: &ArrayEntry) -> Checked<()> {
    let name = &entry.name;
    if identifier(name) != *name || !name.starts_with(|first: char| !first.is_ascii_digit()) {
        return refuse(format!("'{name}' is not an identifier"));
    }
    let given = entry.sizes.as_deref().unwrap_or_default();
    if given.is_empty() || given.iter().any(|size| size.text() == "*") {
        return refuse(format!("the program has no array '{name}', and a new one needs all its sizes"));
    }
    if given.len() > HIGHEST_RANK {
        return refuse(format!("it has more than {}, the limit", counted(HIGHEST_RANK, "dimension")));
    }
    let element = element_type(&entry.element)?;
    let (mut strides, mut bytes) = (Vec::new(), Poly::constant(element.bytes()));
    for text in given.iter().rev().map(Size::text) {
        let size = size(model, &text).map_err(|Cause(cause)| Cause(format!("size '{text}': {cause}")))?;
        strides.insert(0, bytes.clone());
        bytes = bytes * size;
        if bytes.terms().any(|(_, coefficient)| coefficient.abs() > MOST_BYTES) {
            return refuse(format!("it is larger than {} GiB, the limit", MOST_BYTES >> 30));
        }
    }
    let bare = Array::temporary(name.strip_prefix("MemRef_").unwrap_or(name).into(), element);
    model.scop.add_array(Array { strides, storage: Storage::Local(bytes), ..bare });
    model.names.add_array(name);
    Ok(())
}

/// Parameters that would make the size zero or less are left to the original code.
fn size(model: &mut Imported, text: &str) -> Checked<Poly> {
    let size = model.names.notation().parse_expression(model.scop.context.context(), text)?;
    let Some(size) = size.filter(|size| !has_large_number(size)) else {
        return refuse("it has to be a number up to 2147483648, or an affine expression in the parameters");
    };
    model.scop.context = model.scop.context.such_that(&Cond::lt(0, &size));
    if model.scop.context.is_empty()? {
        return refuse("it is not positive");
    }
    Ok(size)
}
