//! The check against brute force: it passes only if the model's assumptions are true of every instance.

use super::*;
use crate::model::*;
use crate::testing::{Point, add_statement, check, empty_model, rectangle, shifted};
use proptest::prelude::*;
use std::cell::Cell;
use std::collections::HashMap;

/// The parameters: the loops' lengths, two strides, and two addresses.
const INPUTS: [Ty; 6] = [Ty::INDEX, Ty::INDEX, Ty::INDEX, Ty::INDEX, Ty::Pointer, Ty::Pointer];
const BYTES: i128 = 4;
/// Far from the addresses that the tests give to elements.
const TABLES: [i128; 2] = [10_000, 20_000];

/// `B[i][j] = A[i + 1][j - 1]` on a rectangle, or on its part below the diagonal.
fn model(is_triangle: bool, has_tables: [bool; 2]) -> (Scop, Cond) {
    let mut scop = empty_model(&INPUTS);
    for (index, has_table) in has_tables.into_iter().enumerate() {
        let base = InvariantId(4 + index);
        let (stride, storage) = match has_table {
            true => (0.into(), Storage::Rows(TableField { table: base, entry_bytes: 8, offset: 0 })),
            false => (Poly::param(2 + index), Storage::Memory { base, identified: false }),
        };
        scop.add_array(Array {
            strides: vec![stride, BYTES.into()],
            storage,
            ..Array::temporary(String::new(), Ty::Int(32))
        });
    }
    let mut domain = rectangle(Poly::param(0), Poly::param(1));
    if is_triangle {
        domain = domain.and(Cond::lt(Poly::iter(1), Poly::iter(0)));
    }
    add_statement(&mut scop, &domain, Body::copy(shifted(0, 1, -1), shifted(1, 0, 0), Ty::Int(32)));
    (scop, domain)
}

fn instances(domain: &Cond, parameters: &[i128]) -> Vec<Point> {
    let point = |(i, j)| Point { iterators: vec![i, j], parameters: parameters.to_vec(), dims: Vec::new() };
    (0..5).flat_map(|i| (0..5).map(move |j| (i, j))).map(point).filter(|point| point.holds(domain)).collect()
}

/// Runs the steps as generated code would. `load` gives the word at an address.
fn passes(steps: &[Step], parameters: &[i128], load: &dyn Fn(i128) -> i128) -> bool {
    let outside = Point { parameters: parameters.to_vec(), ..Point::default() };
    let each_row = |field: &TableField, (first, last): &(Poly, Poly)| -> Vec<Point> {
        let entry = |row: i128| load(outside.value(&(field.table.poly() + field.position(&row.into()))));
        let rows = outside.value(first)..=outside.value(last);
        rows.map(|row| Point { dims: vec![row, entry(row)], ..outside.clone() }).collect()
    };
    steps.iter().all(|step| match step {
        Step::Require(cond, _) => outside.holds(cond),
        Step::Hoist { guard, .. } => {
            outside.holds(guard).then(|| load(0));
            true
        }
        Step::EachRow { rows, fields, holds, .. } => {
            each_row(&fields[0].0, rows).iter().all(|row| row.holds(holds))
        }
        Step::Disjoint(spans) => {
            let mut all = Vec::new();
            for span in spans {
                let rows =
                    span.table.as_ref().map_or(vec![outside.clone()], |(field, rows)| each_row(field, rows));
                all.extend(
                    rows.iter().map(|row| (row.value(&span.start), row.value(&span.end), span.written)),
                );
            }
            let clash =
                |a: &(i128, i128, bool), b: &(i128, i128, bool)| (a.2 || b.2) && a.0.max(b.0) < a.1.min(b.1);
            (0..all.len()).all(|position| !all[..position].iter().any(|other| clash(other, &all[position])))
        }
    })
}

/// Whether a byte that is written belongs to two elements.
fn overlaps(scop: &Scop, instances: &[Point], load: &dyn Fn(i128) -> i128) -> bool {
    let mut owners = HashMap::<i128, Vec<_>>::new();
    for (point, touch) in
        instances.iter().flat_map(|point| scop.statements[0].body.touches().map(move |touch| (point, touch)))
    {
        let (array, subscripts) = (&scop[touch.place.array], &touch.place.subscripts);
        let base = match array.storage {
            Storage::Rows(field) => load(point.value(&(field.table.poly() + field.position(&subscripts[0])))),
            _ => point.parameters[4 + touch.place.array.0],
        };
        let start = base + point.value(&array.offset(subscripts));
        (start..start + BYTES).for_each(|byte| owners.entry(byte).or_default().push(touch.writes));
    }
    owners.values().any(|writes| writes.len() > 1 && writes.contains(&true))
}

