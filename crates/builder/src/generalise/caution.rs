//! Why a kind of call keeps asking, and what the user can do about it.

use std::fmt;

use sayso_programs::Class;
use serde::Serialize;

/// Of several reasons the least is the one to name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Caution {
    Publishes,
    Deletes,
    RunsAnything,
    Network,
    Secret,
    Protected,
    Configures,
    Refused,
    AskRule,
    Guard,
    Outside,
    TooWide,
    Unreadable,
    Seldom,
    NeedsGuard,
}

impl Caution {
    pub(crate) fn of(class: Class) -> Option<Self> {
        match class {
            Class::Reads | Class::Builds | Class::Changes | Class::Unknown => None,
            Class::Fetches => Some(Self::Network),
            Class::Deletes => Some(Self::Deletes),
            Class::Publishes => Some(Self::Publishes),
            Class::RunsAnything => Some(Self::RunsAnything),
        }
    }

    /// Whether the action itself is the reason, so that no learnt rule may let it through.
    pub fn is_danger(self) -> bool {
        self < Self::Refused
    }

    pub fn sentence(self) -> &'static str {
        self.words().1
    }

    pub fn next_step(self) -> &'static str {
        self.words().2
    }

    fn words(self) -> (&'static str, &'static str, &'static str) {
        const EXACT: &str =
            "Keep the prompt, or allow one exact command that you trust with `sayso add allow`.";
        match self {
            Self::Publishes => ("publishes", "It changes something beyond this machine.", EXACT),
            Self::Deletes => ("deletes", "It deletes or discards something.", EXACT),
            Self::RunsAnything => (
                "runs any code",
                "The code differs each time, so a rule for it would allow anything.",
                "Put code that you need often into a task of the project, which can get a rule.",
            ),
            Self::Network => ("reaches the network", "It can fetch from or send to any host.", EXACT),
            Self::Secret => (
                "involves a secret",
                "It prints, holds or changes a credential.",
                "Keep the prompt, and let programs load their secrets themselves.",
            ),
            Self::Protected => (
                "protected by Claude Code",
                "Claude Code asks before these files are changed, whatever the rules say.",
                "Keep files that Claude changes often in another folder.",
            ),
            Self::Configures => (
                "may change what runs",
                "It can change what other commands, CI or Claude itself will do.",
                "Keep the prompt, or allow one file or command with `sayso add allow`.",
            ),
            Self::Refused => (
                "mostly refused",
                "You refused calls like it at least as often as you let them run.",
                "If you never want it, deny it with `sayso add deny`.",
            ),
            Self::AskRule => (
                "your ask rule",
                "An ask rule beats every allow rule.",
                "If you no longer want these prompts, take the rule out with `sayso remove ask`.",
            ),
            Self::Guard => (
                "the guard stops it",
                "The guard asks about it, whatever wildcard allows it.",
                "Give one of these calls to `sayso explain`, which says what is at stake.",
            ),
            Self::Outside => (
                "outside the project",
                "It uses files outside the project and its working directories.",
                "If it is a folder that you work in, add it with `/add-dir` in Claude Code.",
            ),
            Self::TooWide => {
                ("no narrow rule fits", "A rule for all of these would also allow something harmful.", EXACT)
            }
            Self::Unreadable => (
                "can't be checked",
                "What it does can't be told without running it.",
                "Give one of these calls to `sayso explain`, which names the part in the way.",
            ),
            Self::Seldom => (
                "too few approvals",
                "You have not approved it often enough. Calls that a mode let run unasked don't count.",
                "Run `sayso learn` again after a few more approvals.",
            ),
            Self::NeedsGuard => (
                "needs the guard",
                "Every part is allowed or only reads, but Claude Code does not look into such a line.",
                "Run `sayso install`.",
            ),
        }
    }
}

impl fmt::Display for Caution {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(self.words().0)
    }
}
