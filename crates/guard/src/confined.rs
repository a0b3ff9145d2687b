//! The second ground for an allow: a sandbox holds the command, and the user lets such commands run unasked.
//!
//! It needs no rule, so it rests on the stops: the search must have seen everything that they judge.

use sayso_programs::PathUse;
use sayso_shell::Arg;

use crate::search::{self, Run, Site, Target, Touch};
use crate::{Action, Context, Deed};

/// Only [`admit`] makes one.
#[derive(Debug)]
pub struct Confined(());

/// For an action in which no stop was found.
pub(crate) fn admit(context: &Context, action: &Action) -> Option<Confined> {
    let Deed::Shell(code) = action.deed else { return None };
    if !(context.stance.allows && context.stance.is_confined) || context.config.doubts_allow_rules {
        return None;
    }
    let analysis = search::analyze(context, code);
    let is_read = analysis.doubts.is_empty()
        && !analysis.runs.iter().any(|run| may_meet_a_rule(context, run))
        && !analysis.accesses.iter().any(removes_the_unknown);
    is_read.then_some(Confined(()))
}

/// `git $verb` may be `git push`, which no stop can tell.
fn may_meet_a_rule(context: &Context, run: &Run) -> bool {
    let Some(Arg::Literal(_)) = run.argv.first() else { return !run.argv.is_empty() };
    let program = &run.invocation.program;
    let is_ruled = |verdict| context.rules.command_candidates(verdict, program).next().is_some();
    !run.builtin
        && !run.invocation.understood
        && run.argv.iter().any(|word| word.literal().is_none())
        && [sayso_rules::Verdict::Deny, sayso_rules::Verdict::Ask].into_iter().any(is_ruled)
}

/// The sandbox does not protect the project, and no safeguard can judge a path that is not known.
fn removes_the_unknown(touch: &Touch) -> bool {
    touch.site == Site::Call
        && touch.access == PathUse::Delete
        && matches!(touch.target, Target::Unknown { .. })
}
