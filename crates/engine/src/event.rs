//! What the host writes to a hook's standard input.

use std::path::PathBuf;

use sayso_policy::{Mode, parse_json};
use serde_json::{Map, Value};

use crate::Call;

#[derive(Debug, serde::Deserialize)]
pub struct Event {
    pub hook_event_name: Option<String>,
    pub session_id: Option<String>,
    pub tool_use_id: Option<String>,
    pub tool_name: Option<String>,
    #[serde(default)]
    pub tool_input: Map<String, Value>,
    pub cwd: Option<PathBuf>,
    pub transcript_path: Option<PathBuf>,
    permission_mode: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum EventError {
    #[error("its input is no hook event")]
    NotText(#[from] std::str::Utf8Error),
    #[error("its input is no hook event")]
    NotJson(#[from] serde_json::Error),
    #[error("the event names no tool")]
    NoTool,
    #[error("the call has no command")]
    NoCommand,
}

impl Event {
    pub fn parse(bytes: &[u8]) -> Result<Self, EventError> {
        Ok(parse_json(str::from_utf8(bytes)?)?)
    }

    pub fn take_call(&mut self) -> Result<Call, EventError> {
        let tool = self.tool_name.take().ok_or(EventError::NoTool)?;
        let call = Call { tool, input: std::mem::take(&mut self.tool_input) };
        if call.tool == "Bash" && call.command().is_none() { Err(EventError::NoCommand) } else { Ok(call) }
    }

    /// A mode of a later host is taken as one in which the guard allows nothing.
    pub fn mode(&self) -> Mode {
        self.permission_mode.as_ref().map_or(Mode::Default, |name| name.parse().unwrap_or(Mode::Auto))
    }
}
