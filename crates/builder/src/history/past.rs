//! What the transcripts say happened.

use std::path::{Path, PathBuf};

use jiff::civil::Date;
use sayso_engine::{Call, Session};
use sayso_policy::parse_json;
use serde::Serialize;

#[derive(Debug, Default)]
pub struct History {
    pub entries: Vec<Entry>,
    pub transcripts: usize,
    pub skipped: Skipped,
    pub refused_by_sandbox: crate::sandbox::Refusals,
}

/// One distinct call and every time it was made.
#[derive(Debug)]
pub struct Entry {
    pub call: PastCall,
    /// By day.
    pub occasions: Vec<Occasion>,
}

/// A call as if made in today's project, whichever checkout it was made in.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PastCall {
    pub tool: String,
    /// A JSON object. As text it takes a fraction of the memory.
    pub input: String,
    pub cwd: PathBuf,
}

#[derive(Clone, Copy, Debug)]
pub struct Occasion {
    pub day: Option<Date>,
    pub fate: Fate,
    pub count: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Fate {
    /// The user was asked and said yes.
    Approved,
    /// The user was asked and did not say yes.
    Refused,
    /// A rule or a hook let it run.
    Allowed,
    /// The mode, or its classifier, let it run.
    Unattended,
    /// It ran, and the transcript is too old to say who let it.
    Ran,
    /// A rule or the mode stopped it.
    Denied,
    DeniedByHook,
    /// The user said yes, but there was no such command.
    ApprovedInVain,
    /// It was invalid, there was no such command, or its result is missing.
    Unanswered,
}

impl PastCall {
    pub fn new(call: &Call, cwd: &Path) -> Self {
        let input = serde_json::to_string(&call.input).expect("JSON values always serialise");
        Self { tool: call.tool.clone(), input, cwd: cwd.to_owned() }
    }

    pub fn to_call(&self) -> Call {
        Call { tool: self.tool.clone(), input: parse_json(&self.input).unwrap_or_default() }
    }

    /// The session with its shell where this call's stood.
    pub fn place<'s>(&self, session: &Session<'s>) -> Session<'s> {
        if self.cwd == session.cwd { session.clone() } else { session.clone().in_folder(&self.cwd) }
    }
}

impl Fate {
    /// What a call's fate comes to if there was no such command: it is no evidence for a rule.
    pub(super) fn in_vain(self) -> Self {
        match self {
            Self::Approved => Self::ApprovedInVain,
            _ if self.ran() => Self::Unanswered,
            _ => self,
        }
    }

    pub fn ran(self) -> bool {
        self.had_consent() || self == Self::Unattended
    }

    /// Whether it ran on the user's word, given at a prompt or in a rule.
    pub fn had_consent(self) -> bool {
        matches!(self, Self::Approved | Self::Allowed | Self::Ran)
    }
}

impl Entry {
    pub fn total(&self) -> u64 {
        self.count(|_| true)
    }

    pub fn count(&self, wanted: impl Fn(Fate) -> bool) -> u64 {
        self.occasions.iter().filter(|occasion| wanted(occasion.fate)).map(|o| u64::from(o.count)).sum()
    }

    pub fn was_refused(&self) -> bool {
        self.occasions.iter().any(|occasion| occasion.fate == Fate::Refused)
    }

    pub fn last_day(&self) -> Option<Date> {
        self.occasions.last().and_then(|occasion| occasion.day)
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Skipped {
    /// Cut off, or not JSON.
    pub damaged_lines: u64,
    pub long_lines: u64,
    /// Records, known or not, that are neither a call nor its result.
    pub other_records: u64,
    /// A message for each file that could not be read.
    pub unreadable: Vec<String>,
}

impl Skipped {
    pub(super) fn merge(mut self, other: Self) -> Self {
        self.damaged_lines += other.damaged_lines;
        self.long_lines += other.long_lines;
        self.other_records += other.other_records;
        self.unreadable.extend(other.unreadable);
        self
    }
}
