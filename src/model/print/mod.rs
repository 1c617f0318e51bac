//! The model as text, in the notation that Polly's users know.

mod names;

pub use names::{identifier, Names};
