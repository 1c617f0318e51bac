//! The model as text, in the notation that Polly's users know.

mod listing;
mod names;
mod relations;

pub use names::{Names, identifier};
pub use relations::{Printer, covered_elements, listed_accesses};
