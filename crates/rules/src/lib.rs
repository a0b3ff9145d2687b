//! The syntax of permission rules, and what they match. It reads no file and decides no call.
//!
//! A [`RuleBook`] holds rules, and its [`Rules`] answer which of them match a tool, command, path or domain.

#![forbid(unsafe_code)]

mod book;
mod defect;
mod index;
pub mod paths;
mod pattern;
mod query;
pub mod regex;
mod rule;
mod safeguard;
pub mod secrets;
mod sieve;
mod spelling;
pub mod surrogates;
pub mod text;
pub mod tools;
mod verdict;

pub use book::{Anchors, RuleBook, RuleList, Selection};
pub use defect::{Defect, DefectKind, defect};
pub use index::Index;
pub use paths::normalize;
pub use pattern::{Anchor, CommandPattern, DomainPattern, PathPattern, Pattern, Piece, Segment, Specifier};
pub use pattern::{host_of, name_matches, stars_match};
pub use query::{Access, Rules};
pub use rule::{Dormancy, Rule, RuleId, Source};
pub use safeguard::{Level, Levels, Safeguard};
pub use spelling::did_you_mean;
pub use verdict::{Mode, Scope, UnknownWord, Verdict};
