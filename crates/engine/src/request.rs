//! A call as a line of text gives it: `Tool(content)`, a shell command, or a hook event.

use std::path::PathBuf;

use sayso_agents::{CLAUDE, Event, EventError};
use sayso_policy::{Mode, tools};

use crate::{Call, Session};

/// A call, with the folder and the mode if its text names them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    pub call: Call,
    pub cwd: Option<PathBuf>,
    pub mode: Option<Mode>,
}

impl Request {
    /// The error says what is wrong with the text.
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim();
        if text.is_empty() {
            return Err("there is no call".to_owned());
        }
        if is_event(text) {
            let refused = |cause: String| format!("not a hook event: {cause}");
            let mut event = Event::parse(text.as_bytes(), Some(&CLAUDE)).map_err(|error| match error {
                EventError::NotJson(error) => {
                    refused(error.to_string().replace(" at line 1 column", " at column"))
                }
                other => refused(other.to_string()),
            })?;
            let call = event.parts.pop().ok_or_else(|| refused(EventError::NoTool.to_string()))?.call;
            let mode = event.mode_name.map(|name| name.parse::<Mode>()).transpose();
            return Ok(Self {
                call,
                cwd: event.cwd,
                mode: mode.map_err(|error| refused(error.to_string()))?,
            });
        }
        if let Some((name, rest)) = text.split_once('(').filter(|(_, rest)| !rest.starts_with(')'))
            && let Some(tool) = tools::KNOWN.iter().find(|tool| tool.eq_ignore_ascii_case(name))
        {
            if *tool != name {
                return Err(format!("no tool is named `{name}`; did you mean `{tool}`?"));
            }
            if !rest.ends_with(')') {
                return Err(format!("a call that starts with `{tool}(` must end with `)`"));
            }
        }
        Ok(Self { call: Call::parse(text), cwd: None, mode: None })
    }

    /// As [`Self::parse`], for a line of a file, which must really be one line.
    pub fn parse_line(line: &str) -> Result<Self, String> {
        if line.contains('\r') {
            return Err("a carriage return within the line; end lines with LF or CRLF".to_owned());
        }
        Self::parse(line)
    }

    /// `base`, moved to this request's folder and mode.
    pub fn session<'a>(&self, base: &Session<'a>) -> Session<'a> {
        let session = base.clone().in_mode(self.mode.unwrap_or(base.mode));
        match &self.cwd {
            Some(folder) if *folder != base.cwd => session.in_folder(folder),
            _ => session,
        }
    }
}

/// A shell's `{ group; }` has a space after the brace, and hardly a quote after that.
fn is_event(text: &str) -> bool {
    text.strip_prefix('{')
        .is_some_and(|rest| !rest.starts_with(char::is_whitespace) || rest.trim_start().starts_with('"'))
}

/// A line of a list of calls, trimmed; `None` if it is blank or a comment.
pub fn significant(line: &str) -> Option<&str> {
    Some(line.trim_start_matches(sayso_policy::BOM).trim())
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
}
