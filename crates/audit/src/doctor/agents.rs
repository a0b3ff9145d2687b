//! Whether the guard runs in the agents other than Claude Code, and what it can't cover there.

use sayso_agents::{Agent, Installed, OTHERS};
use sayso_policy::Places;
use serde::Serialize;

use super::{Note, Status, note};

#[derive(Debug, Serialize)]
pub struct AgentReport {
    pub agent: &'static str,
    pub title: &'static str,
    pub guard_installed: bool,
    pub guard_in_force: bool,
    pub notes: Vec<Note>,
}

/// For each agent that the user has, or whose files hold the guard.
pub fn diagnose(places: &Places) -> Vec<AgentReport> {
    OTHERS.into_iter().filter_map(|agent| report(agent, places)).collect()
}

fn report(agent: &Agent, places: &Places) -> Option<AgentReport> {
    let installations = agent.installations(places);
    let guard_installed = !installations.is_empty();
    let mut notes: Vec<Note> = installations.iter().map(|it| of_installed(agent, places, it)).collect();
    let guard_in_force = notes.iter().any(|note| note.status != Status::Broken);
    if guard_installed {
        notes.extend(agent.gaps.iter().map(|gap| note(Status::Note, gap)));
    } else if agent.is_found(places) {
        notes.push(note(
            Status::Note,
            format!("not installed; `sayso install --agent {}` guards it", agent.name),
        ));
    }
    let report =
        AgentReport { agent: agent.name, title: agent.title, guard_installed, guard_in_force, notes };
    (!report.notes.is_empty()).then_some(report)
}

fn of_installed(agent: &Agent, places: &Places, installed: &Installed) -> Note {
    let file = places.shorten(&installed.file);
    let mend = format!("`sayso install --agent {} --scope {}`", agent.name, installed.scope);
    match agent.obstacle(places, installed) {
        Some(why) => note(Status::Broken, format!("{file}: not in force: {why}")),
        None if installed.observes => {
            note(Status::Warning, format!("{file}: it only observes, and stops nothing"))
        }
        None if !installed.is_intact => note(
            Status::Warning,
            format!(
                "{file}: not as sayso writes it, so it may miss calls or let them run when it fails; run {mend}"
            ),
        ),
        None => note(Status::Ok, format!("{file}: in force")),
    }
}
