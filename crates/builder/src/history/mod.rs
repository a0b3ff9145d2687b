//! Rules from the host's transcripts: read them, replay each distinct call, try rules on what asks.

mod asking;
mod change;
mod counts;
mod directories;
mod examples;
mod learn;
mod learnt;
mod past;
mod preview;
mod ranking;
mod read;
mod refusals;
mod replay;
mod search;
mod tidy;

pub use change::Change;
pub use counts::{Counts, Day, Happened};
pub use learn::{MIN_USES, learn};
pub use learnt::{Asking, Learnt, RuleUse, Stopped, StoppedBy, Suggestion};
pub use past::{Entry, Fate, History, Occasion, PastCall, Skipped};
pub use preview::{Preview, Stop, preview};
pub use read::{Origin, Selection, Transcripts};
pub use tidy::{Replacement, Tidying, tidy};
