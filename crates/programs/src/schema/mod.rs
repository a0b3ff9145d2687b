//! The catalog's format (see `catalog/README.md`). The build script shares this module.

mod condition;
mod entry;
mod ledger;
mod option;
mod pack;
mod record;
mod role;
mod vocabulary;

#[allow(unused_imports, reason = "the build script needs only the packer")]
pub use {
    condition::{Atom, Subject, ValueTest, clauses},
    ledger::{LedgerLine, fingerprint},
    option::{Arity, OptionSpec},
    pack::{EntryError, Pack, Packer},
    record::{ENTRY, Record, Variant},
    role::{Count, Kind, Modifier, Role, Slot},
    vocabulary::{Prints, Style, Trait},
};
