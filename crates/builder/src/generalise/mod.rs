//! From one action to the narrow rule that a careful person would write for it, or to why there is none.

mod caution;
mod command;
pub mod edits;
mod fences;
mod known;
mod lesson;
pub(crate) mod names;
mod safeguarded;
pub mod tools;
mod unknown;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Mutex;

use sayso_audit::Context;
use sayso_engine::guard::{Analysis, Run, Site};
use sayso_engine::{Call, Decision, Session, decide_guarded, host};
use sayso_policy::Pattern;
use sayso_programs::{Catalog, Effect};
use sayso_shell::Arg;

pub use self::caution::Caution;
pub use self::lesson::{Basis, Candidate, Lesson};
use crate::tasks::Tasks;

pub struct Generaliser<'a> {
    session: &'a Session<'a>,
    tasks: &'a Tasks<'a>,
    catalog: &'a Catalog,
    /// Whether the guard will stand beside the rules.
    guarded: bool,
    trusts_safeguards: bool,
    /// For each wildcard rule so far, the ask rules that make it safe; `None` if none do.
    fences: Mutex<HashMap<String, Option<Vec<String>>>>,
    /// For asking `sayso check` about a wildcard.
    audit: Context,
}

impl<'a> Generaliser<'a> {
    pub fn new(session: &'a Session<'a>, tasks: &'a Tasks<'a>, guarded: bool) -> Self {
        let audit = Context { with_guard: Some(guarded), ..Context::default() };
        Self {
            session,
            tasks,
            catalog: &session.guard.catalog,
            guarded,
            trusts_safeguards: false,
            fences: Mutex::default(),
            audit,
        }
    }

    /// What one command teaches, the commands that it wraps included.
    pub fn command(&self, argv: &[Arg], folder: &Path) -> Lesson {
        self.command_with(&[], argv, folder)
    }

    /// The same after `NAME=value` words, which a rule has to spell out unless they are known to be harmless.
    pub fn command_with(&self, assignments: &[Arg], argv: &[Arg], folder: &Path) -> Lesson {
        let (mut forms, basis) = match self.name(argv, folder, 0) {
            Ok(named) => (named.forms, named.basis),
            Err(lesson) => return lesson,
        };
        if !assignments.is_empty()
            && assignments.iter().all(|word| word.literal().is_some_and(names::is_plain_setting))
        {
            forms.extend(command::wrap(assignments, &forms));
        }
        let mut rules: Vec<String> = Vec::new();
        let mut wildcards: Vec<&[String]> = Vec::new();
        for form in &forms {
            if form.open && wildcards.iter().any(|wider| form.words.starts_with(wider)) {
                continue;
            }
            let rule = Pattern::spell("Bash", &(form.words.join(" ") + if form.open { " *" } else { "" }));
            if !rules.contains(&rule) && self.can_fence(form, &rule) {
                rules.push(rule);
                wildcards.extend(form.open.then_some(&form.words[..]));
            }
        }
        if rules.is_empty() {
            let what = forms.first().map_or_else(|| command::label(argv, 1), |form| form.words.join(" "));
            return Lesson::keep(what, Caution::TooWide);
        }
        rules.shrink_to_fit();
        Lesson::Allow(Candidate { rules, basis })
    }

    pub fn is_guarded(&self) -> bool {
        self.guarded
    }

    pub fn decide<'s>(&self, session: &Session<'s>, call: &'s Call) -> Decision<'s> {
        if self.guarded { decide_guarded(session, call) } else { host::decide(session, call) }
    }
}

/// The commands of a call that each need a rule. A wrapper stands for what it wraps.
pub fn outermost(analysis: &Analysis) -> impl Iterator<Item = &Run> {
    let is_wrapper = |at: usize| {
        analysis.runs[at].invocation.effects.iter().any(|effect| matches!(effect, Effect::Runs(_)))
    };
    let is_source = |run: &Run| matches!(run.argv.first().and_then(Arg::literal), Some("source" | "."));
    let is_own = move |run: &&Run| {
        run.site == Site::Call && (!run.builtin || is_source(run)) && !run.parent.is_some_and(is_wrapper)
    };
    analysis.runs.iter().filter(is_own)
}
