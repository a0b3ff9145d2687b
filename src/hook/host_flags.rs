//! The flags that the running host was started with. Its events say nothing of them.

use std::path::Path;

use sayso_policy::{Places, Scope, SettingsFile, Source, Sources, Verdict, platform};
use serde_json::json;

/// The sources that the host reads, and whether they are known for sure.
pub fn sources(places: &Places) -> (Sources, bool) {
    let mut sources = Sources::new(places);
    let Some(id) = std::env::var_os("CLAUDE_PID") else { return (sources, true) };
    let words = id.to_str().and_then(|id| id.parse().ok()).and_then(platform::command_line);
    let is_known = words.is_some_and(|words| apply(&mut sources, &words));
    (sources, is_known)
}

/// False if a flag names settings that can't be read.
fn apply(sources: &mut Sources, words: &[String]) -> bool {
    let mut is_complete = true;
    let mut rules = Vec::new();
    let mut folders = Vec::new();
    let mut settings = None;
    // Any of these words may be another flag's value, such as a prompt; only what narrows is sure to be meant.
    let mut is_value = false;
    for (index, word) in words.iter().enumerate().skip(1).take_while(|(_, word)| *word != "--") {
        let (flag, joined) =
            word.split_once('=').map_or((word.as_str(), None), |(flag, value)| (flag, Some(value)));
        let following =
            words[index + 1..].iter().map(String::as_str).take_while(|value| !value.starts_with('-'));
        let values: Vec<&str> = joined.map_or_else(|| following.collect(), |value| vec![value]);
        let listed =
            |verdict| values.iter().flat_map(|list| split_rules(list)).map(move |rule| (verdict, rule));
        match flag {
            "--settings" => settings = values.first().copied(),
            "--setting-sources" => keep_sources(sources, values.first().unwrap_or(&"")),
            "--restricted" => keep_sources(sources, ""),
            "--disallowedTools" | "--disallowed-tools" => rules.extend(listed(Verdict::Deny)),
            "--allowedTools" | "--allowed-tools" if !is_value => rules.extend(listed(Verdict::Allow)),
            "--add-dir" if !is_value => folders.extend(values.iter().map(|folder| folder.to_string())),
            "--managed-settings" => is_complete = false,
            _ => {}
        }
        is_value = joined.is_none() && flag.ends_with("-prompt");
    }
    let inline = |text: String| SettingsFile::from_source(Source { scope: Scope::Flag, path: None }, text);
    if let Some(settings) = settings {
        let path = || sayso_policy::normalize(&sources.places.project.join(Path::new(settings)));
        let is_json = settings.trim_start().starts_with('{');
        let file =
            if is_json { Some(inline(settings.into())) } else { SettingsFile::load(Scope::Flag, &path()) };
        // The host read it at its start. It may be gone since, or have been a pipe.
        let file = file.filter(|file| !file.is_unreadable());
        is_complete &= file.is_some();
        sources.flags.extend(file);
    }
    sources.flags.extend((!rules.is_empty()).then(|| SettingsFile::from_rules(rules)));
    sources.flags.extend(
        (!folders.is_empty())
            .then(|| inline(json!({"permissions": {"additionalDirectories": folders}}).to_string())),
    );
    is_complete
}

fn keep_sources(sources: &mut Sources, list: &str) {
    let keeps = |name: &str| list.split(',').any(|kept| kept.trim() == name);
    sources.user.take_if(|_| !keeps("user"));
    sources.project.take_if(|_| !keeps("project"));
    sources.local.retain(|_| keeps("local"));
}

/// Rules are parted by commas and blanks, except within their parentheses.
fn split_rules(list: &str) -> impl Iterator<Item = String> {
    let mut is_within = false;
    let parts = move |character| {
        is_within = character == '(' || (is_within && character != ')');
        !is_within && matches!(character, ',' | ' ')
    };
    list.split(parts).filter(|rule| !rule.is_empty()).map(str::to_owned)
}
