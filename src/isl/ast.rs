//! isl's loop generator, for schedules that polytile did not plan itself.
//!
//! SAFETY, for the whole file: each raw object is made here and handed to exactly one function
//! that takes it, or to an [`Owned`].

use super::convert::{c_string, integer, numbered, string};
use super::ffi::*;
use super::{Error, Owned, Result, Set, count, truth};
use crate::algebra::{Cond, Poly};

/// Loops over `Dim` variables.
pub enum AstNode {
    Block(Vec<AstNode>),
    For { dim: usize, first: Poly, holds: Cond, step: i128, body: Box<AstNode> },
    If { cond: Cond, then: Box<AstNode>, otherwise: Box<AstNode> },
    Instance { statement: usize, iterators: Vec<Poly> },
}

/// Runs each statement's domain in the order of its schedule, given what `known` says of parameters.
pub fn generate_loops(known: &Set, statements: &[(&Set, Vec<Poly>)]) -> Result<AstNode> {
    unsafe {
        let mut schedule = isl_union_map_empty_ctx(known.context().raw());
        for (index, (domain, times)) in statements.iter().enumerate() {
            let map = domain.graph(times).give_as_map(domain.dims());
            let name = c_string(&format!("s{index}"));
            schedule = isl_union_map_add_map(schedule, isl_map_set_tuple_name(map, IN, name.as_ptr()));
        }
        let build = isl_ast_build_from_context(isl_set_params(known.give()));
        let tree = isl_ast_build_node_from_schedule_map(build, schedule);
        isl_ast_build_free(build);
        node(tree)
    }
}

unsafe fn node(raw: Raw) -> Result<AstNode> {
    unsafe {
        const FOR: i32 = 1;
        const IF: i32 = 2;
        const BLOCK: i32 = 3;
        const USER: i32 = 5;
        let _owner = Owned::new(raw, isl_ast_node_free)?;
        Ok(match isl_ast_node_get_type(raw) {
            FOR => AstNode::For {
                dim: numbered(Expr::new(isl_ast_node_for_get_iterator(raw))?.name())?,
                first: Expr::new(isl_ast_node_for_get_init(raw))?.poly()?,
                holds: Expr::new(isl_ast_node_for_get_cond(raw))?.cond()?,
                step: Expr::new(isl_ast_node_for_get_inc(raw))?.poly()?.as_constant().ok_or(Error)?,
                body: node(isl_ast_node_for_get_body(raw))?.into(),
            },
            IF => AstNode::If {
                cond: Expr::new(isl_ast_node_if_get_cond(raw))?.cond()?,
                then: node(isl_ast_node_if_get_then_node(raw))?.into(),
                otherwise: match truth(isl_ast_node_if_has_else_node(raw))? {
                    true => node(isl_ast_node_if_get_else_node(raw))?.into(),
                    false => AstNode::Block(Vec::new()).into(),
                },
            },
            BLOCK => {
                let list = Owned::new(isl_ast_node_block_get_children(raw), isl_ast_node_list_free)?;
                let child = |position| node(isl_ast_node_list_get_at(list.raw, position as _));
                AstNode::Block(
                    (0..count(isl_ast_node_list_size(list.raw))?).map(child).collect::<Result<_>>()?,
                )
            }
            USER => {
                let arguments = Expr::new(isl_ast_node_user_get_expr(raw))?.arguments()?;
                AstNode::Instance {
                    statement: numbered(arguments[0].name())?,
                    iterators: arguments[1..]
                        .iter()
                        .map(|argument| argument.poly())
                        .collect::<Result<_>>()?,
                }
            }
            _ => return Err(Error),
        })
    }
}

struct Expr(Owned);

/// `isl_ast_expr_op_type`, in its order.
const OPERATORS: [&str; 22] = [
    "and", "and", "or", "or", "max", "min", "minus", "add", "sub", "mul", "div", "div", "div", "rem", "rem",
    "select", "select", "eq", "le", "lt", "ge", "gt",
];

impl Expr {
    unsafe fn new(raw: Raw) -> Result<Self> {
        unsafe { Owned::new(raw, isl_ast_expr_free).map(Self) }
    }

    unsafe fn name(&self) -> Option<String> {
        unsafe { string(isl_id_get_name(Owned::new(isl_ast_expr_get_id(self.0.raw), isl_id_free).ok()?.raw)) }
    }

    unsafe fn operator(&self) -> &'static str {
        unsafe {
            match isl_ast_expr_get_type(self.0.raw) {
                0 => OPERATORS.get(isl_ast_expr_op_get_type(self.0.raw) as usize).unwrap_or(&""),
                1 => "name",
                _ => "integer",
            }
        }
    }

    unsafe fn arguments(&self) -> Result<Vec<Expr>> {
        unsafe {
            let argument = |position| Self::new(isl_ast_expr_op_get_arg(self.0.raw, position as _));
            (0..count(isl_ast_expr_op_get_n_arg(self.0.raw))?).map(argument).collect()
        }
    }

    unsafe fn operands(&self) -> Result<Vec<Poly>> {
        unsafe { self.arguments()?.iter().map(|argument| argument.poly()).collect() }
    }

    unsafe fn poly(&self) -> Result<Poly> {
        unsafe {
            match self.operator() {
                "integer" => {
                    return Ok(integer(&Owned::new(isl_ast_expr_get_val(self.0.raw), isl_val_free)?)?.into());
                }
                "name" => {
                    let is_param = self.name().is_some_and(|name| name.starts_with('p'));
                    return numbered(self.name()).map(if is_param { Poly::param } else { Poly::dim });
                }
                "select" => {
                    let arguments = self.arguments()?;
                    return Ok(Poly::select(
                        arguments[0].cond()?,
                        arguments[1].poly()?,
                        arguments[2].poly()?,
                    ));
                }
                "and" | "or" | "eq" | "le" | "lt" | "ge" | "gt" => {
                    return Ok(Poly::select(self.cond()?, 1.into(), 0.into()));
                }
                _ => {}
            }
            Ok(match (self.operator(), self.operands()?.as_slice()) {
                ("max", all) => all.iter().cloned().reduce(Poly::greatest).ok_or(Error)?,
                ("min", all) => all.iter().cloned().reduce(Poly::least).ok_or(Error)?,
                ("minus", [a]) => -a.clone(),
                ("add", [a, b]) => a + b,
                ("sub", [a, b]) => a - b,
                ("mul", [a, b]) => a * b,
                ("div", [a, b]) => a.floor_div(b),
                ("rem", [a, b]) => a - a.floor_div(b) * b,
                _ => return Err(Error),
            })
        }
    }

    unsafe fn cond(&self) -> Result<Cond> {
        unsafe {
            let parts =
                || self.arguments()?.iter().map(|argument| argument.cond()).collect::<Result<Vec<_>>>();
            let compare = |relation: fn(Poly, Poly) -> Cond| {
                self.operands().map(|o| relation(o[0].clone(), o[1].clone()))
            };
            match self.operator() {
                "and" => parts().map(Cond::all),
                "or" => parts().map(Cond::any),
                "eq" => compare(Cond::equal),
                "le" => compare(Cond::le),
                "lt" => compare(Cond::lt),
                "ge" => compare(|a, b| Cond::le(b, a)),
                "gt" => compare(|a, b| Cond::lt(b, a)),
                _ => Ok(!Cond::equal(self.poly()?, 0)),
            }
        }
    }
}
