//! Decides a coding agent's action as the rules' author meant.
//!
//! [`decide`] is the one way in. Stopping and allowing have opposite needs, so they are kept apart. The
//! [`search`] is an upper bound of what may run, and can only stop an action. The prover knows the exact
//! words that will run, and it alone makes a [`Proof`]. The one other ground for an allow is [`Confined`].
//!
//! ```
//! use std::path::Path;
//!
//! use sayso_guard::{Action, Answer, Config, Context, MemoryDisk, decide};
//! use sayso_rules::{Rule, RuleList, Verdict};
//!
//! let (home, project) = (Path::new("/home/dev"), Path::new("/home/dev/app"));
//! let list = RuleList::new(home, project, vec![Rule::new(Verdict::Deny, "Bash(git push --force *)")]);
//! let (disk, config) = (MemoryDisk::default(), Config::builtin());
//! let context = Context::new(list.rules(), &disk, &config);
//!
//! assert!(matches!(decide(&context, &Action::bash("git push origin -f")), Answer::Stop(_)));
//! assert!(matches!(decide(&context, &Action::bash("ls | wc -l")), Answer::Allow(_)));
//! assert!(matches!(decide(&context, &Action::bash("npm install")), Answer::Silent(_)));
//! ```

#![forbid(unsafe_code)]

mod action;
pub mod config;
mod confined;
mod context;
mod disk;
pub mod paths;
mod prove;
mod safeguards;
pub mod search;
mod stop;
mod stops;
mod variables;
mod walk;

use std::panic::{AssertUnwindSafe, catch_unwind};

pub use action::{Action, Deed};
pub use config::{Config, ConfigError};
pub use confined::Confined;
pub use context::{Agent, Context, SettingsPaths, Stance};
pub use disk::{Disk, FileKind, MemoryDisk};
pub use prove::{Gap, Grant, Ground, Lack, Proof, Start, Unsupported};
pub use safeguards::{Conversation, Danger, OnDisk};
pub use stop::{Cause, Stop, Unsure};
pub use stops::{Readings, plain_forms};

#[must_use]
#[derive(Debug)]
pub enum Answer<'a> {
    /// At least one. The strictest decides.
    Stop(Vec<Stop<'a>>),
    Allow(Proof<'a>),
    /// Allowed without a proof, since a sandbox holds it. Only given under [`Stance::is_confined`].
    Confined(Confined),
    /// The action is left to the agent's own checks.
    Silent(Gap),
}

/// Judges one action. It changes nothing and starts no program.
///
/// It fails closed: what does not parse, passes a limit or meets a fault of the guard's own is a stop.
pub fn decide<'a>(context: &Context<'a>, action: &Action) -> Answer<'a> {
    let answer = catch_unwind(AssertUnwindSafe(|| {
        let mut stops = stops::find(context, action);
        if context.config.is_paused
            && let Some(first) = stops.first()
        {
            // What a pause lets through is left to the agent's own checks, and is never allowed.
            let lifted = Gap::pause(&first.part);
            stops.retain(|stop| stops::pause::outlasts(context, stop));
            return if stops.is_empty() { Answer::Silent(lifted) } else { Answer::Stop(stops) };
        }
        if !stops.is_empty() {
            return Answer::Stop(stops);
        }
        let unproved = |gap| confined::admit(context, action).map_or(Answer::Silent(gap), Answer::Confined);
        prove::action(context, action).map_or_else(unproved, Answer::Allow)
    }));
    answer.unwrap_or_else(|_| {
        Answer::Stop(vec![Stop::ask(action.tool, Cause::Unreadable("it met a fault in sayso".into()))])
    })
}
