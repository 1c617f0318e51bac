//! Leaves to the original the parameters for which the deepest loops do not run. That spares every
//! later step the cases of empty loops.

use crate::isl::Result;
use crate::model::Scop;

pub fn assume_loops_run(scop: &mut Scop) -> Result<()> {
    let touches_memory = |statement: &&crate::model::Statement| {
        statement.body.touches().any(|touch| !touch.place.subscripts.is_empty())
    };
    let depth =
        scop.statements.iter().filter(touches_memory).map(|statement| statement.depth()).max().unwrap_or(0);
    let deepest =
        scop.statements.iter().filter(touches_memory).filter(|statement| statement.depth() == depth);
    let Some(runs) = deepest.map(|statement| statement.domain.resize(0)).reduce(|a, b| a.union(&b)) else {
        return Ok(());
    };
    scop.context = scop.context.intersect(&runs.simplify().hull());
    for mut statement in std::mem::take(&mut scop.statements) {
        statement.domain = statement.domain.intersect(&scop.context.resize(statement.depth())).simplify();
        if !statement.domain.is_empty()? {
            scop.statements.push(statement);
        }
    }
    Ok(())
}
