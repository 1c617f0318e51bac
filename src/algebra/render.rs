//! Polynomials and conditions as C-like text.

use super::{Cond, Poly, Term, Var};
use std::fmt;

impl Poly {
    pub fn render(&self, name: &dyn Fn(&Var) -> String) -> String {
        let factor = |var: &Var| match var {
            Var::Term(term) => match &**term {
                Term::Min(a, b) => format!("min({}, {})", a.render(name), b.render(name)),
                Term::Max(a, b) => format!("max({}, {})", a.render(name), b.render(name)),
                Term::Floor(a, b) => format!("floord({}, {})", a.render(name), b.render(name)),
                Term::Select(c, a, b) => {
                    format!("({} ? {} : {})", c.render(name), a.render(name), b.render(name))
                }
            },
            _ => name(var),
        };
        let mut terms: Vec<_> = self.terms().collect();
        terms.sort_by_key(|(vars, coefficient)| (vars.is_empty(), *coefficient < 0));
        let mut text = String::new();
        for (vars, coefficient) in terms {
            let number = (coefficient.abs() != 1 || vars.is_empty()).then(|| coefficient.abs().to_string());
            text += match (text.is_empty(), coefficient < 0) {
                (true, false) => "",
                (true, true) => "-",
                (false, false) => " + ",
                (false, true) => " - ",
            };
            text += &number.into_iter().chain(vars.iter().map(factor)).collect::<Vec<_>>().join(" * ");
        }
        if text.is_empty() {
            text.push('0');
        }
        text
    }
}

impl Cond {
    pub fn render(&self, name: &dyn Fn(&Var) -> String) -> String {
        let join = |parts: &[Cond], operator| {
            let text = |part: &Cond| match part {
                Cond::AtLeastZero(_) => part.render(name),
                _ => format!("({})", part.render(name)),
            };
            parts.iter().map(text).collect::<Vec<_>>().join(operator)
        };
        match self {
            Cond::AtLeastZero(poly) => {
                let positive: Poly =
                    poly.terms().map(|(vars, c)| Poly::monomial(vars.clone(), c.max(0))).sum();
                format!("{} >= {}", positive.render(name), (&positive - poly).render(name))
            }
            Cond::All(parts) if parts.is_empty() => "true".into(),
            Cond::Any(parts) if parts.is_empty() => "false".into(),
            Cond::All(parts) => join(parts, " && "),
            Cond::Any(parts) => join(parts, " || "),
        }
    }
}

impl fmt::Display for Poly {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.render(&|var| match var {
            Var::Iter(depth) => format!("i{depth}"),
            Var::Dim(index) => format!("c{index}"),
            Var::Param(index) => format!("p{index}"),
            Var::Term(_) => unreachable!("terms are spelled out"),
        }))
    }
}
