//! Imports of random files, judged by enumerating the instances of a small model.

use super::document::AccessKind;
use super::*;
use crate::algebra::{Cond, Poly};
use crate::isl::{Context, Set};
use crate::model::*;
use crate::testing::check;
use proptest::prelude::*;
use std::collections::BTreeMap;

const SIDE: i128 = 3;
const ARRAYS: [&str; 2] = ["A", "B"];
const STATEMENTS: [&str; 2] = ["first", "second"];

/// An array, and what its two subscripts add to the two counters.
type Offset = (usize, i128, i128);
/// The read and the write of each statement.
type Copies = [[Offset; 2]; 2];

/// `B[i][j] = A[i][j + 1]; A[i + 1][j] = B[i][j];`
const COPIES: Copies = [[(0, 0, 1), (1, 0, 0)], [(1, 0, 0), (0, 1, 0)]];

fn model() -> Scop {
    let (context, mut invariants) = (Context::new(10_000_000), Invariants::default());
    let n = invariants.intern(Invariant::Input(0), Ty::INDEX, || "n".into()).poly();
    let array = |(index, name): (usize, &str)| Array {
        strides: vec![(&n + 2) * 8, 8.into()],
        storage: Storage::Memory {
            base: invariants.intern(Invariant::Input(index + 1), Ty::Pointer, || name.into()),
            identified: true,
        },
        ..Array::temporary(name.into(), Ty::Double)
    };
    let arrays = ARRAYS.into_iter().enumerate().map(array).collect();
    let square = Cond::all([0, 1].map(Poly::iter).map(|i| Cond::le(0, &i).and(Cond::lt(i, &n))));
    let place = |(array, down, right): Offset| Place {
        array: ArrayId(array),
        subscripts: vec![Poly::iter(0) + down, Poly::iter(1) + right],
    };
    let statement = |(name, [from, to]): (&str, [Offset; 2])| Statement {
        name: name.into(),
        loops: vec![LoopId(0), LoopId(1)],
        as_written: Default::default(),
        domain: Set::new(&context, 2, &square),
        body: Body::copy(place(from), place(to), Ty::Double),
    };
    Scop {
        statements: STATEMENTS.into_iter().zip(COPIES).map(statement).collect(),
        context: Set::new(&context, 0, &Cond::TRUE),
        invariants,
        arrays,
        assumptions: Vec::new(),
        hoisted: Vec::new(),
        errno_address: None,
        imported_schedule: None,
    }
}

fn exported() -> Document {
    export(&model(), "%entry---%exit".into(), None).unwrap()
}

fn for_one_size() -> Document {
    Document { context: format!("[n] -> {{ : n = {SIDE} }}"), ..exported() }
}

type Instance = (i128, i128, usize);

/// In the original order.
fn instances() -> Vec<Instance> {
    (0..SIDE).flat_map(|i| (0..SIDE).flat_map(move |j| [(i, j, 0), (i, j, 1)])).collect()
}

fn elements(copies: &Copies, (i, j, statement): Instance) -> [Offset; 2] {
    copies[statement].map(|(array, down, right)| (array, i + down, j + right))
}

/// Each read's writer, or else its element; and each element's last writer.
fn trace(copies: &Copies) -> (Vec<Result<Instance, Offset>>, BTreeMap<Offset, Instance>) {
    let (mut sources, mut writers) = (Vec::new(), BTreeMap::new());
    for instance in instances() {
        let [read, written] = elements(copies, instance);
        sources.push(writers.get(&read).copied().ok_or(read));
        writers.insert(written, instance);
    }
    (sources, writers)
}

#[test]
fn an_export_imports_without_changing_anything() {
    let imported = import(&model(), &Document::parse(exported().to_json().as_bytes()).unwrap()).unwrap();
    assert!(imported.scop.imported_schedule.is_none() && imported.warning.is_none());
    assert_eq!(export(&imported.scop, exported().name, None).unwrap(), exported());
}

#[test]
fn a_schedule_is_accepted_exactly_if_it_keeps_conflicting_instances_in_order() {
    let verdicts = std::cell::RefCell::new([0, 0]);
    let rows = prop::array::uniform2((-1..=2i128, -1..=2i128));
    let shifts = prop::array::uniform3(-1..=1i128);
    check(300, (rows, shifts), |(rows, shifts)| {
        let shift = |statement: usize| shifts.map(|shift| shift * statement as i128);
        let mut document = for_one_size();
        for (statement, entry) in document.statements.iter_mut().enumerate() {
            let ([(a, b), (c, d)], [x, y, z]) = (rows, shift(statement));
            let time = format!("[{a}i + ({b}j) + ({x}), {c}i + ({d}j) + ({y}), {z}]");
            entry.schedule = format!("{{ {}[i, j] -> {time} }}", entry.name);
        }
        let time = |(i, j, statement): Instance| {
            let ([(a, b), (c, d)], [x, y, z]) = (rows, shift(statement));
            [a * i + b * j + x, c * i + d * j + y, z]
        };
        let in_order = |first: Instance, second: Instance| {
            let ([read, written], later) = (elements(&COPIES, first), elements(&COPIES, second));
            time(first) < time(second) || (read != later[1] && !later.contains(&written))
        };
        let all = instances();
        let legal =
            (0..all.len()).all(|second| all[..second].iter().all(|first| in_order(*first, all[second])));
        verdicts.borrow_mut()[usize::from(legal)] += 1;
        match import(&model(), &document) {
            Ok(_) => assert!(legal),
            Err(mistake) => assert!(!legal && mistake.cause.contains("violates"), "{mistake}"),
        }
    });
    assert!(verdicts.into_inner().into_iter().all(|count| count >= 10));
}

