//! The proof that an `allow` needs: every command is allowed or only reads, and every path is in bounds.

mod commands;
mod files;

use sayso_policy::{Rule, Verdict};

use self::commands::ground;
pub use self::commands::{allowing_rule, only_reads, without_harmless_options};
use self::files::Paths;
use super::{Analysis, Certainty, Site, path_stops};
use crate::{Reason, Session, Step};

/// What keeps the guard from answering `allow`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gap {
    pub part: String,
    pub why: String,
}

impl Gap {
    pub fn new(part: impl Into<String>, why: impl Into<String>) -> Self {
        Self { part: part.into(), why: why.into() }
    }
}

/// On what grounds a run may go ahead.
#[derive(Clone, Copy)]
enum Ground<'a> {
    /// It needs none: the shell's own work, or a line of a script that was allowed as a whole.
    Inherent,
    Reads,
    /// It does nothing but change files, each of which is judged.
    Files,
    Rule(&'a Rule),
}

pub fn proof<'a>(session: &Session<'a>, analysis: &Analysis) -> Result<Vec<Step<'a>>, Gap> {
    if let Some(doubt) = analysis.doubts.first() {
        return Err(Gap::new(&doubt.part, &doubt.why));
    }
    let mut grounds = Vec::with_capacity(analysis.runs.len());
    let mut steps = Vec::new();
    for run in &analysis.runs {
        let ground = ground(session, analysis, &grounds, run).map_err(|why| Gap::new(run.text(), why))?;
        let reason = |why: &'static str| Step::new(run.text(), Verdict::Allow, Reason::Other(why.into()));
        steps.extend(match ground {
            Ground::Inherent => None,
            Ground::Reads => Some(reason("it only reads")),
            Ground::Files => Some(reason("it only changes files that may be changed")),
            Ground::Rule(rule) => Some(Step::by_rule(run.text(), rule)),
        });
        grounds.push(ground);
    }
    let paths = Paths::new(session, analysis, &grounds);
    for touch in analysis.accesses.iter().filter(|touch| touch.site == Site::Call) {
        let part = || path_stops::describe(analysis, touch);
        let rule = match paths.check(touch) {
            Err(_)
                if touch.certainty == Certainty::IfTracked
                    && path_stops::is_untracked(session, analysis, touch) =>
            {
                None
            }
            checked => checked.map_err(|why| Gap::new(part(), why))?,
        };
        let is_new = |rule: &&Rule| {
            !steps.iter().rev().take(8).any(|step| step.rule.is_some_and(|named| std::ptr::eq(named, *rule)))
        };
        steps.extend(rule.filter(is_new).map(|rule| Step::by_rule(part(), rule)));
    }
    if steps.is_empty() {
        let run = analysis.runs.first().ok_or_else(|| Gap::new("", "it runs nothing"))?;
        steps.push(Step::new(run.text(), Verdict::Allow, Reason::Other("it only reads".into())));
    }
    Ok(steps)
}
