//! Removes the dependences that exist only because a name is used again.

mod statements;

pub use statements::split_statements;
