//! Makes sure that a wildcard lets in nothing that must keep asking, with ask rules where a few will do.

use sayso_engine::{Call, Session};
use sayso_policy::{Pattern, Policy, Verdict};
use sayso_programs::{Class, Extension, ExtensionKind};
use sayso_shell::Arg;

use super::Generaliser;
use super::command::Form;
use crate::trial::{under, with_rules};

/// With more exceptions than this, a rule is not the narrow one.
const MAX_FENCES: usize = 3;

impl Generaliser<'_> {
    /// The ask rules that must be written along with an allow rule from [`Self::command`].
    pub fn fences(&self, rule: &str) -> Vec<String> {
        self.fences.lock().expect("no thread panicked").get(rule).cloned().flatten().unwrap_or_default()
    }

    /// Today's policy with these allow rules and their fences on trial.
    pub(crate) fn policy_with<'r>(&self, rules: impl IntoIterator<Item = &'r str>) -> Policy {
        let fenced = |rule: &str| {
            let fences = self.fences(rule).into_iter().map(|fence| (Verdict::Ask, fence));
            fences.chain([(Verdict::Allow, rule.to_owned())])
        };
        with_rules(self.session.policy, rules.into_iter().flat_map(fenced))
    }

    pub(super) fn can_fence(&self, form: &Form, rule: &str) -> bool {
        if !form.open {
            return true;
        }
        let known = || self.fences.lock().expect("no thread panicked");
        if let Some(fences) = known().get(rule) {
            return fences.is_some();
        }
        let fences = match form.program_at {
            Some(start) => self.find_fences(&form.words[..start], &form.words[start..], rule),
            None => Some(further_tasks(&form.words).into_iter().collect()),
        };
        known().entry(rule.to_owned()).or_insert(fences).is_some()
    }

    fn find_fences(&self, wrapper: &[String], own: &[String], rule: &str) -> Option<Vec<String>> {
        let prefix: Vec<Arg> = own.iter().map(|word| word.as_str().into()).collect();
        // What was seen may have been harmless only by an option, as `git clean -n` is.
        let named = self.catalog.describe(&prefix);
        if named.class > Class::Changes || named.prints_secrets {
            return None;
        }
        let builds = named.class == Class::Builds;
        let mut leaks = self.catalog.extensions(&prefix);
        let allows =
            |session: &Session, line: &str| self.decide(session, &Call::bash(line)).verdict == Verdict::Allow;
        let line =
            |leak: &Extension| format!("{} {}", wrapper.join(" "), leak.command()).trim_start().to_owned();

        let unfenced = with_rules(self.session.policy, [(Verdict::Allow, rule.to_owned())]);
        leaks.retain(|leak| must_ask(leak, builds) && allows(&under(self.session, &unfenced), &line(leak)));
        if leaks.is_empty() {
            return Some(Vec::new());
        }
        // Only the guard makes an ask rule hold wherever the option stands and however it is spelled.
        let can_name =
            |leak: &Extension| leak.kind != ExtensionKind::Operands && leak.example.len() > own.len();
        if !self.guarded || !leaks.iter().all(can_name) {
            return None;
        }
        let fence = |leak: &Extension| {
            let word = leak.example[own.len()].split('=').next().unwrap_or_default();
            let is_under_subcommand = leak.kind == ExtensionKind::Option && !word.starts_with('-');
            let rest = if is_under_subcommand { format!("* {}*", leak.cause) } else { format!("{word} *") };
            Pattern::spell("Bash", &format!("{} {rest}", own.join(" ")))
        };
        let mut fences: Vec<String> = leaks.iter().map(fence).collect();
        fences.sort();
        fences.dedup();

        let fenced = with_rules(&unfenced, fences.iter().map(|fence| (Verdict::Ask, fence.clone())));
        let fenced = under(self.session, &fenced);
        let users_own = self.session.policy.in_force().command_candidates(Verdict::Allow, &own[0]);
        let mut users_own = users_own.filter_map(|rule| Some(rule.pattern.command()?.literal_start()));
        let overrides_the_user = users_own.any(|line| allows(self.session, line) && !allows(&fenced, line));
        let holds = !leaks.iter().any(|leak| allows(&fenced, &line(leak)));
        (fences.len() <= MAX_FENCES && holds && !overrides_the_user).then_some(fences)
    }
}

/// mise runs what follows `:::` as one more task.
fn further_tasks(words: &[String]) -> Option<String> {
    let runner = words.iter().position(|word| word.rsplit('/').next() == Some("mise"))?;
    Some(Pattern::spell("Bash", &format!("{} * ::: *", words[..=runner].join(" "))))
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
