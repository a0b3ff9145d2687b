//! Bash text as a syntax tree of commands, words and redirects.

#![forbid(unsafe_code)]

mod arg;
mod syntax;

pub use arg::{Arg, Shape, Unknown};
pub use syntax::*;
