//! The answer to `SessionStart`: the user learns of each settings file that the host has dropped, and of a pause.

use sayso_engine::guard::pause;
use sayso_policy::{Policy, SettingsFile};
use serde_json::json;

use super::{Event, host_flags, message};
use crate::commands::Outcome;
use crate::output;

pub fn answer(event: &Event) -> anyhow::Result<Outcome> {
    let policy = Policy::load(&host_flags::sources(&super::places(event)?).0);
    let warnings = policy.files().iter().filter_map(SettingsFile::warning);
    let mut lines: Vec<String> =
        warnings.map(|warning| format!("sayso: {}.", message::shown(&warning))).collect();
    lines.last_mut().into_iter().for_each(|last| *last += " Run `sayso check`.");
    lines.extend(pause::until(policy.places()).map(|until| format!("sayso: {}", output::log::pause(until))));
    if lines.is_empty() {
        return Ok(Outcome::Fine);
    }
    Ok(super::reply(&json!({"systemMessage": lines.join("\n")})))
}
