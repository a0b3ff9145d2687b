//! `sayso pause`: the projects in which the guard holds back, and until when.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::Timestamp;
use sayso_policy::edit::{self, WriteError};
use sayso_policy::{Places, read_text};

const SIZE_LIMIT: u64 = 1 << 20;

type Pauses = BTreeMap<String, Timestamp>;

fn file(places: &Places) -> PathBuf {
    places.state_dir.join("pauses.json")
}

fn project(places: &Places) -> String {
    places.workspace().to_string_lossy().into()
}

/// A damaged file pauses nothing.
fn running(text: &str) -> Pauses {
    let mut pauses: Pauses = serde_json::from_str(text).unwrap_or_default();
    let now = Timestamp::now();
    pauses.retain(|_, until| now < *until);
    pauses
}

/// When this project's pause ends, if it has one. A repository's folders and worktrees share it.
pub fn until(places: &Places) -> Option<Timestamp> {
    running(&read_text(&file(places), SIZE_LIMIT).ok()?).remove(&project(places))
}

/// Starts this project's pause, moves its end, or with `None` ends it.
pub fn set(places: &Places, until: Option<Timestamp>) -> Result<(), WriteError> {
    let change = |text: &str| {
        let mut pauses = running(text);
        match until {
            Some(until) => pauses.insert(project(places), until),
            None => pauses.remove(&project(places)),
        };
        Ok(format!("{:#}\n", serde_json::json!(pauses)))
    };
    edit::update(&file(places), change).map(drop)
}

#[cfg(test)]
mod tests {
    use sayso_policy::{Places, Policy, Scope, SettingsFile};

    use crate::guard::{Config, Exception, judge};
    use crate::{Call, MemoryDisk, Session};

    #[test]
    fn managed_settings_outlast_a_pause_and_an_exception() {
        let text = r#"{"permissions": {"ask": ["Bash(ship *)"]}, "safeguards": {"data": "ask"}}"#;
        let paused = Config { is_paused: true, ..Config::builtin() };
        let lifted = [("Bash(ship *)", "ship *"), ("data", "dropdb *"), ("hidden-code", "$TOOL now")];
        let exceptions = lifted.map(|(rule, command)| Exception::new(rule, command).unwrap()).into();
        let excepting = Config { exceptions, ..Config::builtin() };
        for scope in [Scope::Managed, Scope::User] {
            let file = SettingsFile::parse(scope, "/settings.json", text);
            let policy = Policy::from_files(&Places::new("/home/dev", "/home/dev/app"), [file]);
            let disk = MemoryDisk::default();
            for config in [&paused, &excepting] {
                let session = Session::new(&policy, &disk).with_guard(config);
                let is_stopped = |command| judge(&session, &Call::bash(command)).is_some();
                assert_eq!(
                    ["ship it", "dropdb shop", "$TOOL now"].map(is_stopped),
                    [scope == Scope::Managed; 3]
                );
            }
        }
    }
}
