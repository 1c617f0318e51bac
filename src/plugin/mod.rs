//! Where the host compiler meets the optimizer.
//!
//! `entry` is what the host calls. It reads the options (`settings`), offers the table of `passes`
//! by name, and places three of them in the default `pipeline`. Every pass runs behind the panic
//! `boundary`. The `driver` optimizes what `selection` picks, and `tools` show the model. One
//! `Session` serves one pass builder, so concurrent ThinLTO back ends share nothing.

mod analysis;
pub mod boundary;
mod cache;
mod dot;
pub mod driver;
mod entry;
mod foreign;
mod host;
mod passes;
mod pipeline;
mod remarks;
mod selection;
mod settings;
mod tools;