#[test]
fn new_accesses_draw_a_warning_exactly_if_they_change_the_dataflow() {
    let offset = (0..2usize, 0..2i128, 0..2i128);
    check(
        100,
        (prop::collection::vec((0..2usize, 0..2usize, offset), 1..3), 0..2usize),
        |(moves, padding)| {
            let (mut copies, mut document) = (COPIES, for_one_size());
            for (statement, position, (array, down, right)) in moves {
                copies[statement][position] = (array, down, right);
                let entry = &mut document.statements[statement];
                // A constraint that the domain implies makes even the old place count as new.
                let constraint = [":i >= 0", ""][padding];
                let element = format!("MemRef_{}[i + {down}, j + {right}]", ARRAYS[array]);
                entry.accesses[position].relation =
                    format!("{{ {}[i, j] -> {element} {constraint} }}", entry.name);
            }
            let imported = import(&model(), &document).unwrap();
            assert_eq!(
                imported.warning.is_some(),
                trace(&copies) != trace(&COPIES),
                "{:?}",
                imported.warning
            );
        },
    );
}

#[test]
fn a_damaged_file_is_imported_or_refused_with_a_place() {
    let text = exported().to_json().into_bytes();
    let pieces =
        ["", "0", "-", "n", "i1", "*", "\"", "[", "]", "}", ",", ";", "/2", "%3", "\\u0000", "\u{e9}"];
    let piece =
        prop::sample::select([&pieces[..], &["99999999999999999999", "infty", "^9999999999"]].concat());
    check(1000, prop::collection::vec((0..text.len(), 0..4usize, piece), 1..3), |edits| {
        let mut damaged = text.clone();
        for (start, length, piece) in edits {
            damaged.splice(start.min(damaged.len())..(start + length).min(damaged.len()), piece.bytes());
        }
        match Document::parse(&damaged).and_then(|document| import(&model(), &document)) {
            Ok(imported) => drop(export(&imported.scop, String::new(), None).unwrap()),
            Err(Mistake { place, cause }) => {
                let starts = ["line ", "byte ", "context", "arrays[", "statements"];
                assert!(starts.iter().any(|start| place.starts_with(start)) && !cause.is_empty());
            }
        }
    });
}

#[test]
fn the_order_of_statements_and_of_reads_among_writes_does_not_matter() {
    let mut document = exported();
    document.statements.reverse();
    document.statements[0].accesses.reverse();
    assert_eq!(document.statements[0].accesses[0].kind, AccessKind::Write);
    let imported = import(&model(), &document).unwrap();
    assert!(imported.new_accesses.is_empty() && imported.scop.imported_schedule.is_none());
}

#[test]
fn a_byte_order_mark_and_carriage_returns_are_ignored() {
    let windows = format!("\u{feff}{}", exported().to_json().replace('\n', "\r\n"));
    assert_eq!(Document::parse(windows.as_bytes()).unwrap(), exported());
}

#[test]
fn a_file_may_be_as_large_as_the_limit_and_no_larger() {
    let mut bytes = exported().to_json().into_bytes();
    bytes.resize(MAX_FILE_BYTES, b' ');
    assert!(Document::parse(&bytes).is_ok());
    bytes.push(b' ');
    assert_eq!(Document::parse(&bytes).unwrap_err().cause, "the file is larger than 4 MiB, the limit");
}

#[test]
fn text_that_would_stall_isl_or_be_read_in_part_is_refused() {
    let nested = format!("{{ : {}1{} = 1 }}", "(".repeat(100), ")".repeat(100));
    let long = format!("{{ : {}1 = 1 }}", "- ".repeat(10_000));
    for (context, cause) in [
        (nested.as_str(), "levels of brackets"),
        (long.as_str(), "longer than 16384 bytes"),
        ("[n] -> { : n < 2^4000000000 }", "powers"),
        ("{ : } and more", "not valid isl notation"),
    ] {
        let mistake = import(&model(), &Document { context: context.into(), ..exported() }).err().unwrap();
        assert!(mistake.place == "context" && mistake.cause.contains(cause), "{mistake}");
    }
}

#[test]
fn a_file_name_is_one_component_of_bounded_length() {
    assert_eq!(file_name("f", "%a---%b", "tuned"), "f___%a---%b.jscop.tuned");
    assert_eq!(file_name("../f", "%\"a/b\"---%c", ""), "..%2Ff___%\"a%2Fb\"---%c.jscop");
    let [a, b] = ["%1---%2", "%1---%3"].map(|region| file_name(&"\u{e9}".repeat(300), region, ""));
    assert!(a != b && a.len() < 255);
}
