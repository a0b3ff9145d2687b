//! Finds dead, broad and leaky permission rules, and tells what a change of rules permits.
//!
//! An [`Audit`] runs the [`CHECKS`] on one policy. Each [`Finding`] that claims a gap carries a call
//! that the engine has decided. [`fix`] applies the findings' mends to a text; nothing here writes a file.

#![forbid(unsafe_code)]

mod accepted;
mod audit;
mod checks;
mod containment;
mod diff;
pub mod doctor;
pub mod exceptions;
mod finding;
mod fix;
mod growth;
mod keys;
mod mend;
mod respellings;
mod risks;
mod safeguarded;
mod samples;
pub mod sandbox_start;

pub use accepted::accept;
pub use audit::{Audit, Context};
pub use checks::{CHECKS, Check, FAILED_TEST, Half};
pub use containment::{Coverage, covers};
pub use diff::{Change, ChangeKind, Flip, diff};
pub use finding::{Example, Excerpt, Finding, Severity};
pub use fix::fix;
pub use mend::Mend;
pub use risks::shows_code;
pub use safeguarded::safeguard_of;
