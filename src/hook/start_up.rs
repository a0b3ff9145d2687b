//! The answer to `SessionStart`: the user learns of the settings that the host drops or does not read, and of a pause.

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
    lines.extend(policy.unread_notes().map(|note| format!("sayso: {}.", message::shown(&note))));
    lines.extend(pause::until(policy.places()).map(|until| format!("sayso: {}", output::log::pause(until))));
    if lines.is_empty() {
        return Ok(Outcome::Fine);
    }
    Ok(super::reply(&json!({"systemMessage": lines.join("\n")})))
}
