//! Decides each distinct call under today's rules and, where it asks, finds what each of its parts teaches.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use sayso_engine::guard::Run;
use sayso_engine::{Call, Decision, Reason, Session, Step, guard};
use sayso_policy::{Access, Policy, Rule, Verdict};
use sayso_shell::Arg;

use super::{Entry, PastCall, directories};
use crate::generalise::{Candidate, Caution, Generaliser, Lesson, edits, outermost, tools};
use crate::trial::credited;

pub struct Replay<'a> {
    pub session: &'a Session<'a>,
    pub generaliser: &'a Generaliser<'a>,
    /// By id: those that a decision names live only as long as its call.
    rules: HashMap<sayso_policy::RuleId, &'a Rule>,
}

pub struct Replayed<'a> {
    pub entry: &'a Entry,
    pub verdict: Verdict,
    /// The rules that have a part in the verdict.
    pub rules: Vec<&'a Rule>,
    pub lessons: Vec<Lesson>,
    /// Its dangerous parts: no new rule may let these through.
    pub dangers: Vec<PastCall>,
    /// The paths outside the working directories that it asks about.
    pub outside: Vec<PathBuf>,
}

impl Replayed<'_> {
    pub fn candidates(&self) -> impl Iterator<Item = &Candidate> {
        self.lessons
            .iter()
            .filter_map(|lesson| if let Lesson::Allow(found) = lesson { Some(found) } else { None })
    }

    /// There is one of these for each distinct call, so its lists get no spare room.
    fn note(&mut self, lesson: Lesson, part: &Call, folder: &Path) {
        if matches!(&lesson, Lesson::KeepAsking { why, .. } if why.is_danger()) {
            self.dangers.reserve_exact(1);
            self.dangers.push(PastCall::new(part, folder));
        }
        if lesson != Lesson::Nothing && !self.lessons.contains(&lesson) {
            self.lessons.reserve_exact(1);
            self.lessons.push(lesson);
        }
    }
}

impl<'a> Replay<'a> {
    pub fn new(session: &'a Session<'a>, generaliser: &'a Generaliser<'a>) -> Self {
        let rules = rules_in_force(session.policy).map(|rule| (rule.id, rule)).collect();
        Self { session, generaliser, rules }
    }

    /// The rules on trial in `session` that end a call's prompt; `None` if it is not allowed there.
    pub fn allowed_by(&self, session: &Session, past: &PastCall) -> Option<Vec<String>> {
        let call = past.to_call();
        let decision = self.generaliser.decide(&past.place(session), &call);
        (decision.verdict == Verdict::Allow).then(|| credited(&decision))
    }

    pub fn replay(&self, entry: &'a Entry) -> Replayed<'a> {
        let (session, call) = (entry.call.place(self.session), entry.call.to_call());
        let decision = self.generaliser.decide(&session, &call);
        let mut rules: Vec<&Rule> =
            decision.steps.iter().filter_map(|step| self.rules.get(&step.rule?.id).copied()).collect();
        rules.sort_unstable_by_key(|&rule| rule.id);
        rules.dedup_by_key(|rule| rule.id);
        let (lessons, dangers, outside) = Default::default();
        let mut replayed = Replayed { entry, verdict: decision.verdict, rules, lessons, dangers, outside };
        if decision.verdict != Verdict::Ask {
            return replayed;
        }
        let explained = self.learn_from_steps(&decision, &call, &session.cwd, &mut replayed);
        match call.command() {
            Some(command) => self.learn_from_commands(&session, command, &mut replayed),
            None if !explained => replayed.note(tools::other(&call), &call, &session.cwd),
            None => {}
        }
        replayed
    }

    fn learn_from_commands(&self, session: &Session<'a>, command: &str, replayed: &mut Replayed) {
        let analysis = guard::analyze(session, command);
        for run in outermost(&analysis) {
            let folder = run.folder.as_ref().unwrap_or(&session.cwd);
            let assignments: Vec<Arg> =
                run.environment.iter().map(|(name, value)| Arg::Literal(format!("{name}={value}"))).collect();
            let lesson = self.generaliser.command_with(&assignments, &run.argv, folder);
            if lesson == Lesson::Nothing {
                continue;
            }
            // By itself, since one part that the host can't read makes it ask about all of them.
            let part = Call::bash(&with_environment(run));
            let decision = self.generaliser.decide(&session.clone().in_folder(folder), &part);
            if decision.verdict != Verdict::Allow {
                self.learn_from_steps(&decision, &part, folder, replayed);
                replayed.note(lesson, &part, folder);
            }
        }
    }

    /// Notes what asks because of an ask rule or a file, and says whether anything does.
    fn learn_from_steps(
        &self,
        decision: &Decision,
        call: &Call,
        folder: &Path,
        replayed: &mut Replayed,
    ) -> bool {
        let mut explained = false;
        for step in decision.steps.iter().filter(|step| step.verdict == Verdict::Ask) {
            let Some(lesson) = self.lesson_of(step) else { continue };
            if let (Reason::Outside, Some((_, path))) = (&step.reason, &step.file) {
                replayed.outside.push(path.clone());
            }
            match &step.file {
                Some((Access::Edit, path)) => {
                    replayed.note(lesson, &Call::new("Edit", &path.to_string_lossy()), folder)
                }
                _ => replayed.note(lesson, call, folder),
            }
            explained = true;
        }
        explained
    }

    fn lesson_of(&self, step: &Step) -> Option<Lesson> {
        let places = self.session.places;
        if let Some(rule) = step.rule {
            return Some(Lesson::keep(&rule.text, Caution::AskRule));
        }
        if let Reason::Stopped(_) = step.reason {
            return Some(Lesson::keep(cause_of(step), Caution::Guard));
        }
        let (access, path) = step.file.as_ref()?;
        Some(match (&step.reason, access) {
            (Reason::Outside, _) => Lesson::keep(directories::place_of(path, self.session), Caution::Outside),
            (Reason::Protected, _) => {
                Lesson::keep(edits::files_in(path.parent().unwrap_or(path), places), Caution::Protected)
            }
            // An empty folder is no reason to open all the files around it.
            (Reason::Writes, _) if step.part.starts_with("mkdir ") => return None,
            (Reason::Writes, Access::Edit) => edits::edit(path, self.session),
            _ => return None,
        })
    }
}

/// Why a step stops its call, in words that are the same for all calls of its kind.
pub fn cause_of(step: &Step) -> String {
    match (step.rule, &step.reason) {
        (Some(rule), _) => rule.text.clone(),
        (_, Reason::Stopped(guard::Cause::Safeguard(danger))) => {
            let more = if danger.object.is_empty() { "" } else { " …" };
            format!("{} safeguard: {}{more}", danger.safeguard, danger.does)
        }
        (_, reason) => reason.to_string(),
    }
}

fn with_environment(run: &Run) -> String {
    let assign = |(name, value): &(String, Arg)| {
        format!("{name}={} ", shlex::try_quote(&value.to_string()).unwrap_or_default())
    };
    run.environment.iter().map(assign).chain([run.text()]).collect()
}

pub fn rules_in_force(policy: &Policy) -> impl Iterator<Item = &Rule> {
    let regex_rules = Verdict::ALL.into_iter().flat_map(|verdict| policy.regex_rules(verdict));
    policy.in_force().iter().chain(regex_rules.map(|rule| rule.as_rule()))
}
