//! Stops what can't be undone, with no rules. Each safeguard is one file that looks at a [`Scene`].

mod danger;
mod data;
mod infrastructure;
mod lifting;
mod lost_work;
mod publishing;
mod remote_code;
mod scene;
mod secrets;
mod system;
mod tasks;

use std::path::Path;

use sayso_rules::{Level, Levels, Safeguard};

pub use self::danger::Danger;
pub(crate) use self::lost_work::worth::is_built_folder;
pub(crate) use self::publishing::implied_push;
use self::scene::{Finding, Scene, Shared};
pub use self::tasks::OnDisk;
use crate::search::Analysis;
use crate::{Action, Cause, Context, Deed, Stop};

/// What the agent has done so far in the conversation that an action belongs to.
pub trait Conversation: Sync {
    /// Whether the file or folder came into being through one of its calls.
    fn made(&self, path: &Path) -> bool;
    /// Whether it has read or changed the file with a file tool, so that the conversation holds the content.
    fn has_seen(&self, file: &Path) -> bool;
}

/// Adds at most one stop for each safeguard to those of the rules. `analysis` is that of the action's shell code.
pub(crate) fn add_stops(stops: &mut Vec<Stop>, context: &Context, action: &Action, analysis: &Analysis) {
    if context.safeguards == Levels::OFF || stops.iter().any(|stop| stop.denies) {
        return;
    }
    let shared = Shared::new(context);
    let findings = match &action.deed {
        Deed::Shell(code) | Deed::PowerShell(code) => in_shell(&shared, code, analysis, 0),
        Deed::Read(path, _) => secrets::of_reading_tool(&shared, path),
        Deed::Write(path) => {
            let replaces = action.field("content").is_some();
            let mut findings = system::of_writing_tool(&shared, path);
            findings.extend(replaces.then(|| lost_work::of_writing_tool(&shared, path)).flatten());
            findings
        }
        _ => Vec::new(),
    };
    for finding in findings {
        let level = context.safeguards.of(finding.danger.safeguard);
        let is_repeat = |stop: &Stop| {
            match &stop.cause {
                Cause::Safeguard(known) => known.safeguard == finding.danger.safeguard,
                // The user's own rule has asked for the question.
                _ => {
                    stop.rule.is_some()
                        && !context.config.is_paused
                        && finding.commands.contains(&stop.part)
                        && level == Level::Ask
                }
            }
        };
        if level == Level::Off
            || stops.iter().any(is_repeat)
            || lifting::is_excepted(context, action, &finding)
            || lifting::is_lifted(&shared, action, &finding)
        {
            continue;
        }
        // A question that nobody answers ends the work. A refusal with a way on does not.
        let denies = level == Level::Deny || context.stance.is_unattended && finding.danger.way_on.is_some();
        let part = finding.commands.last().cloned().unwrap_or_default();
        stops.push(Stop { denies, ..Stop::ask(part, Cause::Safeguard(Box::new(finding.danger))) });
    }
}

/// `depth` counts the tasks within which the code runs.
fn in_shell(shared: &Shared, code: &str, analysis: &Analysis, depth: usize) -> Vec<Finding> {
    let scene = Scene::new(shared, code, analysis, depth);
    let mut findings = Vec::new();
    for safeguard in Safeguard::ALL.into_iter().filter(|&one| shared.context.safeguards.of(one) != Level::Off)
    {
        findings.extend(match safeguard {
            Safeguard::LostWork => lost_work::find(&scene),
            Safeguard::Data => data::find(&scene),
            Safeguard::Infrastructure => infrastructure::find(&scene),
            Safeguard::Publishing => publishing::find(&scene),
            Safeguard::Secrets => secrets::find(&scene),
            Safeguard::RemoteCode => remote_code::find(&scene),
            Safeguard::System => system::find(&scene),
        });
    }
    findings.extend(tasks::find(&scene));
    findings
}
