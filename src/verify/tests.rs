//! Broken plans of every kind are refused, each beside a sound twin; and whatever is accepted keeps
//! conflicting instances in order when it is played out.

use super::*;
use crate::model::*;
use crate::plan::Cut;
use crate::testing::{Point, add_statement, check, empty_model, rectangle, shifted};
use proptest::prelude::*;
use std::cell::Cell;

const FIRST: StmtId = StmtId(0);
const SECOND: StmtId = StmtId(1);
const POINT: Kind = Kind::POINT;
const VECTOR: Kind = Kind::Vector { lanes: 2, count: 2 };
/// Rows, as the slopes of the two iterators.
const I: [i128; 2] = [1, 0];
const J: [i128; 2] = [0, 1];
const REVERSED: Result = Err(Refusal::Order(FIRST, FIRST));

/// The bodies in one square nest, over three arrays.
fn model(bodies: impl IntoIterator<Item = Body>) -> Scop {
    let mut scop = empty_model(&[Ty::INDEX]);
    let storage = Storage::Local(0.into());
    scop.arrays = vec![Array { storage, ..Array::temporary(String::new(), Ty::INDEX) }; 3];
    bodies
        .into_iter()
        .for_each(|body| add_statement(&mut scop, &rectangle(Poly::param(0), Poly::param(0)), body));
    scop
}

fn copy(from: Place, to: Place) -> Body {
    Body::copy(from, to, Ty::INDEX)
}

/// `A[i][j] = A[i - down][j - right]`
fn recurrence(down: i128, right: i128) -> Scop {
    model([copy(shifted(0, -down, -right), shifted(0, 0, 0))])
}

/// `B[i][j] = A[i][j]; C[i][j] = B[i - down][j]`
fn pipeline(down: i128) -> Scop {
    model([copy(shifted(0, 0, 0), shifted(1, 0, 0)), copy(shifted(1, -down, 0), shifted(2, 0, 0))])
}

fn rows(members: &[StmtId], [a, b]: [i128; 2]) -> Rows {
    members.iter().map(|id| (*id, Poly::iter(0) * a + Poly::iter(1) * b)).collect()
}

fn around(loops: &[([i128; 2], Kind)], body: Node) -> Node {
    let members: Vec<_> = [FIRST, SECOND].into_iter().filter(|id| body.runs(*id)).collect();
    loops.iter().rfold(body, |body, (row, kind)| Node::repeat(rows(&members, *row), *kind, body))
}

fn nest(loops: &[([i128; 2], Kind)], members: &[StmtId]) -> Node {
    around(loops, Node::sequence(members.iter().copied().map(Node::Statement).collect()))
}

fn plain(members: &[StmtId]) -> Node {
    nest(&[(I, POINT), (J, POINT)], members)
}

fn threaded(plan: Node) -> Node {
    let Node::Loop(own) = plan else { unreachable!() };
    Node::Loop(Loop { parallel: true, ..own })
}

fn verdict(scop: &Scop, plan: &Node) -> Result {
    verify(scop, &dependences(scop).unwrap(), plan)
}

#[test]
fn loops_may_not_reverse_a_dependence() {
    let skewed = [1, 1];
    let cases: [(&[_], _, _); 7] = [
        (&[(I, POINT), ([0, -1], POINT)], (1, 0), (0, 1)),
        (&[(J, POINT), (I, POINT)], (1, 1), (1, -1)),
        (&[(skewed, POINT), (I, POINT)], (1, -1), (1, -2)),
        (&[(I, Kind::Tile(4)), (J, Kind::Tile(4)), (I, POINT), (J, POINT)], (4, -1), (3, -1)),
        (&[(I, Kind::Jam(2)), (J, POINT)], (2, -1), (1, -1)),
        (&[(I, POINT), (J, VECTOR)], (0, 4), (0, 3)),
        (&[(I, VECTOR), (J, POINT)], (1, 1), (1, 0)),
    ];
    for (loops, sound, broken) in cases {
        let plan = nest(loops, &[FIRST]);
        assert_eq!(verdict(&recurrence(sound.0, sound.1), &plan), Ok(()), "{loops:?}");
        assert_eq!(verdict(&recurrence(broken.0, broken.1), &plan), REVERSED, "{loops:?}");
    }
}

#[test]
fn threads_may_not_share_a_dependence() {
    assert_eq!(verdict(&recurrence(0, 1), &threaded(plain(&[FIRST]))), Ok(()));
    assert_eq!(verdict(&recurrence(1, 0), &threaded(plain(&[FIRST]))), REVERSED);
}

#[test]
fn a_pipeline_must_lag_as_far_as_a_dependence_runs_back() {
    let lagging = |lag| {
        let Node::Loop(own) = threaded(plain(&[FIRST])) else { unreachable!() };
        Node::Loop(Loop { lag: Some(lag), ..own })
    };
    assert_eq!(verdict(&recurrence(1, 0), &lagging(0)), Ok(()));
    assert_eq!(verdict(&recurrence(1, -2), &lagging(2)), Ok(()));
    assert_eq!(verdict(&recurrence(1, -2), &lagging(1)), REVERSED);
}

