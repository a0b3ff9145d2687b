//! The guard's hook entries: writing them, removing them, and finding out whether they will run.

mod status;
mod weakness;

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use serde_json::{Value, json};

pub use self::status::{Disabled, Installation};
pub use self::weakness::{Cover, Weakness};
use crate::edit::{self, Dialect, EditError, WriteError};
use crate::json::Document;
use crate::{Hook, Places, Scope, SettingsFile, drop_in_folder};

/// One command serves them all: `sayso hook` reads the event's name.
pub const EVENTS: [&str; 3] = ["PreToolUse", "PostToolUse", "SessionStart"];

/// How to start the guard.
#[derive(Clone, Debug)]
pub struct Setup {
    pub scope: Scope,
    /// An absolute path. A shared project file names no path, and looks on `PATH`.
    pub program: PathBuf,
    pub observe: bool,
    /// An absolute path.
    pub log: Option<PathBuf>,
}

#[derive(Debug, thiserror::Error)]
pub enum InstallError {
    #[error("{}:{}: {}\nThe file is left as it was. {advice}", path.display(), error.line, error.cause)]
    Refused { path: PathBuf, error: EditError, advice: String },
    #[error(transparent)]
    Write(#[from] WriteError),
}

impl Setup {
    /// An enforcing guard, run by this very program.
    pub fn new(scope: Scope) -> io::Result<Self> {
        let running = fs::canonicalize(env::current_exe()?)?;
        // A package manager's link on PATH outlives the versioned folder that it points into.
        let path = env::var_os("PATH").unwrap_or_default();
        let mut links =
            env::split_paths(&path).map(|folder| folder.join("sayso")).filter(|link| link.is_absolute());
        let program =
            links.find(|link| fs::canonicalize(link).is_ok_and(|real| real == running)).unwrap_or(running);
        Ok(Self { scope, program, observe: false, log: None })
    }

    /// Writes the hook into the scope's [`file`], and says whether that changed it.
    pub fn install(&self, places: &Places) -> Result<bool, InstallError> {
        let path = file(places, self.scope);
        edit::update(&path, |text| {
            self.insert(text, places).map_err(|error| {
                let advice = format!("Add this by hand:\n{:#}", self.snippet(places));
                InstallError::Refused { path: path.clone(), error, advice }
            })
        })
    }

    /// A settings text with this hook in it, in place of any earlier form.
    pub fn insert(&self, text: &str, places: &Places) -> Result<String, EditError> {
        let old = SettingsFile::parse(self.scope, "", text);
        old.ensure_sound()?;
        let mut text = text.to_owned();
        for event in EVENTS {
            let group = self.group(event, places);
            let wanted = read_hook(event, &group, &group["hooks"][0]);
            let present =
                old.keys.hooks.iter().filter(|hook| hook.event == event && hook.guard_arguments().is_some());
            if !present.map(|hook| Hook { line: 0, ..hook.clone() }).eq(wanted) {
                text = edit::append(
                    &remove_from_event(Dialect::Strict, &text, event)?,
                    &["hooks", event],
                    &[group],
                )?;
            }
        }
        Ok(text)
    }

    /// Settings that hold this hook and nothing else.
    pub fn snippet(&self, places: &Places) -> Value {
        json!({ "hooks": Value::from_iter(EVENTS.map(|event| (event, json!([self.group(event, places)])))) })
    }

