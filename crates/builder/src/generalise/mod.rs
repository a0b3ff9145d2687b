//! From one action to the narrow rule that a careful person would write for it, or to why there is none.

mod command;
mod known;
mod lesson;
pub(crate) mod names;
pub mod tools;
mod unknown;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Mutex;

use sayso_engine::guard::{Analysis, Run, Site};
use sayso_engine::{Call, Decision, Session, decide_guarded, host};
use sayso_policy::{Pattern, Verdict};
use sayso_programs::{Catalog, Class, Effect, Extension, ExtensionKind};
use sayso_shell::Arg;

use self::command::Form;
pub use self::lesson::{Basis, Candidate, Caution, Lesson};
use crate::tasks::Tasks;
use crate::trial::{under, with_allowed};

pub struct Generaliser<'a> {
    session: &'a Session<'a>,
    tasks: &'a Tasks<'a>,
    catalog: &'a Catalog,
    /// Whether the guard will stand beside the rules.
    guarded: bool,
    /// For each rule with a wildcard so far: whether it lets in something that must keep asking.
    too_wide: Mutex<HashMap<String, bool>>,
}

impl<'a> Generaliser<'a> {
    pub fn new(session: &'a Session<'a>, tasks: &'a Tasks<'a>, guarded: bool) -> Self {
        Self { session, tasks, catalog: &session.guard.catalog, guarded, too_wide: Mutex::default() }
    }

    /// What one command teaches, the commands that it wraps included.
    pub fn command(&self, argv: &[Arg], folder: &Path) -> Lesson {
        let (forms, basis) = match self.name(argv, folder, 0) {
            Ok(named) => (named.forms, named.basis),
            Err(lesson) => return lesson,
        };
        let mut rules: Vec<String> = Vec::new();
        for form in &forms {
            let rule = Pattern::spell("Bash", &(form.words.join(" ") + if form.open { " *" } else { "" }));
            if !rules.contains(&rule) && !self.is_too_wide(form, &rule) {
                rules.push(rule);
            }
        }
        if rules.is_empty() {
            let what = forms.first().map_or_else(|| command::label(argv, 1), |form| form.words.join(" "));
            return Lesson::keep(what, Caution::TooWide);
        }
        Lesson::Allow(Candidate { rules, basis })
    }

    pub fn is_guarded(&self) -> bool {
        self.guarded
    }

    pub fn decide<'s>(&self, session: &Session<'s>, call: &'s Call) -> Decision<'s> {
        if self.guarded { decide_guarded(session, call) } else { host::decide(session, call) }
    }

    fn is_too_wide(&self, form: &Form, rule: &str) -> bool {
        let Some(start) = form.program_at.filter(|_| form.open) else { return false };
        let known = || self.too_wide.lock().expect("no thread panicked");
        if let Some(&answer) = known().get(rule) {
            return answer;
        }
        let (wrapper, own) = form.words.split_at(start);
        let prefix: Vec<Arg> = own.iter().map(|word| word.as_str().into()).collect();
        let builds = self.catalog.describe(&prefix).class == Class::Builds;
        let policy = with_allowed(self.session.policy, [rule]);
        let session = under(self.session, &policy);
        // An ask or deny rule that already stops the dangerous form leaves the wildcard safe.
        let gets_through = |extension: &Extension| {
            let line = format!("{} {}", wrapper.join(" "), extension.command());
            self.decide(&session, &Call::bash(line.trim_start())).verdict == Verdict::Allow
        };
        let answer =
            self.catalog.extensions(&prefix).iter().filter(|found| must_ask(found, builds)).any(gets_through);
        known().insert(rule.to_owned(), answer);
        answer
    }
}

/// The commands of a call that each need a rule. A wrapper stands for what it wraps.
pub fn outermost(analysis: &Analysis) -> impl Iterator<Item = &Run> {
    let is_wrapper = |at: usize| {
        analysis.runs[at].invocation.effects.iter().any(|effect| matches!(effect, Effect::Runs(_)))
    };
    let is_own =
        move |run: &&Run| run.site == Site::Call && !run.builtin && !run.parent.is_some_and(is_wrapper);
    analysis.runs.iter().filter(is_own)
}

fn must_ask(extension: &Extension, builds: bool) -> bool {
    match extension.class() {
        Class::Deletes | Class::Publishes => true,
        // Nearly every build tool has an option such as `go test -exec`, and runs the project's code anyway.
        Class::RunsAnything => !(builds && extension.kind == ExtensionKind::Option),
        Class::Fetches if extension.kind == ExtensionKind::Subcommand => true,
        _ => extension.invocation.prints_secrets,
    }
}
