//! The terminal's state, and each thing that a client can ask of it.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use sayso_policy::Places;
use serde_json::{Value, json};
use tokio::sync::Semaphore;

use crate::Error;
use crate::config::{Config, Mode};
use crate::execute::{self, Finished};
use crate::gate::{Gate, Ruling};
use crate::grants::{Grant, Inbox};

/// Further commands wait for a turn.
const MAX_RUNNING: usize = 64;

pub struct Terminal {
    config: Config,
    config_path: PathBuf,
    gate: Gate,
    state: Mutex<State>,
    turns: Semaphore,
}

struct State {
    mode: Mode,
    folder: PathBuf,
    approved: BTreeSet<String>,
    inbox: Inbox,
}

/// Why a command did not run.
pub(crate) enum NotRun {
    /// The answer for the client, which says how a person can approve it.
    NeedsApproval(Value),
    Refused(String),
}

impl Terminal {
    pub fn new(config: Config, config_path: PathBuf, places: Places) -> Result<Self, Error> {
        let inbox =
            Inbox::open(&places).map_err(|cause| Error::file(&crate::state_folder(&places), cause))?;
        let gate = Gate::new(&config, &config_path, places)?;
        let (mode, folder) = (config.permission_mode, gate.bounds().first_folder().to_owned());
        let state = Mutex::new(State { mode, folder, approved: BTreeSet::new(), inbox });
        Ok(Self { config, config_path, gate, state, turns: Semaphore::new(MAX_RUNNING) })
    }

    /// The state, with whatever a person has granted from their own terminal since the last call.
    fn state(&self) -> MutexGuard<'_, State> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        for grant in state.inbox.take() {
            if let Err(error) = self.apply_to(&mut state, grant) {
                eprintln!("the mode was not changed: {error}");
            }
        }
        state
    }

    pub(crate) fn mode(&self) -> Mode {
        self.state().mode
    }

    pub(crate) fn folder(&self) -> PathBuf {
        self.state().folder.clone()
    }

    pub(crate) fn change_folder(&self, path: &str) -> Result<String, String> {
        if path.trim().is_empty() {
            return Err("No path provided".to_owned());
        }
        let mut state = self.state();
        state.folder = self.gate.bounds().enter(&state.folder, path.trim())?;
        Ok(format!("Changed directory to: {}", state.folder.display()))
    }

    pub(crate) async fn execute(
        &self,
        command: &str,
        folder: Option<&str>,
    ) -> Result<(Finished, PathBuf), NotRun> {
        let command = command.trim();
        let current = self.folder();
        let _turn = self.turns.acquire().await;
        let folder = self.gate.bounds().enter(&current, folder.unwrap_or(".")).map_err(NotRun::Refused)?;
        self.permit(command, self.gate.judge(command, &folder))?;
        match execute::run(&self.config, command, &folder).await {
            Ok(finished) => Ok((finished, folder)),
            Err(cause) => {
                Err(NotRun::Refused(format!("{} did not start: {cause}", self.config.shell.display())))
            }
        }
    }

    fn permit(&self, command: &str, ruling: Ruling) -> Result<(), NotRun> {
        let state = self.state();
        match (ruling, state.mode) {
            (Ruling::Blocked(why), _) => Err(NotRun::Refused(blocked(&why))),
            (Ruling::Allowed, _) | (Ruling::Unlisted(_), Mode::AllowAll) => Ok(()),
            _ if state.approved.contains(command) => Ok(()),
            (Ruling::Unlisted(why) | Ruling::NeedsPerson(why), mode) => {
                let line = state.inbox.command_for(&Grant::Command(command.to_owned()));
                let how = format!(
                    "Call approve_command to ask the user, or have them run this in their own terminal:\n{line}"
                );
                Err(match mode {
                    Mode::Allowlist => {
                        NotRun::Refused(format!("Command not allowed: {}.\n{how}", why.trim_end_matches('.')))
                    }
                    Mode::Ask | Mode::AllowAll => NotRun::NeedsApproval(json!({
                        "status": "needs_approval",
                        "command": command,
                        "message": format!("This needs a person's approval: {why}. {how}"),
                    })),
                })
            }
        }
    }

    /// Whether a person must agree to this. It is an error to ask them for what would have no effect.
    pub(crate) fn needs_person(&self, grant: &Grant) -> Result<bool, String> {
        match grant {
            Grant::Command(command) => match self.gate.judge(command, &self.folder()) {
                Ruling::Blocked(why) => Err(blocked(&why)),
                _ => Ok(!self.state().approved.contains(command)),
            },
            Grant::Mode { mode, persist: false } => Ok(*mode > self.mode()),
            Grant::Mode { mode, persist: true } => {
                let saved = Config::load(&self.config_path).map_err(|error| error.to_string())?;
                Ok(*mode > self.mode().min(saved.unwrap_or_default().permission_mode))
            }
        }
    }

    pub(crate) fn command_for(&self, grant: &Grant) -> String {
        self.state().inbox.command_for(grant)
    }

    pub(crate) fn apply(&self, grant: Grant) -> Result<String, Error> {
        self.apply_to(&mut self.state(), grant)
    }

    fn apply_to(&self, state: &mut State, grant: Grant) -> Result<String, Error> {
        match grant {
            Grant::Command(command) => {
                let done = format!("Command approved until this server ends: {command}");
                state.approved.insert(command);
                Ok(done)
            }
            Grant::Mode { mode, persist } => {
                if persist {
                    Config::persist_mode(&self.config_path, mode)?;
                }
                let old = std::mem::replace(&mut state.mode, mode);
                let lasting =
                    if persist { "saved in the configuration file" } else { "until this server ends" };
                Ok(format!("Permission mode changed: {old} → {mode} ({lasting})"))
            }
        }
    }

    pub(crate) fn withdraw(&self, command: &str) {
        self.state().approved.remove(command);
    }

    pub(crate) fn status(&self, with_patterns: bool) -> Value {
        let state = self.state();
        let (allowed, blocked) = (self.gate.allowed_patterns(), self.gate.blocked_patterns());
        let mut status = json!({
            "permission_mode": state.mode,
            "allowed_directories": self.gate.bounds().folders().iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>(),
            "timeout_seconds": self.config.timeout_seconds,
            "max_output_size": self.config.max_output_size,
            "num_allowed_patterns": allowed.len(),
            "num_blocked_patterns": blocked.len(),
            "session_approved_commands": state.approved,
        });
        if with_patterns {
            status["allowed_commands"] = json!(allowed);
            status["blocked_commands"] = json!(blocked);
        }
        status
    }
}

fn blocked(why: &str) -> String {
    format!("Command not allowed: {}. No mode or approval changes this.", why.trim_end_matches('.'))
}
