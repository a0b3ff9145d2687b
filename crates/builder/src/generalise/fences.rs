//! Makes sure that a wildcard lets in nothing that must keep asking, with ask rules where a few will do.

use sayso_audit::{Audit, Half, shows_code};
use sayso_engine::{Call, Session};
use sayso_policy::{Levels, Pattern, Policy, Verdict};
use sayso_programs::{Class, Extension, ExtensionKind};
use sayso_shell::Arg;

use super::Generaliser;
use super::command::Form;
use crate::trial::{under, with_rules};

/// With more exceptions than this, a rule is not the narrow one.
const MAX_FENCES: usize = 3;
/// Stands for the value of an option that ends a rule's words.
const VALUE: &str = "example";

impl Generaliser<'_> {
    /// The ask rules that must be written along with an allow rule from [`Self::command`].
    pub fn fences(&self, rule: &str) -> Vec<String> {
        self.fences.lock().expect("no thread panicked").get(rule).cloned().flatten().unwrap_or_default()
    }

    pub(crate) fn add_fence(&self, rule: &str, fence: String) {
        let mut known = self.fences.lock().expect("no thread panicked");
        let fences = known.entry(rule.to_owned()).or_default().get_or_insert_default();
        if let Err(at) = fences.binary_search(&fence) {
            fences.insert(at, fence);
        }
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
        let fences = fences.filter(|fences| self.passes_check(&form.words, rule, fences));
        known().entry(rule.to_owned()).or_insert(fences).is_some()
    }

    /// Whether `sayso check` has nothing to say of the rule, beside its fences and today's rules for its words.
    fn passes_check(&self, words: &[String], rule: &str, fences: &[String]) -> bool {
        let in_force = self.session.policy.in_force();
        let todays = words.iter().flat_map(|word| {
            [Verdict::Ask, Verdict::Deny]
                .into_iter()
                .flat_map(|verdict| in_force.command_candidates(verdict, word))
        });
        let rules = (todays.map(|rule| (rule.verdict, rule.text.as_str())))
            .chain(fences.iter().map(|fence| (Verdict::Ask, fence.as_str())))
            .chain([(Verdict::Allow, rule)]);
        let policy = Policy::from_rules(self.session.places, rules);
        let findings = Audit::new(&policy, &self.audit).findings(Some(Half::Bypass));
        findings.iter().all(|finding| finding.rule.as_deref() != Some(rule))
    }

    fn find_fences(&self, wrapper: &[String], own: &[String], rule: &str) -> Option<Vec<String>> {
        let mut prefix: Vec<Arg> = own.iter().map(|word| word.as_str().into()).collect();
        // In `git checkout -b *` the wildcard starts with the option's value.
        let option = own.last().filter(|word| word.starts_with('-'));
        prefix.extend(option.map(|_| VALUE.into()));
        let own = &own[..own.len() - usize::from(option.is_some())];
        // What was seen may have been harmless only by an option, as `git clean -n` is.
        let named = self.catalog.describe(&prefix);
        let is_safeguarded = wrapper.is_empty() && self.safeguard_of(&named).is_some();
        if (named.class > Class::Changes && !is_safeguarded) || named.prints_secrets {
            return None;
        }
        let builds = named.class == Class::Builds;
        let mut leaks = self.catalog.extensions(&prefix);
        leaks.retain(|leak| !(is_safeguarded && matches!(leak.class(), Class::Deletes | Class::Publishes)));
        // The rule must hold by itself: a safeguard knows only the harms that have a name.
        let allows = |session: &Session, line: &str| {
            let mut session = session.clone();
            session.safeguards = Levels::OFF;
            self.decide(&session, &Call::bash(line)).verdict == Verdict::Allow
        };
        let line =
            |leak: &Extension| format!("{} {}", wrapper.join(" "), leak.command()).trim_start().to_owned();

        let unfenced = with_rules(self.session.policy, [(Verdict::Allow, rule.to_owned())]);
        leaks.retain(|leak| must_ask(leak, builds) && allows(&under(self.session, &unfenced), &line(leak)));
        if leaks.is_empty() {
            return Some(Vec::new());
        }
        let fence = |leak: &Extension| {
            let word = leak.example.get(prefix.len()).filter(|_| leak.kind != ExtensionKind::Operands)?;
            let word = word.split('=').next().unwrap_or_default();
            let (start, cause) = (own.join(" "), &leak.cause);
            let pattern = match leak.kind {
                // A build tool's long options are taken as they are written, so the text will do.
                ExtensionKind::Option if builds && cause.len() > 2 => {
                    format!("{} *{cause}*", [wrapper, own].concat().join(" "))
                }
                // Only the guard makes an ask rule hold wherever the option stands and however it is spelled.
                _ if !self.guarded => return None,
                ExtensionKind::Option if !word.starts_with('-') => format!("{start} * {cause}*"),
                _ => format!("{start} {word} *"),
            };
            Some(Pattern::spell("Bash", &pattern))
        };
        let mut fences: Vec<String> = leaks.iter().map(fence).collect::<Option<_>>()?;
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
        // A build tool runs the project's files anyway, so only an option that takes a command goes beyond that.
        Class::RunsAnything if builds && extension.kind == ExtensionKind::Option => shows_code(extension),
        Class::Deletes | Class::Publishes | Class::RunsAnything => true,
        Class::Fetches if extension.kind == ExtensionKind::Subcommand => true,
        _ => extension.invocation.prints_secrets,
    }
}
