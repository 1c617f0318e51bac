//! The model as text, in the notation that Polly's users know.

mod listing;
mod names;
mod relations;

pub use names::{identifier, Names};
pub use relations::{covered_elements, listed_accesses, Printer};
