//! Claude Code's permission rules and the settings files that hold them.
//!
//! [`Places`] says where the files are and [`Sources`] which to read. [`Policy`] holds them, and its
//! [`Rules`] answer which rule matches a tool, command, path or domain. Nothing here decides a call.

#![forbid(unsafe_code)]

mod defect;
pub mod edit;
mod index;
pub mod install;
mod json;
pub mod paths;
mod pattern;
mod places;
pub mod platform;
mod policy;
mod query;
pub mod regex;
mod rule;
pub mod secrets;
pub mod servers;
mod settings;
mod sources;
mod surrogates;
mod text;
pub mod tools;
mod trust;
mod verdict;

pub use defect::{Defect, DefectKind, defect};
pub use paths::normalize;
pub use pattern::{Anchor, CommandPattern, DomainPattern, PathPattern, Pattern, Piece, Segment, Specifier};
pub use pattern::{host_of, name_matches, stars_match};
pub use places::{Places, PlacesError};
pub use policy::Policy;
pub use query::{Access, Rules};
pub use rule::{Dormancy, Rule, Source};
pub use settings::{Flaw, FlawKind, Hook, Keys, Member, SETTINGS_LIMIT, Sandbox, SettingsFile};
pub use sources::{Sources, drop_in_folder};
pub use surrogates::parse_json;
pub use text::{
    BOM, ReadError, did_you_mean, ensure_shallow, line_at, read_bytes, read_exact_text, read_text,
};
pub use trust::{Trust, is_recorded_as_trusted};
pub use verdict::{Mode, Scope, UnknownWord, Verdict};
