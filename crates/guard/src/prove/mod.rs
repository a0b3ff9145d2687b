//! The proof that an `allow` needs: every command is allowed or only reads, and every path is in bounds.

mod commands;
mod files;
mod tools;

use sayso_rules::Rule;

use self::commands::ground;
pub use self::commands::{allowing_rule, only_reads, without_harmless_options};
use self::files::Paths;
use crate::search::{Analysis, Certainty, Site};
use crate::{Action, Context, Deed, stops as path_stops};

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
#[derive(Clone, Copy, Debug)]
pub enum Ground<'a> {
    /// It needs none: the shell's own work, or a line of a script that was allowed as a whole.
    Inherent,
    Reads,
    /// It does nothing but change files, each of which is judged.
    Files,
    Rule(&'a Rule),
}

/// That an action may go ahead unasked, and why. Only this module can make one.
#[derive(Debug)]
pub struct Proof<'a>(Vec<Grant<'a>>);

#[derive(Clone, Debug)]
pub struct Grant<'a> {
    pub part: String,
    pub ground: Ground<'a>,
}

impl<'a> Proof<'a> {
    /// At least one.
    pub fn grants(&self) -> &[Grant<'a>] {
        &self.0
    }
}

pub fn action<'a>(context: &Context<'a>, action: &Action) -> Result<Proof<'a>, Gap> {
    match action.deed {
        _ if !context.stance.allows => Err(Gap::new(action.tool, "no proof is sought")),
        Deed::Shell(code) => proof(context, &crate::search::analyze(context, code)).map(Proof),
        _ => {
            let rule = tools::allowing(context, action)
                .ok_or_else(|| Gap::new(action.tool, "no regex rule allows it"))?;
            Ok(Proof(vec![Grant {
                part: action.subject().unwrap_or(action.tool).into(),
                ground: Ground::Rule(rule),
            }]))
        }
    }
}

fn proof<'a>(context: &Context<'a>, analysis: &Analysis) -> Result<Vec<Grant<'a>>, Gap> {
    if let Some(doubt) = analysis.doubts.first() {
        return Err(Gap::new(&doubt.part, &doubt.why));
    }
    let mut grounds = Vec::with_capacity(analysis.runs.len());
    let mut steps = Vec::new();
    for run in &analysis.runs {
        let ground = ground(context, analysis, &grounds, run).map_err(|why| Gap::new(run.text(), why))?;
        steps.extend((!matches!(ground, Ground::Inherent)).then(|| Grant { part: run.text(), ground }));
        grounds.push(ground);
    }
    let paths = Paths::new(context, analysis, &grounds);
    for touch in analysis.accesses.iter().filter(|touch| touch.site == Site::Call) {
        let part = || path_stops::describe(analysis, touch);
        let rule = match paths.check(touch) {
            Err(_)
                if touch.certainty == Certainty::IfTracked
                    && path_stops::is_untracked(context, analysis, touch) =>
            {
                None
            }
            checked => checked.map_err(|why| Gap::new(part(), why))?,
        };
        steps.extend(rule.map(|rule| Grant { part: part(), ground: Ground::Rule(rule) }));
    }
    if steps.is_empty() {
        let run = analysis.runs.first().ok_or_else(|| Gap::new("", "it runs nothing"))?;
        steps.push(Grant { part: run.text(), ground: Ground::Reads });
    }
    Ok(steps)
}
