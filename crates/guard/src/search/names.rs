//! The variables that the search must know by name.

use crate::variables::{PROGRAM_SETTINGS, has};

const COMMAND_SETTINGS: &str = "BROWSER CC CXX GIT_ASKPASS GIT_EXTERNAL_DIFF GIT_SEQUENCE_EDITOR GIT_SSH GIT_SSH_COMMAND \
    KUBE_EDITOR LESSOPEN PROMPT_COMMAND RSYNC_RSH SSH_ASKPASS SUDO_ASKPASS VISUAL";
const NUMBERS: &str = "! BASHPID EPOCHSECONDS EUID LINENO PIPESTATUS PPID SHLVL UID pipestatus";

/// Whether programs run its value as a command.
pub fn holds_command(name: &str) -> bool {
    has(PROGRAM_SETTINGS, name) || has(COMMAND_SETTINGS, name) || name.starts_with("GIT_CONFIG_VALUE_")
}

pub fn holds_number(name: &str) -> bool {
    has(NUMBERS, name)
}
