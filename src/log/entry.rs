//! One call and the guard's answer, as a line of the log.

use std::path::Path;

use jiff::Timestamp;
use sayso_engine::guard::Gap;
use sayso_engine::{Call, Decision, Session, Step};
use sayso_policy::{Verdict, secrets};
use serde::{Deserialize, Serialize};

/// `sayso why` judges a stopped call again, so more of it is kept.
const LONGEST_STOPPED: usize = 32 << 10;
const LONGEST_TEXT: usize = 1 << 10;
const MOST_PARTS: usize = 64;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Entry {
    pub time: Timestamp,
    /// Stops are counted from 1, over all projects.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub number: Option<u64>,
    #[serde(default = "claude")]
    pub agent: String,
    pub conversation: Option<String>,
    /// The agent's name for the call. Two hooks that judge one call log the same.
    pub id: Option<String>,
    pub project: Option<String>,
    pub cwd: String,
    pub mode: String,
    pub call: String,
    /// What else the call does, such as a patch's other files.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<String>,
    /// `None` for silence.
    pub answer: Option<Verdict>,
    /// What was stopped, which may be one command of many.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<String>,
    pub rule: Option<String>,
    pub source: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub safeguard: Option<String>,
    pub reason: String,
    /// The answer was not given.
    pub observed: bool,
    /// It would have been stopped, but for a pause.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub paused: bool,
}

fn claude() -> String {
    "claude".into()
}

impl Entry {
    /// `call` is in the form `Tool(content)`.
    pub fn new(session: &Session, call: &str, weighed: &Result<Decision, Gap>) -> Self {
        let decision = weighed.as_ref().ok();
        let (step, rule) = (decision.and_then(Decision::deciding_step), decision.and_then(Decision::rule));
        let is_stop = decision.is_some_and(|decision| decision.verdict.restricts());
        let reason = match weighed {
            Ok(_) => step.map(|step| step.why().to_string()).unwrap_or_default(),
            Err(gap) => gap.why.to_string(),
        };
        Self {
            time: Timestamp::now(),
            number: None,
            agent: claude(),
            conversation: None,
            id: None,
            project: Some(session.places.project.to_string_lossy().into()),
            cwd: session.cwd.to_string_lossy().into(),
            mode: session.mode.as_str().into(),
            call: kept(call, if is_stop { LONGEST_STOPPED } else { LONGEST_TEXT }),
            also: Vec::new(),
            answer: decision.map(|decision| decision.verdict),
            part: step.filter(|_| is_stop).map(|step| kept(&step.part, LONGEST_TEXT)),
            rule: rule.map(|rule| kept(&rule.text, LONGEST_TEXT)),
            source: rule.map(|rule| rule.source.locate(session.places, rule.line)),
            safeguard: step.and_then(Step::safeguard).map(|safeguard| safeguard.as_str().into()),
            reason: kept(&reason, LONGEST_TEXT),
            observed: false,
            paused: weighed.as_ref().is_err_and(Gap::is_pause),
        }
    }

    pub fn add_parts<'c>(&mut self, calls: impl Iterator<Item = &'c Call>) {
        self.also.extend(calls.take(MOST_PARTS).map(|call| kept(&call.to_string(), LONGEST_TEXT)));
    }

    /// For an answer that the hook gives in place of the guard's.
    pub fn overrule(&mut self, verdict: Verdict, reason: &str) {
        (self.answer, self.reason) = (Some(verdict), kept(reason, LONGEST_TEXT));
        self.paused = false;
    }

    pub fn is_stop(&self) -> bool {
        self.answer.is_some_and(Verdict::restricts)
    }

    /// The folder in which the agent started. Version 0.1 logged only where its shell stood.
    pub fn project(&self) -> &Path {
        Path::new(self.project.as_ref().unwrap_or(&self.cwd))
    }
}

/// Without its secrets, and cut short. More is masked than is kept, so that no secret is cut in two first.
fn kept(text: &str, longest: usize) -> String {
    let masked = secrets::mask(&text[..text.floor_char_boundary(2 * longest)]);
    let start = &masked[..masked.floor_char_boundary(longest)];
    format!("{start}{}", if start.len() < masked.len() || text.len() > 2 * longest { "…" } else { "" })
}
