//! Whether the host's sandbox starts, and which calls run inside it.

use std::fmt;
use std::path::Path;

use sayso_policy::sandbox::{List, Switch};
use sayso_policy::{CommandPattern, Mode, Verdict, platform};

use super::{Judge, bash};
use crate::{Call, Decision, FileKind, Reason, Session, Step};

pub(super) const LEAVES: &str = "it asks to leave the sandbox, and no rule names its commands";

/// What is taken for granted about a sandbox that the settings switch on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SandboxStart {
    /// The rules alone are judged, or it is not sure to be there.
    Never,
    /// It starts if this machine has what it needs.
    IfAvailable,
    Certain,
}

/// Where a shell command runs while the sandbox is on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Placement {
    Inside,
    /// Each of its commands is in `excludedCommands`.
    Excluded,
    /// The call sets `dangerouslyDisableSandbox`.
    Leaves,
    Unavailable(Obstacle),
}

/// What keeps the sandbox from starting.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    Platform,
    /// The managed `enabledPlatforms` leave this one out.
    NotEnabledHere,
    Missing(Vec<&'static str>),
}

/// As the host finds when it starts, whether the sandbox is on or not.
pub fn obstacle(session: &Session) -> Option<Obstacle> {
    let sandbox = session.policy.sandbox();
    let Some((system, programs)) = platform::SANDBOX else { return Some(Obstacle::Platform) };
    let platforms: Vec<&str> = sandbox.texts(List::EnabledPlatforms).collect();
    if !platforms.is_empty() && !platforms.contains(&system) {
        return Some(Obstacle::NotEnabledHere);
    }
    let is_file =
        |path: &Path| session.resolve(path).and_then(|real| session.disk.kind(&real)) == Some(FileKind::File);
    let is_missing = |name: &&str| match sandbox.program(name) {
        Some(path) => !is_file(Path::new(path)),
        None => !session.places.program_folders.iter().any(|folder| is_file(&folder.join(name))),
    };
    let missing: Vec<&str> = programs.iter().copied().filter(is_missing).collect();
    (!missing.is_empty()).then_some(Obstacle::Missing(missing))
}

/// `None` if the sandbox is off or not counted on, or the call is no shell command.
pub fn placement(session: &Session, call: &Call) -> Option<Placement> {
    let sandbox = session.policy.sandbox();
    let counts = session.sandbox != SandboxStart::Never && session.agent.is_claude();
    let command = call.command().filter(|_| counts && sandbox.is_on())?;
    let excluded: Vec<_> = sandbox.texts(List::ExcludedCommands).map(CommandPattern::parse).collect();
    let asks_to_leave =
        call.input.get("dangerouslyDisableSandbox").is_some_and(|it| it == true || it == "true");
    Some(match (session.sandbox == SandboxStart::IfAvailable).then(|| obstacle(session)).flatten() {
        Some(obstacle) => Placement::Unavailable(obstacle),
        None if Judge::new(session).is_excluded(command, &excluded) => Placement::Excluded,
        None if asks_to_leave && sandbox.has(Switch::AllowUnsandboxed) => Placement::Leaves,
        None => Placement::Inside,
    })
}

/// Whether these settings leave no doubt that the call runs inside, with the user's consent to skip its
/// prompt. An allow rests on this, so it is narrower than [`placement`]: earlier releases of the host took a
/// whole line outside for one excluded command in it.
pub fn is_confined(session: &Session, call: &Call) -> bool {
    let sandbox = session.policy.sandbox();
    let Some(command) = call.command().filter(|_| sandbox.auto_allows()) else { return false };
    let bare = |text: &str| text.replace("\\\n", "").replace(['\'', '"', '\\'], "");
    let words = |text: &str| -> Vec<String> {
        let parts = |character: char| !character.is_alphanumeric() && character != '_';
        bare(text).split(parts).filter(|word| !word.is_empty()).map(str::to_owned).collect()
    };
    let written = words(command);
    let may_match = |entry: &str| {
        let wanted = words(CommandPattern::parse(entry).literal_start());
        wanted.iter().all(|wanted| written.iter().any(|word| word.starts_with(wanted)))
    };
    sandbox.has(Switch::FailIfUnavailable)
        && !sandbox.has(Switch::FilesystemDisabled)
        && sandbox.texts(List::EnabledPlatforms).next().is_none()
        && call.input.get("dangerouslyDisableSandbox").is_none_or(|it| it == false)
        && !sandbox.written(List::ExcludedCommands).any(|(entry, _)| may_match(&entry.text))
        && placement(session, call) == Some(Placement::Inside)
}

/// What becomes of a connection that a command makes from inside.
pub fn reach(session: &Session, host: &str, port: u16) -> Verdict {
    match (session.policy.sandbox().reach(host, port), session.mode) {
        (Verdict::Ask, Mode::BypassPermissions) => Verdict::Allow,
        (Verdict::Ask, Mode::DontAsk) => Verdict::Deny,
        (verdict, _) => verdict,
    }
}

/// The hosts and ports of the web addresses that a command spells out.
pub fn hosts_in(command: &str) -> Vec<(String, u16)> {
    let mut hosts: Vec<_> =
        bash::words_of(command).iter().filter_map(|word| sayso_policy::sandbox::address(word)).collect();
    hosts.sort();
    hosts.dedup();
    hosts
}

impl<'a> Judge<'a, '_> {
    /// Adds what the sandbox changes about a shell command's decision. True if auto-allow applies to it.
    pub(super) fn apply_sandbox(&self, call: &'a Call, decision: &mut Decision<'a>) -> bool {
        let Some(command) = call.command().filter(|_| decision.verdict != Verdict::Deny) else {
            return false;
        };
        match placement(self.session, call) {
            Some(Placement::Leaves) if decision.steps.iter().any(|step| step.rule.is_none()) => {
                decision.overrule(Step::new(command.trim(), Verdict::Ask, Reason::Check(LEAVES)));
                false
            }
            Some(Placement::Inside) if !matches!(self.session.mode, Mode::Plan | Mode::Auto) => {
                let auto_allows = self.session.policy.sandbox().auto_allows();
                self.judge_inside(command, auto_allows, decision);
                auto_allows
            }
            _ => false,
        }
    }
}

impl Placement {
    /// A stable name, for programs.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Inside => "inside",
            Self::Excluded => "excluded",
            Self::Leaves => "leaves",
            Self::Unavailable(_) => "unavailable",
        }
    }
}

impl fmt::Display for Placement {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Inside => out.write_str("It runs inside the sandbox."),
            Self::Excluded => out.write_str("It runs outside the sandbox, since excludedCommands names it."),
            Self::Leaves => out.write_str("It runs outside the sandbox, as the call asks."),
            Self::Unavailable(why) => write!(out, "The sandbox is on, but can't start: {why}."),
        }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Platform => out.write_str("it needs macOS, Linux or WSL 2"),
            Self::NotEnabledHere => out.write_str("the managed settings keep it to other systems"),
            Self::Missing(programs) => {
                let verb = if programs.len() == 1 { "is" } else { "are" };
                write!(out, "{} {verb} not installed", programs.join(" and "))
            }
        }
    }
}
