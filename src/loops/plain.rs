//! Loops in the model's own order, original or imported, as isl generates them.

use super::block::Unroller;
use super::promote::Registers;
use super::{Code, Error, For, MAX_STEPS, Pace, Program, Result};
use crate::algebra::{Cond, Var, interval};
use crate::isl::{AstNode, generate_loops};
use crate::model::{Scop, StmtId};
use crate::target::Target;

pub fn in_model_order(scop: &Scop) -> Result<Program> {
    let statements: Vec<_> =
        scop.statements.iter().map(|statement| &statement.domain).zip(scop.schedule()).collect();
    let code = if statements.is_empty() {
        Code::NOTHING
    } else {
        translate(scop, generate_loops(&scop.context, &statements)?)?
    };
    let size = |code: &&Code| if let Code::Run(run) = code { run.steps.len() } else { 1 };
    if code.descendants().iter().map(size).sum::<usize>() > MAX_STEPS {
        return Err(Error::TooLarge);
    }
    Ok(Program {
        arrays: scop.arrays.clone(),
        code,
        reused: Vec::new(),
        has_scalar_jam: false,
        target: Target::default(),
    })
}

fn translate(scop: &Scop, node: AstNode) -> Result<Code> {
    Ok(match node {
        AstNode::Block(parts) => {
            Code::Block(parts.into_iter().map(|part| translate(scop, part)).collect::<Result<_>>()?)
        }
        AstNode::If { cond, then, otherwise } => {
            Code::choose(cond, translate(scop, *then)?, translate(scop, *otherwise)?)
        }
        AstNode::For { dim, first, holds, step, body } => {
            let var = Var::Dim(dim);
            let bounds = interval(&holds, &var);
            let last = bounds
                .last()
                .filter(|_| bounds.lower.is_empty() && bounds.rest == Cond::TRUE)
                .ok_or(Error::Bounds)?;
            Code::For(For {
                var,
                first,
                last,
                step,
                pace: Pace::Open,
                parallel: false,
                follows: None,
                body: translate(scop, *body)?.into(),
            })
        }
        AstNode::Instance { statement, iterators } => {
            let registers = Registers::default();
            let mut unroller = Unroller::new(&scop.arrays, Target::default(), &registers, 1);
            unroller.run(&[(
                0,
                scop[StmtId(statement)].body.map_polys(&mut |poly| poly.at(&iterators)),
                Cond::TRUE,
            )]);
            Code::Run(unroller.steps.run)
        }
    })
}