#[test]
fn arrays_that_pass_share_no_written_byte() {
    for variant in 0..8 {
        let has_tables = [variant & 2 != 0, variant & 4 != 0];
        let (scop, domain) = model(variant & 1 != 0, has_tables);
        let (steps, verdicts) = (build(&scop, None).unwrap(), [Cell::new(0), Cell::new(0)]);
        let strides =
            prop_oneof![prop::array::uniform2(-40..=40i128), (-40..=40i128).prop_map(|both| [both; 2])];
        let addresses = prop::array::uniform2(prop::array::uniform6(100..220i128));
        check(
            3000,
            (prop::array::uniform2(-1..=4i128), strides, addresses),
            |(sizes, strides, addresses)| {
                let bases =
                    [0, 1].map(|index| if has_tables[index] { TABLES[index] } else { addresses[index][0] });
                let load = |address: i128| {
                    let index = usize::from(address >= TABLES[1]);
                    addresses[index][((address - TABLES[index]) / 8) as usize]
                };
                let parameters = [sizes, strides, bases].concat();
                let instances = instances(&domain, &parameters);
                let passed = passes(&steps, &parameters, &load);
                assert!(!(passed && overlaps(&scop, &instances, &load)), "variant {variant}");
                verdicts[usize::from(passed)].update(|count| count + usize::from(instances.len() > 1));
            },
        );
        assert!(verdicts.iter().all(|count| count.get() > 100), "variant {variant}: {verdicts:?}");
    }
}

#[test]
fn views_of_one_matrix_pass_exactly_if_their_columns_differ() {
    let steps = build(&model(false, [false; 2]).0, None).unwrap();
    for column in 0..10 {
        let parameters = [4, 3, 10 * BYTES, 10 * BYTES, 1000 + BYTES, 1000 + column * BYTES];
        assert_eq!(passes(&steps, &parameters, &|_| unreachable!()), (3..=7).contains(&column));
    }
}

#[test]
fn a_store_into_a_table_of_rows_fails() {
    let steps = build(&model(false, [true, false]).0, None).unwrap();
    let with_result_at = |address| passes(&steps, &[2, 2, 0, 8, TABLES[0], address], &|_| 100);
    assert!(with_result_at(TABLES[0] + 24) && !with_result_at(TABLES[0] + 23));
}

#[test]
fn an_assumption_that_passes_holds_at_every_instance() {
    let value = Poly::iter(0) * Poly::param(2) - Poly::iter(1) * 3 + Poly::param(3);
    for is_triangle in [false, true] {
        let (mut scop, domain) = model(is_triangle, [false; 2]);
        let need = Need { value: value.clone(), low: -10, high: 12 };
        scop.assumptions.push(Assumption { need, domain: scop.statements[0].domain.clone() });
        scop.statements[0].body = Body::default();
        let steps = build(&scop, None).unwrap();
        check(
            3000,
            (prop::array::uniform2(-1..=4i128), prop::array::uniform2(-12..=12i128)),
            |(sizes, factors)| {
                let parameters = [sizes, factors].concat();
                let holds = instances(&domain, &parameters)
                    .iter()
                    .all(|point| (-10..=12).contains(&point.value(&value)));
                let passed = passes(&steps, &parameters, &|_| unreachable!());
                assert!(passed == holds || is_triangle && holds);
            },
        );
    }
}

#[test]
fn a_load_is_hoisted_only_if_the_original_runs_it_and_nothing_overwrites_it() {
    let (mut scop, domain) = model(true, [false; 2]);
    let value =
        scop.invariants.intern(Invariant::Load { base: InvariantId(4), offset: 500 }, Ty::INDEX, String::new);
    let site = Site { domain: scop.statements[0].domain.clone(), row: 0.into(), guarded: false };
    scop.hoisted.push(HoistedLoad { value, always_safe: false, sites: vec![site] });
    let steps = build(&scop, None).unwrap();
    for (rows, columns, result) in (-1..4).flat_map(|n| (-1..4).flat_map(move |m| [(n, m, 460), (n, m, 900)]))
    {
        let (parameters, loads) = ([rows, columns, 40, 40, 0, result], Cell::new(0));
        let runs = !instances(&domain, &parameters).is_empty();
        let passed = passes(&steps, &parameters, &|_| loads.replace(loads.get() + 1));
        assert_eq!((loads.get(), passed), (runs.into(), !runs || result == 900));
    }
}

#[test]
fn sizes_near_overflow_fail() {
    let (mut scop, _) = model(false, [false; 2]);
    scop.statements[0].body = Body::default();
    let steps = build(&scop, None).unwrap();
    for (size, expected) in [(1 << 39, true), (1 << 62, false), (-1 << 62, false)] {
        assert_eq!(passes(&steps, &[size, 1], &|_| unreachable!()), expected);
    }
}
