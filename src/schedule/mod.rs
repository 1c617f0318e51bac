use crate::{algebra::Cond, isl, model::*, options::Options, plan::Node, target::Target};
pub struct Choice {
    pub plan: Node,
    pub gain: f64,
    pub worthwhile: Cond,
}
pub fn screen(_: &Scop) -> Result<(), &'static str> {
    Ok(())
}
pub fn choose(scop: &Scop, _: &[Dependence], _: Target, options: &Options) -> isl::Result<Option<Choice>> {
    Ok(options.force.then(|| Choice {
        plan: Node::original(scop, &scop.ids().collect::<Vec<_>>(), 0),
        gain: 1.0,
        worthwhile: Cond::TRUE,
    }))
}
