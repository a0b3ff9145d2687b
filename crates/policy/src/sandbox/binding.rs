//! How far the sandbox holds a `Read` or `Edit` rule against running code.
//!
//! It takes a deny rule's path as it stands, from the project's top, and not as a gitignore pattern.

use super::{List, Sandbox, has_wildcard};
use crate::{Anchor, Rule, Verdict, platform};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shortfall {
    /// The rule holds at the top of the project only, until this entry is added.
    Needs(List, String),
    /// The sandbox knows no `!`, so the file stays hidden until this entry is added to `allowRead`.
    Exception(String),
    /// Only entries for single files can stand for it.
    NoWildcards,
    /// Running code can't be asked about.
    Asks,
}

impl<'p> Sandbox<'p> {
    /// The rules in force that mean more, or less, than the sandbox makes of them.
    pub fn shortfalls(self) -> impl Iterator<Item = (&'p Rule, Shortfall)> {
        self.policy.in_force().iter().filter_map(move |rule| Some((rule, self.shortfall(rule)?)))
    }

    fn shortfall(self, rule: &Rule) -> Option<Shortfall> {
        let pattern = rule.pattern.path().filter(|_| rule.verdict.restricts())?;
        let reads = match &*rule.pattern.tool {
            "Read" => true,
            "Edit" => false,
            _ => return None,
        };
        let written = rule.pattern.content.as_deref()?.trim_start_matches("./").trim_start_matches('!');
        let body = written.trim_end_matches("/**").trim_end_matches('/');
        let floats = pattern.anchor == Anchor::Current && pattern.floats(rule.verdict);
        let entry = format!("./{}{}", if floats { "**/" } else { "" }, body.trim_start_matches('/'));
        let lacks = |list| !self.has_path(list, &entry);
        let has_twin = || {
            let mut others = self.policy.in_force().for_tool(rule.verdict, &rule.pattern.tool);
            others.any(|other| other.pattern.content.as_deref() == Some(&format!("**/{written}")))
        };
        let list = if reads { List::DenyRead } else { List::DenyWrite };
        match rule.verdict {
            _ if pattern.negated => (reads && rule.verdict == Verdict::Deny && lacks(List::AllowRead))
                .then_some(Shortfall::Exception(entry)),
            Verdict::Ask => Some(Shortfall::Asks),
            _ if !reads && platform::SANDBOX_MOUNTS && (floats || has_wildcard(body)) => {
                Some(Shortfall::NoWildcards)
            }
            _ => (floats && lacks(list) && !has_twin()).then_some(Shortfall::Needs(list, entry)),
        }
    }

    /// Whether a list has the path that `entry` would stand for in the project's settings.
    pub fn has_path(self, list: List, entry: &str) -> bool {
        let wanted = self.path(entry, crate::Scope::Project);
        self.paths(list).any(|path| path == wanted)
    }
}
