//! A profile for one process: the arguments that start the host with it.

use std::ffi::OsString;

use sayso_policy::install::Setup;
use sayso_policy::{Anchor, Pattern, Places, platform};
use serde_json::json;

use crate::error::refuse;
use crate::{Error, Lists};

/// The settings go inline: no file is left behind, and none can be changed while the host runs.
pub fn arguments(
    rules: &Lists,
    guard: &Setup,
    places: &Places,
    given: &[OsString],
) -> Result<Vec<OsString>, Error> {
    ensure_profile_holds(given)?;
    let rules: Lists =
        rules.iter().map(|(verdict, rule)| (verdict, as_in_user_settings(rule, places))).collect();
    let mut settings = guard.snippet(places);
    settings["disableAllHooks"] = json!(false);
    settings["permissions"] = json!(rules);
    let settings = settings.to_string();
    if settings.len() > platform::LONGEST_ARGUMENT {
        return refuse(format!(
            "the profile is over the {} bytes that fit on a command line; activate it instead",
            platform::LONGEST_ARGUMENT
        ));
    }
    Ok(["--settings".into(), settings.into()].into_iter().chain(given.iter().cloned()).collect())
}

fn ensure_profile_holds(given: &[OsString]) -> Result<(), Error> {
    if given.first().is_some_and(|first| first == "remote-control" || first == "rc") {
        return refuse(
            "`claude remote-control` takes no profile. Pass `--remote-control` instead, or run \
             `sayso profile activate NAME --for 2h` before you start it",
        );
    }
    for word in given.iter().take_while(|word| *word != "--").filter_map(|word| word.to_str()) {
        match word.split('=').next() {
            Some("--settings") => return refuse("a second --settings would replace the profile"),
            Some(flag @ ("--bare" | "--safe-mode")) => {
                return refuse(format!("{flag} would turn the guard off"));
            }
            _ => {}
        }
    }
    Ok(())
}

/// `/path` starts at the settings' source, and a profile means the same whether it is run or activated.
fn as_in_user_settings(rule: &str, places: &Places) -> String {
    let pattern = Pattern::parse(rule);
    match (pattern.path(), &pattern.content) {
        (Some(path), Some(content)) if path.anchor == Anchor::Source && !path.negated => Pattern::spell(
            &pattern.tool,
            &format!("/{}{content}", platform::rule_spelling(&places.claude_dir)),
        ),
        _ => rule.to_owned(),
    }
}
