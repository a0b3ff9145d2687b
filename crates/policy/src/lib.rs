//! Claude Code's settings files, and the permission rules that they hold.
//!
//! [`Places`] says where the files are and [`Sources`] which to read. [`Policy`] holds them, and its
//! [`Rules`] answer which rule matches a tool, command, path or domain. Nothing here decides a call.

#![forbid(unsafe_code)]

#[cfg(target_os = "macos")]
mod device;
pub mod edit;
pub mod install;
mod json;
mod placed_defect;
mod places;
pub mod platform;
mod policy;
pub mod regex;
mod safeguards;
pub mod sandbox;
pub mod secrets;
mod served;
pub mod servers;
mod settings;
mod sources;
mod text;
mod trust;

pub use places::{Places, PlacesError};
pub use policy::Policy;
pub use safeguards::SafeguardEntry;
use sayso_rules::surrogates;
pub use sayso_rules::surrogates::parse_json;
pub use sayso_rules::{
    Access, Anchor, Anchors, CommandPattern, Defect, DefectKind, DomainPattern, Dormancy, Mode, PathPattern,
    Pattern, Piece, Rule, RuleId, RuleList, Rules, Scope, Segment, Source, Specifier, UnknownWord, Verdict,
    defect, did_you_mean, host_of, name_matches, normalize, paths, stars_match, tools,
};
pub use sayso_rules::{Level, Levels, Safeguard};
pub use settings::is_other_hook_event;
pub use settings::{Flaw, FlawKind, Hook, Keys, Member, SETTINGS_LIMIT, SettingsFile};
pub use sources::{Sources, drop_in_folder};
pub use text::{BOM, ReadError, ensure_shallow, line_at, read_bytes, read_exact_text, read_text};
pub use trust::{Trust, is_recorded_as_trusted};
