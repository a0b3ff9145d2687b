//! Putting the guard into an agent's files, taking it out, and finding it there.

use std::path::{Path, PathBuf};

use sayso_policy::edit::{self, Dialect, EditError, WriteError};
use sayso_policy::install::{self, InstallError, Setup};
use sayso_policy::{Places, SETTINGS_LIMIT, Scope, platform, read_text};
use serde_json::{Value, json};

use crate::Agent;

/// Longer than the hook gives itself, since most agents run the call when their own limit ends.
pub(crate) const TIMEOUT_SECONDS: u64 = 30;
const PLUGIN_START: &str = "// Written by `sayso install`, and removed by `sayso uninstall`.\nconst guard = ";
const PLUGIN_HELPER: &str = include_str!("plugins/consult.js");

/// A program and its arguments.
type Words = (String, Vec<String>);

pub(crate) struct Hook {
    /// From the user's folder.
    pub user_file: &'static str,
    pub project_file: &'static str,
    pub form: Form,
}

pub(crate) enum Form {
    /// Entries in the lists under `hooks` in a JSON file.
    Entries {
        events: &'static [&'static str],
        /// For an event and a shell command.
        entry: fn(&str, &str) -> Value,
        version: Option<u8>,
        dialect: Dialect,
    },
    /// A JavaScript module that may call `consult`.
    Plugin(&'static str),
}

