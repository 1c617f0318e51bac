//! Shrinks a failing kernel by edits to its tree, keeping each edit after which it still fails.
//!
//! Every edit makes the kernel smaller or plainer, so the search ends. Edits that `footprint`
//! finds unsafe are never tried.

use crate::affine::{Affine, SIZE_COUNT};
use crate::kernel::{
    Condition, Kernel, Layout, Loop, LoopForm, Place, RowOrder, Statement, Subscript, Type, Value,
};
use crate::memory::Memory;

/// Tries at most `budget` candidates.
pub fn shrink(mut kernel: Kernel, mut budget: usize, mut fails: impl FnMut(&Kernel) -> bool) -> Kernel {
    // After a success the search resumes in place, since the edits before it have just been refused.
    let (mut position, mut progressed) = (0, false);
    let mut candidates = smaller_kernels(&kernel);
    while budget > 0 {
        match candidates.get(position) {
            Some(candidate) => {
                budget -= 1;
                if fails(candidate) {
                    kernel = candidate.clone();
                    candidates = smaller_kernels(&kernel);
                    progressed = true;
                } else {
                    position += 1;
                }
            }
            None if progressed => (position, progressed) = (0, false),
            None => break,
        }
    }
    kernel
}

fn smaller_kernels(kernel: &Kernel) -> Vec<Kernel> {
    let mut found = Vec::new();
    let mut edit = |change: &dyn Fn(&mut Kernel)| {
        let mut candidate = kernel.clone();
        change(&mut candidate);
        if candidate != *kernel && Memory::plan(&candidate).is_some() {
            found.push(candidate);
        }
    };
    for call in 0..kernel.calls.len() {
        edit(&|kernel| _ = kernel.calls.remove(call));
    }
    for body in smaller_blocks(&kernel.body) {
        edit(&|kernel| kernel.body.clone_from(&body));
    }
    edit(&|kernel| kernel.restrict = false);
    edit(&|kernel| (kernel.size_type, kernel.counter_type) = (Type::Int, Type::Int));
    edit(&|kernel| kernel.escapes.fill(false));
    edit(&|kernel| kernel.sections = false);
    for alike in (0..kernel.arrays.len()).map(|array| kernel.companions(array)) {
        edit(&|kernel| alike.iter().for_each(|&array| kernel.arrays[array].padding = None));
        edit(&|kernel| alike.iter().for_each(|&array| kernel.arrays[array].lower_bounds.fill(0)));
        edit(&|kernel| alike.iter().for_each(|&array| kernel.arrays[array].layout = Layout::VariableLength));
    }
    for call in 0..kernel.calls.len() {
        edit(&|kernel| kernel.calls[call].overlap = None);
        edit(&|kernel| kernel.calls[call].row_order = RowOrder::Ascending);
        for size in 0..SIZE_COUNT {
            let old = kernel.calls[call].sizes[size];
            for new in [old / 2, (old - 1).max(0)] {
                edit(&|kernel| kernel.calls[call].sizes[size] = new);
            }
        }
    }
    found
}

fn smaller_blocks(block: &[Statement]) -> Vec<Vec<Statement>> {
    let splice = |at: usize, new: Vec<Statement>| [&block[..at], &new, &block[at + 1..]].concat();
    let removals = (0..block.len()).map(|at| splice(at, Vec::new()));
    let edits =
        (0..block.len()).flat_map(|at| replacements(&block[at]).into_iter().map(move |new| splice(at, new)));
    removals.chain(edits).collect()
}

fn replacements(statement: &Statement) -> Vec<Vec<Statement>> {
    let mut found = Vec::new();
    match statement {
        Statement::Loop(header, body) => {
            let mut first_iteration = body.clone();
            rewrite_block(&mut first_iteration, &|index| {
                *index = index.substitute(header.counter, header.start)
            });
            found.push(first_iteration);
            found.extend(smaller_blocks(body).into_iter().map(|body| vec![Statement::Loop(*header, body)]));
            for plainer in [Loop { step: 1, ..*header }, Loop { form: LoopForm::Less, ..*header }] {
                found.push(vec![Statement::Loop(plainer, body.clone())]);
            }
        }
        Statement::Branch(condition, taken, otherwise) => {
            found.extend([taken.clone(), otherwise.clone()]);
            let branch = |taken, otherwise| vec![Statement::Branch(condition.clone(), taken, otherwise)];
            found.extend(smaller_blocks(taken).into_iter().map(|taken| branch(taken, otherwise.clone())));
            found.extend(
                smaller_blocks(otherwise).into_iter().map(|otherwise| branch(taken.clone(), otherwise)),
            );
        }
        Statement::Assign(place, value) => {
            found.extend(
                smaller_values(value).into_iter().map(|value| vec![Statement::Assign(place.clone(), value)]),
            );
        }
        Statement::Swap(..) => {}
    }
    found
}