#[test]
fn statements_may_not_pass_each_other() {
    assert_eq!(verdict(&pipeline(1), &plain(&[SECOND, FIRST])), Ok(()));
    assert_eq!(verdict(&pipeline(0), &plain(&[SECOND, FIRST])), Err(Refusal::Order(FIRST, SECOND)));
    let distributed = Node::Sequence(vec![plain(&[FIRST]), plain(&[SECOND])]);
    assert_eq!(verdict(&pipeline(1), &distributed), Ok(()));
    assert_eq!(verdict(&pipeline(-1), &distributed), Err(Refusal::Order(SECOND, FIRST)));
}

#[test]
fn each_instance_runs_exactly_once() {
    let twice = Node::Sequence(vec![plain(&[FIRST, SECOND]), plain(&[SECOND])]);
    let without_row = Node::repeat(rows(&[FIRST], I), POINT, nest(&[(J, POINT)], &[FIRST, SECOND]));
    for plan in [plain(&[FIRST]), twice, without_row] {
        assert_eq!(verdict(&pipeline(0), &plan), Err(Refusal::Coverage(SECOND)));
    }
    let broken: [&[_]; 4] = [
        &[(I, POINT)],
        &[(I, POINT), (I, POINT)],
        &[(I, POINT), (J, Kind::Tile(4))],
        &[(I, VECTOR), (J, VECTOR)],
    ];
    for loops in broken {
        assert_eq!(verdict(&recurrence(0, 0), &nest(loops, &[FIRST])), Err(Refusal::Coverage(FIRST)));
    }
}

#[test]
fn a_split_may_not_put_a_sink_first_or_lose_instances() {
    let inner = |row| nest(&[(row, POINT)], &[FIRST]);
    let split = |row, cut, second: Node| {
        let rows = rows(&[FIRST], row).into_iter().map(|(id, row)| (id, row + 5)).collect();
        let split = Split { rows, depth: 0, cut, first: inner(J).into(), second: second.into() };
        around(&[(I, POINT)], Node::Split(split))
    };
    let along_rows = |plan| verdict(&recurrence(0, 1), &plan);
    for cut in [Cut::Before, Cut::UpToEnd] {
        assert_eq!(along_rows(split(J, cut, inner(J))), Ok(()));
        assert_eq!(along_rows(split([0, -1], cut, inner(J))), REVERSED);
        assert_eq!(along_rows(split(J, cut, inner([0, -1]))), REVERSED);
        assert_eq!(along_rows(split(J, cut, Node::Sequence(Vec::new()))), Err(Refusal::Coverage(FIRST)));
    }
    assert_eq!(verdict(&recurrence(1, 0), &split(J, Cut::Within, inner(J))), Ok(()));
    assert_eq!(along_rows(split(J, Cut::Within, inner(J))), REVERSED);
}

#[test]
fn an_operand_is_packed_only_once_it_is_ready() {
    let packed = |statement, value, members: &[StmtId]| {
        let body = nest(&[(J, POINT)], members).into();
        around(
            &[(I, POINT)],
            Node::Pack(Pack { statement, value: OpId(value), copy: vec![(1, POINT)], body }),
        )
    };
    assert_eq!(verdict(&recurrence(1, 0), &packed(FIRST, 0, &[FIRST])), Ok(()));
    assert_eq!(verdict(&recurrence(0, 1), &packed(FIRST, 0, &[FIRST])), Err(Refusal::Pack(FIRST)));
    assert_eq!(verdict(&pipeline(1), &packed(SECOND, 0, &[FIRST, SECOND])), Ok(()));
    assert_eq!(verdict(&pipeline(0), &packed(SECOND, 0, &[FIRST, SECOND])), Err(Refusal::Pack(SECOND)));
    // A store is no operand, and a load must not pass a store of its own instance.
    let mut reloading = recurrence(1, 0);
    reloading.statements[0].body.push(Op::new(
        OpKind::Load(Access::to(shifted(0, 0, 0))),
        Ty::INDEX,
        Vec::new(),
    ));
    for value in [1, 2] {
        assert_eq!(verdict(&reloading, &packed(FIRST, value, &[FIRST])), Err(Refusal::Pack(FIRST)));
    }
}

