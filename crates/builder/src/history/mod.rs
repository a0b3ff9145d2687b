//! Rules from the host's transcripts: read them, replay each distinct call, try rules on what asks.

mod asking;
mod change;
mod directories;
mod examples;
mod learn;
mod learnt;
mod past;
mod read;
mod replay;
mod search;
mod tidy;

pub use change::Change;
pub use learn::{MIN_USES, learn};
pub use learnt::{Asking, Counts, Day, Learnt, RuleUse, Stopped, StoppedBy, Suggestion};
pub use past::{Entry, Fate, History, Occasion, PastCall, Skipped};
pub use read::{Origin, Selection, Transcripts};
pub use tidy::{Replacement, Tidying, tidy};
