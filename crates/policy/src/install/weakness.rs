//! How a guard that is installed can still guard little or nothing.

use std::fmt;
use std::path::{Path, PathBuf};

use super::{Disabled, Installation};
use crate::{Hook, Places, Policy, platform, tools};

/// How many of the calls the guard decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cover {
    None,
    Some,
    All,
}

#[derive(Clone, Copy, Debug)]
pub enum Weakness<'p> {
    Disabled(Disabled<'p>),
    Async,
    ProgramGone(&'p str),
    Observes,
    Condition(&'p str),
    Matcher(&'p str),
}

impl Cover {
    pub fn with(weakness: Option<Weakness>) -> Self {
        match weakness {
            None => Self::All,
            Some(Weakness::Condition(_) | Weakness::Matcher(_)) => Self::Some,
            Some(_) => Self::None,
        }
    }
}

impl fmt::Display for Weakness<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Disabled(why) => why.fmt(out),
            Self::Async => out.write_str("its hook is `async`, so no call waits for its answer"),
            Self::ProgramGone(program) => {
                let lack = if program.contains('/') { "is gone" } else { "is not on PATH" };
                write!(out, "{program} {lack}, and Claude Code goes on without it")
            }
            Self::Observes => out.write_str("it only observes, and stops nothing"),
            Self::Condition(rule) => {
                write!(out, "its hook has `if`, so it sees only calls that match {rule}")
            }
            Self::Matcher(tools) => write!(out, "its hook has a `matcher`, so it sees only calls of {tools}"),
        }
    }
}

impl Hook {
    /// Whether the matcher takes in a tool. It is a list of names, or else a regular expression.
    fn matches(&self, tool: &str) -> bool {
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "_- ,|".contains(letter);
        match self.matcher.as_deref() {
            None | Some("" | "*") => true,
            Some(names) if names.chars().all(is_plain) => {
                names.split([',', '|']).any(|name| tools::canonical(name.trim()) == tool)
            }
            Some(regex) => crate::regex::Regex::new(regex, "").test(tool) == crate::regex::Match::Yes,
        }
    }

    /// What keeps calls from this hook, or its answer from Claude Code.
    pub fn weakness(&self) -> Option<Weakness<'_>> {
        let is_for_all = || tools::KNOWN.iter().chain(&["mcp__server__tool"]).all(|tool| self.matches(tool));
        (self.is_async.then_some(Weakness::Async))
            .or(self.condition.as_deref().map(Weakness::Condition))
            .or_else(|| self.matcher.as_deref().filter(|_| !is_for_all()).map(Weakness::Matcher))
    }
}

impl Installation<'_> {
    /// The worst that the settings show. It is the same on every machine.
    pub fn written_weakness(&self) -> Option<Weakness<'_>> {
        (self.disabled.map(Weakness::Disabled))
            .or(self.observing.then_some(Weakness::Observes))
            .or_else(|| self.hook?.weakness())
    }

    /// The worst on this machine.
    pub fn weakness(&self, places: &Places) -> Option<Weakness<'_>> {
        let is_gone = self.disabled.is_none() && self.program_file(places).is_none();
        is_gone.then_some(Weakness::ProgramGone(&self.program)).or_else(|| self.written_weakness())
    }

    /// The file that Claude Code would start, if it is there.
    pub fn program_file(&self, places: &Places) -> Option<PathBuf> {
        if !self.program.contains(std::path::is_separator) {
            return platform::find_program(&self.program);
        }
        let in_home = ["~", "$HOME", "${HOME}"].map(|start| (start, &places.home));
        let in_project =
            ["$CLAUDE_PROJECT_DIR", "${CLAUDE_PROJECT_DIR}", ""].map(|start| (start, &places.project));
        let expanded = |(start, folder): (&str, &PathBuf)| {
            Some(folder.join(Path::new(&self.program).strip_prefix(start).ok()?))
        };
        in_home.into_iter().chain(in_project).find_map(expanded).filter(|path| path.is_file())
    }
}

impl Policy {
    /// Whether the settings put a guard before every call. Its program is not looked for.
    pub fn is_guarded(&self) -> bool {
        self.guard_installations().iter().any(|guard| guard.written_weakness().is_none())
    }

    /// What the best of the installed guards does on this machine.
    pub fn guard_cover(&self) -> Cover {
        let cover = |guard: &Installation| Cover::with(guard.weakness(self.places()));
        self.guard_installations().iter().map(cover).max().unwrap_or(Cover::None)
    }

    /// Whether, on this machine, a guard decides every call of a tool.
    pub fn guards(&self, tool: &str) -> bool {
        self.guard_installations().iter().any(|guard| match guard.weakness(self.places()) {
            Some(Weakness::Matcher(_)) => guard.hook.is_some_and(|hook| hook.matches(tool)),
            other => other.is_none(),
        })
    }

    /// A sentence on each installed guard, unless one of them decides every call.
    pub fn guard_warnings(&self) -> Vec<String> {
        let warning = |guard: &Installation| {
            let weakness = guard.weakness(self.places())?;
            let place = guard.file.source.locate(self.places(), guard.hook.map_or(0, |hook| hook.line));
            let extent = if Cover::with(Some(weakness)) == Cover::Some { "only partly" } else { "not" };
            Some(format!("{place}: the guard is {extent} in force: {weakness}"))
        };
        self.guard_installations().iter().map(warning).collect::<Option<_>>().unwrap_or_default()
    }
}
