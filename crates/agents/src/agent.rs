//! All that sayso knows of one agent.

use sayso_policy::{Places, Trust, Verdict};
use serde_json::Value;

use crate::event::Fields;
use crate::files::Files;
use crate::install::Hook;
use crate::{CLAUDE, Event, EventError, Installed, OTHERS};

/// A verdict with its reason, or no opinion.
pub type Answer<'r> = Option<(Verdict, &'r str)>;

pub struct Agent {
    /// As `--agent` takes it, and as its program is called.
    pub name: &'static str,
    pub title: &'static str,
    /// It can type into a program that it has started, and no event shows the text.
    pub types_unseen: bool,
    /// What the guard can't cover there, a sentence each.
    pub gaps: &'static [&'static str],
    /// Whether an event is its own. Some agents run the hooks in Claude Code's settings.
    pub(crate) is_sender: fn(&Fields) -> bool,
    /// Fills in what an event says beyond the fields that all agents share.
    pub(crate) read: fn(&Fields, &mut Event) -> Result<(), EventError>,
    /// What to print for a verdict, or for none.
    pub(crate) reply: fn(&Event, Answer) -> Option<Value>,
    /// Whether an `allow` would mean to it what it means to sayso, and if so whether the project is trusted.
    pub allows: fn(&Places) -> Option<Trust>,
    pub(crate) files: Files,
    /// `None` for Claude Code, whose hook is part of the policy's own files.
    pub(crate) hook: Option<Hook>,
    /// Why it would not run an installed hook in this project.
    pub(crate) obstacle: fn(&Places, &Installed) -> Option<String>,
}

impl Agent {
    pub fn all() -> impl Iterator<Item = &'static Self> {
        [&CLAUDE].into_iter().chain(OTHERS)
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().find(|agent| agent.name == name)
    }

    pub fn is_claude(&self) -> bool {
        self.name == CLAUDE.name
    }
}

impl std::fmt::Debug for Agent {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(self.title)
    }
}
