//! Whether the settings and the guard are in force on this machine.

mod agents;

use std::io::{Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use sayso_engine::HOST_VERSION;
use sayso_engine::guard::{config_path, load_config, pause};
use sayso_git::is_tracked;
use sayso_policy::install::{Cover, Disabled, EVENTS, Installation, Weakness};
use sayso_policy::{Dormancy, Level, Mode, Policy, Safeguard, Scope, SettingsFile, platform, secrets};
use serde::Serialize;
use serde_json::Value;

use crate::exceptions;

const PATIENCE: Duration = Duration::from_secs(10);
const MEND: &str = "run `sayso install` again";

#[derive(Debug, Serialize)]
pub struct Diagnosis {
    pub files: Vec<Note>,
    pub guard: Vec<Note>,
    pub sandbox: Vec<Note>,
    pub host: Vec<Note>,
    pub agents: Vec<agents::AgentReport>,
    pub guard_installed: bool,
    /// The host will start a guard, and it answers.
    pub guard_in_force: bool,
    pub host_version: Option<String>,
    pub verified_version: &'static str,
}

#[derive(Debug, Serialize)]
pub struct Note {
    pub status: Status,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    Note,
    Warning,
    Broken,
}

pub(crate) fn note(status: Status, message: impl AsRef<str>) -> Note {
    Note { status, message: secrets::mask(message.as_ref()).into() }
}

/// Starts the installed guard and `claude --version`, and nothing that a repository chooses.
pub fn diagnose(policy: &Policy) -> Diagnosis {
    let mut files: Vec<Note> = policy.files().iter().map(|file| of_file(file, policy)).collect();
    files.extend(files.is_empty().then(|| note(Status::Note, "there are none; `sayso init` proposes rules")));
    files.extend(policy.unread_notes().map(|sentence| note(Status::Warning, sentence)));

    let installations = policy.guard_installations();
    let mut guard: Vec<Note> =
        installations.iter().map(|installation| of_installation(installation, policy)).collect();
    let guard_in_force = guard.iter().any(|note| note.status != Status::Broken);
    // In a file past reading, the hook's entry is still there to see.
    let is_buried = |file: &&SettingsFile| {
        file.is_unreadable() && file.text.contains("sayso") && file.text.contains("PreToolUse")
    };
    guard.extend(policy.files().iter().filter(is_buried).map(|file| {
        note(
            Status::Broken,
            format!("{}: not in force: Claude Code drops the file that holds it", name(file, policy)),
        )
    }));
    let guard_installed = !guard.is_empty();
    if guard_in_force {
        guard.extend(leeway(policy));
        guard.extend(weak_points(&installations, policy));
    }
    guard
        .extend((!guard_installed).then(|| {
            note(Status::Note, "not installed; `sayso install` makes rules hold in every spelling")
        }));
    let condition = if guard_in_force { "" } else { "once in force, " };
    guard.push(note(Status::Note, format!("{condition}{}", effect_in_default_mode(policy))));

    let host_version =
        platform::find_program("claude").and_then(|claude| output_of(&claude, "--version", "").ok());
    let host_version = host_version.and_then(|text| text.split_whitespace().next().map(str::to_owned));
    let host = vec![match host_version.as_deref() {
        Some(HOST_VERSION) => {
            note(Status::Ok, format!("{HOST_VERSION}, the version that sayso was verified against"))
        }
        Some(other) => note(
            Status::Warning,
            format!("{other}; sayso was verified against {HOST_VERSION}, so a verdict may differ"),
        ),
        None => note(
            Status::Note,
            format!("no `claude` on PATH tells its version; sayso was verified against {HOST_VERSION}"),
        ),
    }];
    Diagnosis {
        files,
        guard,
        sandbox: crate::sandbox_start::notes(policy),
        host,
        agents: agents::diagnose(policy.places()),
        guard_installed,
        guard_in_force,
        host_version,
        verified_version: HOST_VERSION,
    }
}

fn name(file: &SettingsFile, policy: &Policy) -> String {
    file.source.locate(policy.places(), 0)
}

fn of_file(file: &SettingsFile, policy: &Policy) -> Note {
    if let Some(flaw) = &file.flaw {
        let fate = if file.is_dropped() { "dropped" } else { "partly dropped" };
        return note(
            Status::Broken,
            format!("{}: {fate}: {}", file.source.locate(policy.places(), flaw.line), flaw.cause),
        );
    }
    let held_back =
        |rule| policy.dormancy(rule).filter(|why| matches!(why, Dormancy::Untrusted | Dormancy::ManagedOnly));
    let in_force = file.rules.iter().filter(|rule| policy.dormancy(rule).is_none()).count();
    let start = format!(
        "{} ({}): {in_force} of {} rules in force",
        name(file, policy),
        file.scope().as_str(),
        file.rules.len()
    );
    match file.rules.iter().find_map(held_back) {
        Some(why @ Dormancy::Untrusted) => {
            note(Status::Warning, format!("{start}: {why}; start Claude Code here and accept its question"))
        }
        Some(why) => note(Status::Warning, format!("{start}: {why}")),
        None => note(Status::Ok, start),
    }
}

fn of_installation(installation: &Installation, policy: &Policy) -> Note {
    let place = name(installation.file, policy);
    let broken = |why: String| note(Status::Broken, format!("{place}: not in force: {why}"));
    match installation.weakness(policy.places()) {
        Some(Weakness::Disabled(why @ (Disabled::AllHooks(by) | Disabled::ManagedOnly(by)))) => {
            return broken(why.to_string().replace(&by.source.to_string(), &name(by, policy)));
        }
        Some(Weakness::Disabled(why)) => return broken(why.to_string()),
        Some(why @ (Weakness::Async | Weakness::ProgramGone(_))) => return broken(format!("{why}; {MEND}")),
        // Beside a guard that sees every call, a narrow one does no harm.
        Some(why @ (Weakness::Condition(_) | Weakness::Matcher(_))) => {
            let status = if policy.guard_cover() == Cover::All { Status::Note } else { Status::Broken };
            return note(status, format!("{place}: only partly in force: {why}; {MEND}"));
        }
        Some(Weakness::Observes) | None => {}
    }
    let written = &installation.program;
    let program = installation.program_file(policy.places()).unwrap_or_default();
    let file = installation.file;
    let is_this_program = std::env::current_exe()
        .and_then(|own| Ok(own.canonicalize()? == program.canonicalize()?))
        .unwrap_or(false);
    let is_users_choice = matches!(file.scope(), Scope::User | Scope::Managed)
        || file.scope() == Scope::Local && policy.is_trusted() && !file.path().is_some_and(is_tracked);
    if !(is_this_program || is_users_choice || written == "sayso") {
        return note(
            Status::Warning,
            format!("{place}: installed, but not tried: the project chooses the program {written}"),
        );
    }
    // Whatever the rules are, the guard asks about a call that it can't read.
    let answer = output_of(
        &program,
        "hook",
        r#"{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {}}"#,
    );
    let decides = |text: &str| {
        serde_json::from_str(text)
            .is_ok_and(|json: Value| json["hookSpecificOutput"]["permissionDecision"].is_string())
    };
    match answer {
        Ok(text) if decides(&text) && installation.observing => note(
            Status::Warning,
            format!("{place}: installed and answering, but it only observes: it stops nothing"),
        ),
        Ok(text) if decides(&text) => {
            note(Status::Ok, format!("{place}: installed and answering ({})", program.display()))
        }
        Ok(_) => broken(format!("{written} gives no answer")),
        Err(error) => broken(format!("{written} does not run: {error}")),
    }
}

/// `all ask`, or `deny: data; off: system; the others ask`.
pub fn safeguard_levels(policy: &Policy) -> String {
    let levels = policy.safeguards();
    let names = |level| {
        Vec::from_iter(
            Safeguard::ALL.into_iter().filter(|&one| levels.of(one) == level).map(Safeguard::as_str),
        )
    };
    if let Some(level) = Level::ALL.into_iter().find(|&level| names(level).len() == Safeguard::ALL.len()) {
        return format!("all {level}");
    }
    let unusual = [Level::Deny, Level::Off].into_iter().filter(|&level| !names(level).is_empty());
    let parts = unusual.map(|level| format!("{level}: {}", names(level).join(", ")));
    let rest = (!names(Level::Ask).is_empty()).then(|| "the others ask".to_owned());
    Vec::from_iter(parts.chain(rest)).join("; ")
}

/// What the user has set or lifted: the safeguards, a pause, exceptions and the log.
fn leeway(policy: &Policy) -> Vec<Note> {
    let places = policy.places();
    let is_any_off = Safeguard::ALL.into_iter().any(|one| policy.safeguard(one).0 == Level::Off);
    let mut notes = vec![note(
        if is_any_off { Status::Note } else { Status::Ok },
        format!("safeguards: {}", safeguard_levels(policy)),
    )];
    notes.extend(pause::until(places).map(|until| {
        note(
            Status::Warning,
            format!("paused until {}; `sayso resume` ends the pause", until.strftime("%Y-%m-%d %H:%M UTC")),
        )
    }));
    let config = load_config(places).unwrap_or_default();
    notes.extend(config.exceptions.iter().map(|exception| {
        let place = format!("{}:{}", places.shorten(&config_path(places)), exception.line);
        match exceptions::why_idle(exception, policy) {
            Some(why) => note(Status::Warning, format!("{place}: this exception has no effect: {why}")),
            None => note(Status::Note, format!("{place}: exception: {}", exceptions::describe(exception))),
        }
    }));
    notes.extend((!config.logs).then(|| note(Status::Note, "it keeps no log; `sayso log --on` starts it")));
    notes
}

/// What limits a guard that is in force, and the ways in which it could vanish.
fn weak_points(installations: &[Installation], policy: &Policy) -> Vec<Note> {
    let mut notes = Vec::new();
    let running = || installations.iter().filter(|installation| installation.disabled.is_none());
    let has_event =
        |event: &str| policy.hooks().any(|(_, hook)| hook.event == event && hook.guard_arguments().is_some());
    if running().all(|installation| installation.hook.is_some()) && !EVENTS.into_iter().all(has_event) {
        notes.push(note(
            Status::Warning,
            "it does not check edits of the settings or warn at start-up; `sayso install` adds that",
        ));
    }
    if let Err(error) = load_config(policy.places()) {
        notes.push(note(Status::Warning, format!("it asks about every call until this is mended: {error}")));
    }
    let can_be_disabled = running().all(|installation| installation.file.scope() != Scope::Managed);
    let by_project = if can_be_disabled { ", if a project sets `disableAllHooks`" } else { "" };
    notes.push(note(
        Status::Note,
        format!("it would vanish if its file got a flaw{by_project}, or if the program moved"),
    ));
    notes
}

fn effect_in_default_mode(policy: &Policy) -> String {
    const STOPS: &str = "holds deny and ask rules in every spelling";
    match policy.default_mode().filter(|&mode| !policy.disables(mode)) {
        None => format!(
            "the guard {STOPS}. In default mode it also ends prompts for harmless forms of allowed commands, but not in auto mode, where Pro, Max and Team plans start"
        ),
        Some(mode @ (Mode::Default | Mode::AcceptEdits)) => format!(
            "in {mode}, your mode, the guard {STOPS} and ends prompts for harmless forms of allowed commands"
        ),
        Some(Mode::DontAsk) => {
            format!("in dontAsk, your mode, the guard {STOPS}, and what it would ask about is refused")
        }
        Some(Mode::BypassPermissions) => {
            format!("in bypassPermissions, your mode, the guard {STOPS}; its asks prompt even there")
        }
        Some(mode @ (Mode::Auto | Mode::Plan)) => {
            format!("in {mode}, your mode, the guard {STOPS} but ends no prompts")
        }
    }
}

fn output_of(program: &Path, argument: &str, input: &str) -> std::io::Result<String> {
    let mut child = Command::new(program)
        .arg(argument)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    // A program that has ended without reading shows in its output.
    let _ = child.stdin.take().map(|mut stdin| stdin.write_all(input.as_bytes()));
    let (stdout, (sender, receiver)) = (child.stdout.take(), mpsc::channel());
    std::thread::spawn(move || {
        stdout.map(|stdout| sender.send(std::io::read_to_string(stdout.take(1 << 20))))
    });
    let output = receiver.recv_timeout(PATIENCE);
    let _ = child.kill();
    child.wait()?;
    output.map_err(|_| std::io::Error::from(std::io::ErrorKind::TimedOut))?
}
