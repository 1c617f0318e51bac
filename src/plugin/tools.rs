//! The passes that show or exchange the model.

use super::driver::Unit;
use crate::detect::Region;
use crate::model::Scop;

/// The model as the user's JScop file changes it, or `None`, with a remark, if there is no file.
pub fn imported(_unit: &Unit, _region: &Region, _scop: &Scop) -> Option<Scop> {
    None
}

pub fn export_jscop(_unit: &Unit) -> bool {
    false
}

pub fn write_dot(_unit: &Unit) -> bool {
    false
}

pub fn print_detect(_unit: &Unit) -> bool {
    false
}

pub fn print_scops(_unit: &Unit) -> bool {
    false
}

pub fn print_uses(_unit: &Unit) -> bool {
    false
}

pub fn print_deps(_unit: &Unit) -> bool {
    false
}