    fn group(&self, event: &str, places: &Places) -> Value {
        let mut args = vec!["hook".to_owned()];
        args.extend(self.observe.then(|| "--observe".to_owned()));
        let handler = if self.scope == Scope::Project {
            args.extend(self.log.iter().map(|log| format!("--log {}", portable_word(log, places))));
            json!({ "type": "command", "command": format!("command -v sayso >/dev/null || exit 0; exec sayso {}", args.join(" ")) })
        } else {
            args.extend(self.log.iter().flat_map(|log| ["--log".to_owned(), log.display().to_string()]));
            let program = self.program.to_string_lossy();
            // Copilot CLI runs a local hook too. It drops `args`, and hands `command` to a shell.
            if self.scope == Scope::Local
                && cfg!(unix)
                && shlex::try_quote(&program).is_ok_and(|it| it != program)
            {
                let words = [&*program].into_iter().chain(args.iter().map(String::as_str));
                json!({ "type": "command", "command": format!("exec {}", shlex::try_join(words).unwrap_or_default()) })
            } else {
                json!({ "type": "command", "command": program, "args": args })
            }
        };
        if event == "SessionStart" {
            json!({ "hooks": [handler] })
        } else {
            json!({ "matcher": "*", "hooks": [handler] })
        }
    }
}

/// A shell word for a path that means the like on a teammate's machine.
fn portable_word(path: &Path, places: &Places) -> String {
    let (start, rest) = match (path.strip_prefix(&places.project), path.strip_prefix(&places.home)) {
        (Ok(inside), _) => ("\"$CLAUDE_PROJECT_DIR\"/", inside),
        (_, Ok(inside)) => ("\"$HOME\"/", inside),
        _ => ("", path),
    };
    format!("{start}{}", shlex::try_quote(&rest.to_string_lossy()).unwrap_or_default())
}

/// Where a scope's hook goes. The managed one has a drop-in of its own, safe from others' slips.
pub fn file(places: &Places, scope: Scope) -> PathBuf {
    match scope {
        Scope::Managed => drop_in_folder(&places.managed_file).join("50-sayso.json"),
        other => places.file(other),
    }
}

/// Takes the hook out of a file, and says whether it was there.
pub fn uninstall(path: &Path) -> Result<bool, InstallError> {
    edit::update(path, |text| {
        remove(text).map_err(|error| {
            let advice = "Delete the entries that run `sayso hook` by hand.".to_owned();
            InstallError::Refused { path: path.to_owned(), error, advice }
        })
    })
}

/// A settings text without the hook, and without the lists and objects that held nothing else.
pub fn remove(original: &str) -> Result<String, EditError> {
    remove_from(Dialect::Strict, original, &EVENTS)
}

/// As [`remove`], for any agent that lists its hooks under `hooks` by event.
pub fn remove_from(dialect: Dialect, original: &str, events: &[&str]) -> Result<String, EditError> {
    let mut text = original.to_owned();
    for event in events {
        let without = remove_from_event(dialect, &text, event)?;
        let emptied = without != text && dialect.entries(&without, &["hooks", event])?.is_empty();
        text = if emptied { dialect.remove_key(&without, &["hooks", event])? } else { without };
    }
    let emptied = text != original
        && Document::parse_commented(&text).root.is_some_and(|root| Value::from(root)["hooks"] == json!({}));
    if emptied { dialect.remove_key(&text, &["hooks"]) } else { Ok(text) }
}

/// If a handler runs `sayso hook`: the program, then what follows `hook`.
pub fn guard_in(handler: &Value) -> Option<(String, Vec<String>)> {
    read_hook("", &Value::Null, handler)?.guard_arguments()
}

/// An entry is a group of handlers or, for some agents, a handler itself.
fn remove_from_event(dialect: Dialect, text: &str, event: &str) -> Result<String, EditError> {
    let is_guard = |handler: &Value| guard_in(handler).is_some();
    let handlers = |group: &Value| group["hooks"].as_array().cloned().unwrap_or_default();
    let only_guard = |group: &Value| !handlers(group).is_empty() && handlers(group).iter().all(is_guard);
    let mut text = dialect.remove_entries(text, &["hooks", event], |it| is_guard(it) || only_guard(it))?;
    for (number, group) in dialect.entries(&text, &["hooks", event])?.iter().enumerate() {
        if handlers(group).iter().any(is_guard) {
            text =
                dialect.remove_entries(&text, &["hooks", event, &number.to_string(), "hooks"], is_guard)?;
        }
    }
    Ok(text)
}

/// A handler of `group`, as the settings' reader sees it.
fn read_hook(event: &str, group: &Value, handler: &Value) -> Option<Hook> {
    let [group, handler] = [group, handler].map(Value::to_string);
    Hook::read(event, &Document::parse(&group).root?, &Document::parse(&handler).root?, 0)
}
