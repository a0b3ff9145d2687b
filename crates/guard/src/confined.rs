//! The second ground for an allow: a sandbox holds the command, and the user lets such commands run unasked.
//!
//! It needs no rule, so it rests on the stops: the search must have seen everything that they judge.

use sayso_programs::PathUse;

use crate::search::{self, Site, Target, Touch};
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
    let is_read = analysis.doubts.is_empty() && !analysis.accesses.iter().any(removes_the_unknown);
    is_read.then_some(Confined(()))
}

/// The sandbox does not protect the project, and no safeguard can judge a path that is not known.
fn removes_the_unknown(touch: &Touch) -> bool {
    touch.site == Site::Call
        && touch.access == PathUse::Delete
        && matches!(touch.target, Target::Unknown { .. })
}
