//! Finds the nests that Fortran can write as one assignment of array sections.
//!
//! Such an assignment reads before it stores, so it may compute something else than the nest. That does no
//! harm: both builds get the same text, and it touches the same elements.

use crate::affine::Affine;
use crate::kernel::{Condition, Loop, Place, Statement, Subscript, Value};

pub struct Section<'a> {
    pub loops: Vec<Loop>,
    pub target: &'a Place,
    pub value: &'a Value,
    /// Whether it reads a single element. That happens even if the section is empty, unlike in the nest.
    pub reads_element: bool,
}

pub fn recognize(mut statement: &Statement) -> Option<Section<'_>> {
    let mut loops = Vec::new();
    while let Statement::Loop(header, body) = statement {
        let [inner] = &body[..] else { return None };
        let is_rectangular =
            [header.start, header.end].iter().all(|&bound| counters(bound, &loops).is_empty());
        if !is_rectangular || header.cap.is_some() {
            return None;
        }
        loops.push(*header);
        statement = inner;
    }
    let Statement::Assign(target, value) = statement else { return None };
    let wanted = shape(target, &loops)?;
    let is_covered =
        loops.iter().all(|each| wanted.iter().filter(|&&along| along == each.counter).count() == 1);
    let operands = operand_shapes(value, &loops)?;
    let conforms = operands.iter().all(|operand| operand.is_empty() || *operand == wanted);
    let reads_element = operands.iter().any(Vec::is_empty);
    (!loops.is_empty() && is_covered && conforms).then_some(Section { loops, target, value, reads_element })
}

fn counters(index: Affine, loops: &[Loop]) -> Vec<Affine> {
    loops.iter().map(|each| each.counter).filter(|&counter| index.coefficient(counter) != 0).collect()
}

/// The counters along which a place extends, by dimension; `None` if no triplets describe it.
fn shape(place: &Place, loops: &[Loop]) -> Option<Vec<Affine>> {
    let Place::Element(_, subscripts) = place else { return Some(Vec::new()) };
    let along = subscripts.iter().map(|subscript| match *subscript {
        Subscript::Plain(index) => Some(counters(index, loops)).filter(|found| found.len() <= 1),
        Subscript::Role(..) => Some(Vec::new()),
        Subscript::Clamped(..) | Subscript::Wrapped(..) => None,
    });
    Some(along.collect::<Option<Vec<_>>>()?.concat())
}

fn operand_shapes(value: &Value, loops: &[Loop]) -> Option<Vec<Vec<Affine>>> {
    let operands = match value {
        Value::Load(place @ Place::Element(..)) => return Some(vec![shape(place, loops)?]),
        Value::Index(index) => return counters(*index, loops).is_empty().then(Vec::new),
        Value::Load(Place::Scalar(_)) | Value::Constant(_) | Value::Alpha | Value::Beta => Vec::new(),
        Value::Unary(_, operand) => vec![operand],
        Value::Binary(_, left, right) => vec![left, right],
        Value::Select(Condition::Less(left, right), taken, otherwise) => vec![left, right, taken, otherwise],
        Value::Select(..) => return None,
    };
    Some(operands.iter().map(|operand| operand_shapes(operand, loops)).collect::<Option<Vec<_>>>()?.concat())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::affine::{I, J, N, ZERO};
    use crate::kernel::LoopForm;

    /// For `a(i, j) = b(source)`, with `j` below `end`.
    fn reads_element(source: [Affine; 2], end: Affine) -> Option<bool> {
        let place = |array, indices: [Affine; 2]| Place::Element(array, indices.map(Subscript::Plain).into());
        let copy = Statement::Assign(place(0, [I, J]), Value::Load(place(1, source)));
        let rows = Loop { counter: I, start: ZERO, end: N, cap: None, step: 1, form: LoopForm::Less };
        let nest = Statement::Loop(rows, vec![Statement::Loop(Loop { counter: J, end, ..rows }, vec![copy])]);
        recognize(&nest).map(|section| section.reads_element)
    }

    #[test]
    fn operands_conform_over_a_rectangle() {
        assert_eq!(reads_element([N - I, J * 2], N), Some(false));
        assert_eq!(reads_element([N, ZERO], N), Some(true));
        assert_eq!(reads_element([I, J], I), None);
        for source in [[J, I], [I, ZERO], [I + J, ZERO]] {
            assert_eq!(reads_element(source, N), None);
        }
    }
}
