//! What each pass does. Every function here says whether it changed the IR.

use super::analysis::Cache;
use crate::llvm::{Analyses, Function, Module};
use crate::options::Options;

pub struct Session {
    pub options: Options,
}

impl Session {
    pub fn new(options: Options) -> Self {
        Self { options }
    }
}

pub struct Unit<'a> {
    pub session: &'a Session,
    pub function: Function,
    pub analyses: Analyses,
    pub cache: &'a Cache,
}

pub fn define_pending(_session: &Session, _module: Module, _analyses: Analyses) -> bool {
    false
}

pub fn decide(_unit: &Unit) -> bool {
    false
}

pub fn optimize(_unit: &Unit) -> bool {
    false
}

pub fn regenerate(_unit: &Unit) -> bool {
    false
}

pub fn print_ast(_unit: &Unit) -> bool {
    false
}
