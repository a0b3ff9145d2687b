//! What an agent writes to a hook's standard input. This is the one place that parses it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use sayso_policy::{BOM, Mode, Verdict, parse_json};
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::{Agent, Answer, CLAUDE, OTHERS, Part};

#[derive(Debug)]
pub struct Event {
    pub agent: &'static Agent,
    /// Its name, if it has one.
    pub name: Option<String>,
    pub moment: Moment,
    /// What the call does, in Claude Code's words. At a moment that decides a call, there is at least one.
    pub parts: Vec<Part>,
    /// Where the agent was started. `.` is the hook's own folder, and `None` leaves it to the environment.
    pub project: Option<PathBuf>,
    /// Where the call's relative paths start.
    pub cwd: Option<PathBuf>,
    /// The permission mode, by Claude Code's name for it.
    pub mode_name: Option<String>,
    /// Whether the agent would show the user an `ask`.
    pub can_ask: bool,
    pub session_id: Option<String>,
    pub tool_use_id: Option<String>,
    /// Only if it is in Claude Code's format.
    pub transcript_path: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    BeforeCall,
    /// The agent is about to ask the user, and an `allow` answers in their place.
    BeforePrompt,
    AfterCall,
    Start,
    /// A known event that sayso has no use for.
    Idle,
}

impl Moment {
    pub fn decides(self) -> bool {
        matches!(self, Self::BeforeCall | Self::BeforePrompt)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum EventError {
    #[error("its input is no hook event")]
    NotText(#[from] std::str::Utf8Error),
    #[error("its input is no hook event")]
    NotJson(#[from] serde_json::Error),
    #[error("the event's `{0}` has the wrong type")]
    WrongType(String),
    #[error("it does not know the event `{0}`")]
    Unknown(String),
    #[error("the event names no tool")]
    NoTool,
    #[error("the call has no {0}")]
    Lacks(String),
}

/// An event's top level. A value is parsed only if it is wanted: a tool's output can be large.
pub(crate) struct Fields<'e>(BTreeMap<String, &'e RawValue>);

impl<'e> Fields<'e> {
    fn parse(bytes: &'e [u8]) -> Result<Self, EventError> {
        let text = str::from_utf8(bytes)?;
        Ok(Self(serde_json::from_str(text.strip_prefix(BOM).unwrap_or(text))?))
    }

    fn sender(&self) -> &'static Agent {
        OTHERS.into_iter().find(|agent| (agent.is_sender)(self)).unwrap_or(&CLAUDE)
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// The first of these that is there and is not null.
    pub fn get<T: DeserializeOwned>(&self, names: &[&str]) -> Result<Option<T>, EventError> {
        let Some((name, raw)) = names.iter().find_map(|name| self.0.get_key_value(*name)) else {
            return Ok(None);
        };
        parse_json(raw.get()).map_err(|_| EventError::WrongType(name.clone()))
    }
}

impl Event {
    /// Without `agent`, the event's own fields say whose it is.
    pub fn parse(bytes: &[u8], agent: Option<&'static Agent>) -> Result<Self, EventError> {
        let fields = Fields::parse(bytes)?;
        let mut event = Self {
            agent: agent.unwrap_or_else(|| fields.sender()),
            name: fields.get(&["hook_event_name"])?,
            moment: Moment::BeforeCall,
            parts: Vec::new(),
            project: None,
            cwd: fields.get(&["cwd"])?.filter(|cwd: &PathBuf| !cwd.as_os_str().is_empty()),
            mode_name: fields.get(&["permission_mode"])?,
            can_ask: true,
            session_id: fields.get(&["session_id", "sessionId", "conversation_id"])?,
            tool_use_id: fields.get(&["tool_use_id"])?,
            transcript_path: None,
        };
        (event.agent.read)(&fields, &mut event)?;
        if event.moment.decides() && event.parts.is_empty() { Err(EventError::NoTool) } else { Ok(event) }
    }

    /// Whose an event is, even if the rest of it is at fault.
    pub fn sender(bytes: &[u8]) -> Option<&'static Agent> {
        Fields::parse(bytes).ok().as_ref().map(Fields::sender)
    }

    /// Whether the event is one of `gates`, which decide a call. One with no name is taken to be.
    ///
    /// A name that sayso does not know could be a gate too, so it is an error.
    pub(crate) fn is_gate(&mut self, gates: &[&str], idle: &[&str]) -> Result<bool, EventError> {
        match self.name.as_deref() {
            Some(name) if !gates.contains(&name) => {
                if !(idle.contains(&name) || sayso_policy::is_other_hook_event(name)) {
                    return Err(EventError::Unknown(name.to_owned()));
                }
                self.moment = Moment::Idle;
                Ok(false)
            }
            _ => Ok(true),
        }
    }

    /// A mode that sayso does not know is taken as one in which the guard allows nothing.
    pub fn mode(&self) -> Mode {
        self.mode_name.as_ref().map_or(Mode::Default, |name| name.parse().unwrap_or(Mode::Auto))
    }

    /// What the hook prints for a verdict and its reason, or for none.
    pub fn reply(&self, answer: Answer) -> Option<Value> {
        // Where nobody would be asked, the call would go ahead.
        let firm = |verdict| if verdict == Verdict::Ask && !self.can_ask { Verdict::Deny } else { verdict };
        (self.agent.reply)(self, answer.map(|(verdict, reason)| (firm(verdict), reason)))
    }
}