#[test]
fn steps_of_a_reduction_may_change_places_but_not_run_at_once() {
    // `A[0][0] = A[0][0] operator B[i][j]`, and perhaps a second store of the element.
    let accumulation = |operator, stores| {
        let (mut body, total) = (Body::default(), Place { array: ArrayId(0), subscripts: vec![0.into(); 2] });
        let mut push = |kind, operands| body.push(Op::new(kind, Ty::INDEX, operands));
        let [old, term] =
            [total.clone(), shifted(1, 0, 0)].map(|place| push(OpKind::Load(Access::to(place)), vec![]));
        let new = push(OpKind::Apply(Operation::Binary(operator), FastMath::default()), vec![old, term]);
        for value in [new, term].into_iter().take(stores) {
            push(OpKind::Store(Access::to(total.clone())), vec![value]);
        }
        model([body])
    };
    let (sum, interchanged) = (accumulation(Binary::Add, 1), nest(&[(J, POINT), (I, POINT)], &[FIRST]));
    assert_eq!(verdict(&sum, &interchanged), Ok(()));
    assert_eq!(verdict(&sum, &threaded(interchanged.clone())), REVERSED);
    assert_eq!(verdict(&sum, &nest(&[(I, POINT), (J, VECTOR)], &[FIRST])), REVERSED);
    assert_eq!(verdict(&accumulation(Binary::FAdd, 1), &interchanged), REVERSED);
    assert_eq!(verdict(&accumulation(Binary::Add, 2), &interchanged), REVERSED);
}

/// The plan shares storage only where no dependence crosses, so the test has to make one up.
#[test]
fn iterations_that_share_a_temporary_may_not_depend_through_it() {
    let [mut scop, mut crossing] = [pipeline(0), pipeline(1)];
    scop.arrays[1].storage = Storage::Temporary;
    crossing.arrays[1].storage = Storage::Temporary;
    let plan = plain(&[FIRST, SECOND]);
    assert_eq!((verdict(&scop, &plan), verdict(&crossing, &plan)), (Ok(()), Ok(())));
    assert_eq!(verify(&scop, &dependences(&crossing).unwrap(), &plan), Err(Refusal::Storage));
}

/// When an instance runs if strips start at `origin`. Instances with equal times run at once.
fn time(plan: &Node, id: StmtId, point: &Point, origin: i128) -> Vec<i128> {
    let (mut node, mut time, mut copies) = (plan, Vec::new(), Vec::new());
    loop {
        match node {
            Node::Loop(own) => {
                let row = point.value(&own.rows[&id]);
                time.push((row - origin).div_euclid(own.kind.width() as i128));
                copies.extend(matches!(own.kind, Kind::Jam(_)).then_some(row));
                node = &own.body;
            }
            Node::Sequence(parts) => {
                let position = parts.iter().position(|part| part.runs(id)).unwrap();
                time.push(position as i128);
                node = &parts[position];
            }
            _ => return [time, copies].concat(),
        }
    }
}

#[test]
fn an_accepted_plan_keeps_conflicting_instances_in_order() {
    const SIDE: i128 = 5;
    let place =
        (0..3usize, -1..=1i128, -1..=1i128).prop_map(|(array, down, right)| shifted(array, down, right));
    let row = prop::sample::select(vec![I, J, [1, 1], [2, 1], [0, -1], [1, -1]]);
    let kind = prop::sample::select(vec![POINT, POINT, Kind::Jam(2), Kind::Jam(3), VECTOR]);
    let shape = (prop::array::uniform2((row, kind)), 0..=2usize, 0..=4usize, any::<bool>());
    let verdicts = [Cell::new(0), Cell::new(0)];
    check(
        1000,
        (prop::array::uniform4(place), shape),
        |([a, b, c, d], (points, tiles, shared, is_swapped))| {
            let scop = model([copy(a, b), copy(c, d)]);
            let loops: Vec<_> =
                points[..tiles].iter().map(|(row, _)| (*row, Kind::Tile(3))).chain(points).collect();
            let (outer, inner) = loops.split_at(shared.min(loops.len()));
            let order = if is_swapped { [SECOND, FIRST] } else { [FIRST, SECOND] };
            let plan = around(outer, Node::Sequence(order.map(|id| nest(inner, &[id])).into()));
            let is_accepted = verdict(&scop, &plan).is_ok();
            verdicts[usize::from(is_accepted)].update(|count| count + 1);
            for origin in (0..4).filter(|_| is_accepted) {
                let mut earlier = Vec::<(Place, bool, Vec<i128>)>::new();
                for (position, id) in
                    (0..SIDE * SIDE).flat_map(|position| [(position, FIRST), (position, SECOND)])
                {
                    let point =
                        Point { iterators: vec![position / SIDE, position % SIDE], ..Point::default() };
                    let now = time(&plan, id, &point, origin);
                    let element = |touch: Touch| {
                        (touch.place.map(|poly| point.value(poly).into()), touch.writes, now.clone())
                    };
                    let touches: Vec<_> = scop[id].body.touches().map(element).collect();
                    for ((place, writes, _), (other, wrote, then)) in
                        touches.iter().flat_map(|own| earlier.iter().map(move |other| (own, other)))
                    {
                        assert!(place != other || !(*writes || *wrote) || *then < now);
                    }
                    earlier.extend(touches);
                }
            }
        },
    );
    assert!(verdicts.iter().all(|count| count.get() > 150), "{verdicts:?}");
}
