//! A JavaScript pattern that is compiled only when a text could match it, and can't run away.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::Duration;

use super::outline::Outline;

const LONGEST_PATTERN: usize = 8192;
/// A search that surely takes fewer steps runs on the caller's thread.
const CHEAP_STEPS: f64 = 2e7;
const DEADLINE: Duration = Duration::from_millis(500);
/// A search can't be stopped, only left behind; this many may be running on.
const MOST_ABANDONED: usize = 4;

static ABANDONED: AtomicUsize = AtomicUsize::new(0);

#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Match {
    Yes,
    No,
    /// The pattern is none, for this reason.
    Broken(String),
    /// No answer came in time.
    Runaway,
}

impl From<bool> for Match {
    fn from(matched: bool) -> Self {
        if matched { Self::Yes } else { Self::No }
    }
}

#[derive(Clone, Debug)]
pub struct Regex(Arc<Lazy>);

#[derive(Debug)]
struct Lazy {
    pattern: String,
    flags: String,
    outline: OnceLock<Option<Outline>>,
    compiled: OnceLock<Result<regress::Regex, String>>,
}

impl Regex {
    pub fn new(pattern: &str, flags: &str) -> Self {
        let (pattern, flags) = (pattern.to_owned(), flags.to_owned());
        Self(Arc::new(Lazy { pattern, flags, outline: OnceLock::new(), compiled: OnceLock::new() }))
    }

    pub fn pattern(&self) -> &str {
        &self.0.pattern
    }

    pub fn flags(&self) -> &str {
        &self.0.flags
    }

    pub fn error(&self) -> Option<&str> {
        self.compiled().as_ref().err().map(String::as_str)
    }

    /// Whether the pattern is found anywhere in `text`.
    pub fn test(&self, text: &str) -> Match {
        self.end_of_match(text).map_or_else(|failure| failure, |end| end.is_some().into())
    }

    /// Where the first match ends. The error is [`Match::Broken`] or [`Match::Runaway`].
    pub fn end_of_match(&self, text: &str) -> Result<Option<usize>, Match> {
        let outline = self.0.outline.get_or_init(|| Outline::of(self.pattern(), self.flags()));
        if outline.as_ref().is_some_and(|outline| outline.rules_out(text)) {
            return Ok(None);
        }
        if let Some(error) = self.error() {
            return Err(Match::Broken(error.to_owned()));
        }
        if outline.as_ref().is_some_and(|outline| outline.most_steps(text.len()) < CHEAP_STEPS) {
            return Ok(self.search(text));
        }
        self.search_with_deadline(text).ok_or(Match::Runaway)
    }

    fn compiled(&self) -> &Result<regress::Regex, String> {
        self.0.compiled.get_or_init(|| {
            if let Some(flag) = self.flags().chars().find(|&flag| !"dgimsuvy".contains(flag)) {
                return Err(format!("`{flag}` is not a flag"));
            }
            if self.pattern().len() > LONGEST_PATTERN {
                return Err(format!("the pattern is longer than {LONGEST_PATTERN} bytes"));
            }
            // Optimising a pattern takes far longer than searching one command with it.
            let flags = regress::Flags { no_opt: true, ..self.flags().into() };
            regress::Regex::with_flags(self.pattern(), flags).map_err(|error| error.to_string())
        })
    }

    fn search(&self, text: &str) -> Option<usize> {
        let found = self.compiled().as_ref().ok().and_then(|regex| regex.find(text));
        found.filter(|found| found.start() == 0 || !self.flags().contains('y')).map(|found| found.end())
    }

    fn search_with_deadline(&self, text: &str) -> Option<Option<usize>> {
        if ABANDONED.load(Relaxed) >= MOST_ABANDONED {
            return None;
        }
        let (sender, receiver) = mpsc::channel();
        // Whichever side comes second settles the count.
        let settled = Arc::new(AtomicBool::new(false));
        let (regex, text, finished) = (self.clone(), text.to_owned(), settled.clone());
        let search = move || {
            let _ = sender.send(regex.search(&text));
            if finished.swap(true, Relaxed) {
                ABANDONED.fetch_sub(1, Relaxed);
            }
        };
        std::thread::Builder::new().spawn(search).ok()?;
        let answer = receiver.recv_timeout(DEADLINE).ok();
        if answer.is_none() {
            ABANDONED.fetch_add(1, Relaxed);
            if settled.swap(true, Relaxed) {
                ABANDONED.fetch_sub(1, Relaxed);
            }
        }
        answer
    }
}