/// The guard, as found in an agent's file.
#[derive(Debug)]
pub struct Installed {
    pub scope: Scope,
    pub file: PathBuf,
    /// A path, or a name to look up on `PATH`.
    pub program: String,
    pub observes: bool,
    /// It is just what `install` would write.
    pub is_intact: bool,
    /// What in the file keeps calls from it.
    flaw: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("for {0}, the scope must be user or project")]
    Scope(&'static str),
    #[error("{} is not sayso's, so it is left as it was", .0.display())]
    Foreign(PathBuf),
    #[error(transparent)]
    Install(#[from] InstallError),
    #[error(transparent)]
    Write(#[from] WriteError),
}

/// For an agent that runs the call after a hook has crashed or is missing, unless it exits 2 with a message.
pub(crate) fn blocking_on_failure(command: &str) -> String {
    format!("{command} || {{ echo 'sayso gave no answer, so the call is blocked.' >&2; exit 2; }}")
}

impl Agent {
    pub fn hook_file(&self, places: &Places, scope: Scope) -> Result<PathBuf, Refusal> {
        match (&self.hook, scope) {
            (None, _) => Ok(install::file(places, scope)),
            (Some(hook), Scope::User) => Ok(self.files.folder(places).join(hook.user_file)),
            (Some(hook), Scope::Project) => Ok(places.project.join(hook.project_file)),
            _ => Err(Refusal::Scope(self.title)),
        }
    }

    /// Says whether that changed the file.
    pub fn install(&self, setup: &Setup, places: &Places) -> Result<bool, Refusal> {
        let Some(hook) = &self.hook else { return Ok(setup.install(places)?) };
        let path = self.hook_file(places, setup.scope)?;
        edit::update(&path, |text| self.insert(hook, setup, &path, text))
    }

    /// Says whether the guard was there.
    pub fn uninstall(&self, places: &Places, scope: Scope) -> Result<bool, Refusal> {
        let path = self.hook_file(places, scope)?;
        let Some(hook) = &self.hook else { return Ok(install::uninstall(&path)?) };
        let mut is_spent = false;
        let changed = edit::update(&path, |text| match hook.form {
            Form::Entries { events, dialect, .. } => {
                let advice = || "Delete the entries that run `sayso hook` by hand.".to_owned();
                let rest = install::remove_from(dialect, text, events)
                    .map_err(|error| InstallError::Refused { path: path.clone(), error, advice: advice() })?;
                is_spent = path.ends_with("sayso.json") && rest != text && !rest.contains("\"hooks\"");
                Ok(rest)
            }
            Form::Plugin(_) if text.is_empty() || plugin_words(text).is_some() => {
                is_spent = !text.is_empty();
                Ok(String::new())
            }
            Form::Plugin(_) => Err(Refusal::Foreign(path.clone())),
        })?;
        if is_spent {
            std::fs::remove_file(&path).map_err(|cause| WriteError { path, cause })?;
        }
        Ok(changed)
    }

    /// Where the guard is in its files. Those of Claude Code are the policy's to read.
    pub fn installations(&self, places: &Places) -> Vec<Installed> {
        let found = |scope| {
            let (hook, file) = (self.hook.as_ref()?, self.hook_file(places, scope).ok()?);
            let text = read_text(&file, SETTINGS_LIMIT).ok()?;
            let ((program, args), flaw) = match hook.form {
                Form::Entries { events, entry, dialect, .. } => {
                    match dialect.entries(&text, &["hooks", events[0]]) {
                        Ok(entries) => {
                            entries.iter().find_map(|it| guard_entry(it, &entry(events[0], "")))?
                        }
                        Err(error) => text.contains(&format!("hook --agent {}", self.name)).then(|| {
                            (Default::default(), Some(format!("the file can't be read: {error}")))
                        })?,
                    }
                }
                Form::Plugin(_) => (plugin_words(&text)?, None),
            };
            let observes = args.iter().any(|arg| arg == "--observe");
            let log = args.iter().skip_while(|arg| *arg != "--log").nth(1).map(PathBuf::from);
            let setup = Setup { scope, program: program.clone().into(), observe: observes, log };
            let is_intact = self.insert(hook, &setup, &file, &text).is_ok_and(|new| new == text);
            Some(Installed { scope, file, program, observes, is_intact, flaw })
        };
        let mut all: Vec<Installed> = [Scope::User, Scope::Project].into_iter().filter_map(found).collect();
        all.dedup_by(|later, first| later.file == first.file);
        all
    }

    /// Why an installed guard would not run in this project.
    pub fn obstacle(&self, places: &Places, installed: &Installed) -> Option<String> {
        match platform::find_program(&installed.program) {
            _ if installed.flaw.is_some() => installed.flaw.clone(),
            None if Path::new(&installed.program).is_absolute() => {
                Some(format!("{} is gone", installed.program))
            }
            None => Some(format!("{} is not on PATH", installed.program)),
            Some(_) => (self.obstacle)(places, installed),
        }
    }

    fn insert(&self, hook: &Hook, setup: &Setup, path: &Path, text: &str) -> Result<String, Refusal> {
        // A project's file is shared with people who may not have sayso.
        let is_shared = setup.scope == Scope::Project;
        let program = if is_shared { "sayso".into() } else { setup.program.to_string_lossy() };
        let log = setup.log.as_ref().map(|log| log.to_string_lossy());
        let mut words = vec![&*program, "hook", "--agent", self.name];
        words.extend(setup.observe.then_some("--observe"));
        words.extend(log.iter().flat_map(|log| ["--log", &**log]));
        match hook.form {
            Form::Plugin(_) if !text.is_empty() && plugin_words(text).is_none() => {
                Err(Refusal::Foreign(path.into()))
            }
            Form::Plugin(module) => {
                let guard = json!({"command": words, "optional": is_shared});
                Ok(format!("{PLUGIN_START}{guard};\n\n{PLUGIN_HELPER}\n{module}"))
            }
            Form::Entries { events, entry, version, dialect } => {
                let check =
                    if is_shared { "command -v sayso >/dev/null || { echo '{}'; exit 0; }; " } else { "" };
                let command = format!("{check}{}", shlex::try_join(words).unwrap_or_default());
                let entries: Vec<(&str, Value)> =
                    events.iter().map(|&it| (it, entry(it, &command))).collect();
                with_entries(dialect, text, version, &entries).map_err(|error| {
                    let lists = entries.iter().map(|(event, entry)| (*event, json!([entry])));
                    let advice =
                        format!("Add this by hand:\n{:#}", json!({"hooks": Value::from_iter(lists)}));
                    InstallError::Refused { path: path.into(), error, advice }.into()
                })
            }
        }
    }
}

/// If the entry runs the guard: how, and what it has that keeps calls from it. `usual` is as sayso writes it.
fn guard_entry(entry: &Value, usual: &Value) -> Option<(Words, Option<String>)> {
    let handlers = entry["hooks"].as_array().map_or(std::slice::from_ref(entry), Vec::as_slice);
    let (words, handler) = handlers.iter().find_map(|it| Some((install::guard_in(it)?, it)))?;
    let matcher =
        entry["matcher"].as_str().filter(|it| !["", "*", ".*"].contains(it) && usual["matcher"] != *it);
    let flaw = matcher.map(|tools| format!("its `matcher` lets it see only calls of {tools}"));
    Some((
        words,
        flaw.or((handler["async"] == true).then(|| "it is `async`, so no call waits for it".into())),
    ))
}

fn with_entries(
    dialect: Dialect,
    text: &str,
    version: Option<u8>,
    entries: &[(&str, Value)],
) -> Result<String, EditError> {
    let mut text = text.to_owned();
    if let Some(version) = version.filter(|_| !text.contains("\"version\"")) {
        text = dialect.set_key(&text, &["version"], &version.into())?;
    }
    for (event, entry) in entries {
        let keys = ["hooks", event];
        if !dialect.entries(&text, &keys)?.contains(entry) {
            text = install::remove_from(dialect, &text, &[event])?;
            text = dialect.append(&text, &keys, std::slice::from_ref(entry))?;
        }
    }
    Ok(text)
}

/// `None` unless sayso wrote this module.
fn plugin_words(text: &str) -> Option<Words> {
    let text = text.replace("\r\n", "\n");
    let line = text.strip_prefix(PLUGIN_START)?.lines().next()?;
    let mut guard: Value = serde_json::from_str(line.strip_suffix(';')?).ok()?;
    let words: Vec<String> = serde_json::from_value(guard.get_mut("command")?.take()).ok()?;
    let (program, args) = words.split_first()?;
    Some((program.clone(), args.to_vec()))
}
