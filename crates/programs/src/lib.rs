//! What one shell command does, from a catalog of programs.

#![forbid(unsafe_code)]

mod class;
mod effect;
mod invocation;

pub use class::Class;
pub use effect::{Access, Code, Effect, Feed, Language, Run, Source, Walk};
pub use invocation::{Invocation, Listing, Opt, Output};
