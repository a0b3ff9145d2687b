//! The answer to `SessionStart`: the user learns of each settings file that the host has dropped.

use sayso_policy::{Policy, SettingsFile};
use serde_json::json;

use super::{Event, host_flags, message};
use crate::commands::Outcome;

pub fn answer(event: &Event) -> anyhow::Result<Outcome> {
    let policy = Policy::load(&host_flags::sources(&super::places(event)?).0);
    let warnings = policy.files().iter().filter_map(SettingsFile::warning);
    let lines: Vec<String> =
        warnings.map(|warning| format!("sayso: {}.", message::shown(&warning))).collect();
    if lines.is_empty() {
        return Ok(Outcome::Fine);
    }
    Ok(super::reply(&json!({"systemMessage": format!("{} Run `sayso check`.", lines.join("\n"))})))
}
