//! What one shell command does, from a catalog of programs.
//!
//! [`Catalog::describe`] sorts a command's words (`scan`), gives each its role (`reading`), and
//! leaves small languages such as sed's to `readers`. The knowledge itself is in `catalog/*.toml`.

#![forbid(unsafe_code)]

mod acts;
mod asides;
mod catalog;
mod checklist;
mod class;
mod effect;
mod extensions;
mod generic;
mod invocation;
mod possible;
mod readers;
mod reading;
mod scan;
mod schema;
mod words;

pub use acts::{Act, ActKind, Acts};
pub use catalog::Catalog;
pub use checklist::{Checklist, Spelling};
pub use class::Class;
pub use effect::{Code, CodeSource, Effect, Feed, Language, Launch, PathUse, Walk};
pub use extensions::{Extension, ExtensionKind};
pub use invocation::{Get, Invocation, Listing, Opt, Output};
pub use possible::PossibleCommand;
pub use schema::{Arity, ENTRY, EntryError, LedgerLine};
