//! A throw-away home with a trusted project in it.

use std::ffi::OsStr;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};

pub const SETTINGS: &str = ".claude/settings.json";
pub const STATE: &str = "../.claude.json";

pub struct Home {
    pub path: PathBuf,
    pub project: PathBuf,
}

impl Home {
    pub fn new(path: PathBuf) -> Result<Self> {
        let home = Self { project: path.join("project"), path };
        home.write(".git/HEAD", "ref: refs/heads/main\n")?;
        home.write_state(0)?;
        Ok(home)
    }

    /// Writes a file, named from the project.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Result<()> {
        let path = self.project.join(name);
        fs::create_dir_all(path.parent().unwrap_or(&self.project))?;
        Ok(fs::write(path, content)?)
    }

    /// Writes `~/.claude.json`, with about `bytes` of other projects before this one.
    pub fn write_state(&self, bytes: usize) -> Result<()> {
        let prompt =
            json!({"display": "Find out why the \"checkout\" test fails, and mend it", "pastedContents": {}});
        let other = json!({"allowedTools": [], "history": vec![prompt; 40], "hasTrustDialogAccepted": true});
        let other = format!("{other:#}");
        let others: String =
            (0..bytes / other.len()).map(|n| format!("\"/srv/app{n}\": {other},\n")).collect();
        let own = format!("{}: {{\"hasTrustDialogAccepted\": true}}", json!(self.project));
        self.write(STATE, format!("{{\"projects\": {{{others}{own}}}}}\n"))
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.env("HOME", &self.path).env("CLAUDE_PROJECT_DIR", &self.project).current_dir(&self.project);
        command
    }

    /// What the host sends a hook before a call.
    pub fn event(&self, tool: &str, input: Value) -> String {
        let event = json!({
            "session_id": "bench",
            "cwd": self.project,
            "permission_mode": "default",
            "hook_event_name": "PreToolUse",
            "tool_name": tool,
            "tool_input": input,
        });
        event.to_string()
    }

    pub fn shell_event(&self, command: &str) -> String {
        self.event("Bash", json!({"command": command}))
    }
}
