//! The policy that an organisation's server delivers, as the host caches it.

use crate::{Dormancy, Places, Scope, SettingsFile, host_of};

/// With one of these on, the host talks to another provider and asks no server for a policy.
const PROVIDERS: [&str; 4] = [
    "CLAUDE_CODE_USE_BEDROCK",
    "CLAUDE_CODE_USE_VERTEX",
    "CLAUDE_CODE_USE_FOUNDRY",
    "CLAUDE_CODE_USE_ANTHROPIC_AWS",
];

/// The managed sources, given the managed files. A served policy takes their place, unless it says to merge.
pub fn over(files: Vec<SettingsFile>, places: &Places, user: Option<&SettingsFile>) -> Vec<SettingsFile> {
    let Some(served) = SettingsFile::load(Scope::Managed, &places.served_file()) else { return files };
    let keys = served.value();
    let has_policy =
        keys.as_object().is_some_and(|keys| keys.keys().any(|key| key != "wslInheritsWindowsSettings"));
    if served.is_dropped() || !has_policy || !talks_to_anthropic(user) {
        return files.into_iter().chain([served.set_aside(Dormancy::NotServed)]).collect();
    }
    in_place_of(served, files)
}

/// A managed source, and after it those that count only if it says to merge.
pub fn in_place_of(first: SettingsFile, files: Vec<SettingsFile>) -> Vec<SettingsFile> {
    let merges = first.value()["managedSourcesBehavior"] == "merge";
    let below =
        files.into_iter().map(|file| if merges { file } else { file.set_aside(Dormancy::Superseded) });
    [first].into_iter().chain(below).collect()
}

fn talks_to_anthropic(user: Option<&SettingsFile>) -> bool {
    let value_of = |name: &str| {
        let set = user
            .filter(|file| !file.is_dropped())
            .and_then(|file| file.keys.env.iter().rfind(|(key, _)| key == name));
        set.map(|(_, value)| value.clone())
            .or_else(|| std::env::var(name).ok())
            .filter(|value| !value.is_empty())
    };
    let is_on =
        |name| value_of(name).is_some_and(|value| value != "0" && !value.eq_ignore_ascii_case("false"));
    !PROVIDERS.into_iter().any(is_on)
        && value_of("ANTHROPIC_BASE_URL")
            .is_none_or(|url| host_of(&url).as_deref() == Some("api.anthropic.com"))
}