fn smaller_values(value: &Value) -> Vec<Value> {
    match value {
        Value::Constant(_) | Value::Alpha | Value::Beta => Vec::new(),
        Value::Load(_) | Value::Index(_) => vec![Value::Alpha],
        Value::Select(_, taken, otherwise) => vec![*taken.clone(), *otherwise.clone()],
        Value::Unary(operator, operand) => {
            let inner = smaller_values(operand).into_iter().map(|new| Value::Unary(*operator, new.into()));
            [*operand.clone()].into_iter().chain(inner).collect()
        }
        Value::Binary(operator, left, right) => {
            let lefts = smaller_values(left)
                .into_iter()
                .map(|new| Value::Binary(*operator, new.into(), right.clone()));
            let rights = smaller_values(right)
                .into_iter()
                .map(|new| Value::Binary(*operator, left.clone(), new.into()));
            [*left.clone(), *right.clone()].into_iter().chain(lefts).chain(rights).collect()
        }
    }
}

type Rewrite<'a> = &'a dyn Fn(&mut Affine);

fn rewrite_block(block: &mut [Statement], rewrite: Rewrite) {
    for statement in block {
        match statement {
            Statement::Loop(header, body) => {
                [&mut header.start, &mut header.end].into_iter().chain(&mut header.cap).for_each(rewrite);
                rewrite_block(body, rewrite);
            }
            Statement::Branch(condition, taken, otherwise) => {
                rewrite_condition(condition, rewrite);
                rewrite_block(taken, rewrite);
                rewrite_block(otherwise, rewrite);
            }
            Statement::Assign(place, value) => {
                rewrite_place(place, rewrite);
                rewrite_value(value, rewrite);
            }
            Statement::Swap(..) => {}
        }
    }
}

fn rewrite_condition(condition: &mut Condition, rewrite: Rewrite) {
    match condition {
        Condition::Indices(left, _, right) => [left, right].into_iter().for_each(rewrite),
        Condition::Multiple(index, _) => rewrite(index),
        Condition::Within(limits) => limits.iter_mut().for_each(|(index, _)| rewrite(index)),
        Condition::Less(left, right) => {
            [left, right].into_iter().for_each(|side| rewrite_value(side, rewrite))
        }
    }
}

fn rewrite_place(place: &mut Place, rewrite: Rewrite) {
    if let Place::Element(_, subscripts) = place {
        for subscript in subscripts {
            match subscript {
                Subscript::Plain(index) | Subscript::Clamped(index, _) | Subscript::Wrapped(index, _) => {
                    rewrite(index)
                }
                Subscript::Role(..) => {}
            }
        }
    }
}

fn rewrite_value(value: &mut Value, rewrite: Rewrite) {
    match value {
        Value::Constant(_) | Value::Alpha | Value::Beta => {}
        Value::Load(place) => rewrite_place(place, rewrite),
        Value::Index(index) => rewrite(index),
        Value::Unary(_, operand) => rewrite_value(operand, rewrite),
        Value::Binary(_, left, right) => {
            [left, right].into_iter().for_each(|side| rewrite_value(side, rewrite))
        }
        Value::Select(condition, taken, otherwise) => {
            rewrite_condition(condition, rewrite);
            rewrite_value(taken, rewrite);
            rewrite_value(otherwise, rewrite);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generate::{FAMILIES, generate};
    use crate::kernel::Language;
    use crate::render::render;

    fn has_root(kernel: &Kernel) -> bool {
        render(std::slice::from_ref(kernel)).files[0].1.contains("sqrt")
    }

    #[test]
    fn keeps_only_what_the_failure_needs() {
        let failing: Vec<_> =
            (0..100).map(|number| generate(1, number, Language::C, &FAMILIES)).filter(has_root).collect();
        assert!(failing.len() >= 5);
        for kernel in failing {
            let small = shrink(kernel, usize::MAX, has_root);
            assert!(has_root(&small));
            assert_eq!((small.body.len(), small.calls.len()), (1, 1));
            assert!(!matches!(small.body[0], Statement::Loop(..)), "{small:?}");
        }
    }
}
