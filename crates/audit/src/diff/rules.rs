//! The rules that only one side has, each with a call that it decides differently.

use std::collections::HashSet;

use rayon::prelude::*;
use sayso_engine::{Call, host};
use sayso_policy::{CommandPattern, Mode, Places, Policy, Rule, Verdict};
use sayso_programs::Class;

use super::{Change, ChangeKind, Flip};
use crate::containment::{CONTENT, OTHER, bears_on, beyond, is_negation, may_overlap, shared};
use crate::growth::Growth;
use crate::samples::{self, PLACEHOLDER};
use crate::{Audit, Context};

pub fn changes(old: &Policy, new: &Policy, context: &Context) -> Vec<Change> {
    let (old, new) = (Audit::new(old, context), Audit::new(new, context));
    let added = Side { with: &new, without: &old, is_new: true };
    let removed = Side { with: &old, without: &new, is_new: false };
    let mut changes = [added.changes(), removed.changes()].concat();
    // A rule that moves to another list is one change.
    let mut seen = HashSet::new();
    changes.retain(|change| seen.insert((change.kind.heading(), change.subject.clone())));
    changes
}

/// The policy that has some rules, and the one that lacks them.
struct Side<'a> {
    with: &'a Audit<'a>,
    without: &'a Audit<'a>,
    is_new: bool,
}

/// Each rule with the `!` rules that narrow it, which are part of what it means.
fn meanings<'a>(audit: &Audit<'a>) -> Vec<(&'a Rule, Vec<&'a Rule>)> {
    let (negations, rules): (Vec<&Rule>, Vec<&Rule>) =
        audit.live.iter().map(|entry| entry.rule).partition(|rule| is_negation(rule));
    let narrowing = |rule: &Rule| {
        let narrows =
            |negation: &&Rule| bears_on(negation, rule) && may_overlap(negation, rule, audit.places);
        negations.iter().copied().filter(narrows).collect()
    };
    rules.into_iter().map(|rule| (rule, narrowing(rule))).collect()
}

fn identity<'a>((rule, negations): &(&'a Rule, Vec<&'a Rule>)) -> (Verdict, &'a str, Vec<&'a str>) {
    (rule.verdict, &rule.text, negations.iter().map(|negation| negation.text.as_str()).collect())
}

impl Side<'_> {
    fn changes(&self) -> Vec<Change> {
        let others: HashSet<_> = meanings(self.without).iter().map(identity).collect();
        let mut own = meanings(self.with);
        own.retain(|meaning| !others.contains(&identity(meaning)));
        let (own_coverage, other_coverage) = (self.with.coverage(), self.without.coverage());
        own.retain(|(rule, _)| {
            // `Read` stops the tool, while `Read(path)` also lets shell commands at the path.
            let overrules = |other: &Rule| {
                other.verdict > rule.verdict
                    && other.pattern.path().is_some() == rule.pattern.path().is_some()
            };
            own_coverage.covering_where(rule, overrules).next().is_none()
                && other_coverage.covering_where(rule, |other| other.verdict == rule.verdict).next().is_none()
        });
        let texts: HashSet<_> = others.iter().map(|(verdict, text, _)| (*verdict, *text)).collect();
        let is_on_both =
            |rule: &Rule| rule.pattern.path().is_some() && texts.contains(&(rule.verdict, &*rule.text));
        own.par_iter().filter_map(|(rule, _)| self.change(rule, is_on_both(rule))).collect()
    }

    fn change(&self, rule: &Rule, is_on_both: bool) -> Option<Change> {
        let growth = Growth::of(rule, self.with).filter(|growth| self.is_new && growth.means.is_none());
        let worst = growth.as_ref().and_then(|growth| growth.example.clone()).map(|example| example.call);
        let calls: Vec<Call> = worst.into_iter().chain(self.calls(rule)).collect();
        // An ask rule over a call that prompts anyway shows where nothing else prompts.
        let modes = [None, Some(Mode::BypassPermissions)]
            .into_iter()
            .filter(|mode| mode.is_none() || rule.verdict == Verdict::Ask);
        let flip = modes
            .flat_map(|mode| calls.iter().map(move |call| (mode, call)))
            .find_map(|(mode, call)| self.flip(rule, call, mode));
        let is_exact = matches!(rule.pattern.command(), Some(CommandPattern::Exact(_)));
        if flip.is_none() && is_exact && rule.verdict == Verdict::Allow {
            return None;
        }
        let kind = match (rule.verdict, self.is_new, &flip) {
            (_, _, Some(flip)) if flip.before == Verdict::Deny => ChangeKind::NoLongerDenied,
            (_, _, Some(flip)) if flip.after == Verdict::Deny => ChangeKind::NewlyDenied,
            (Verdict::Ask, false, Some(Flip { mode: None, .. })) | (Verdict::Allow, true, _) => {
                ChangeKind::NewlyAllowed
            }
            (Verdict::Ask, false, _) => ChangeKind::NoLongerAsked,
            (Verdict::Ask, true, _) | (Verdict::Allow, false, _) => ChangeKind::NewlyAsked,
            (Verdict::Deny, true, _) => ChangeKind::NewlyDenied,
            (Verdict::Deny, false, _) => ChangeKind::NoLongerDenied,
        };
        let fate = match (is_on_both, self.is_new) {
            (true, true) => "rule with fewer exceptions",
            (true, false) => "rule with a new exception",
            (false, true) => "rule added",
            (false, false) => "rule gone",
        };
        let remark = match growth.map(|growth| growth.class) {
            _ if flip.is_none() => "; no call was found that it decides differently",
            Some(Class::RunsAnything) => "; it runs any code",
            Some(Class::Publishes) => "; it can publish",
            Some(Class::Deletes) => "; it can delete",
            _ => "",
        };
        let catalog = &self.with.context.guard.catalog;
        let is_harmless = |flip: &Flip| {
            calls.first() == Some(&flip.call) && !remark.is_empty()
                || flip.call.command().is_none_or(|command| samples::is_disarmed(catalog, command))
        };
        let example = flip.filter(is_harmless);
        Some(Change::new(kind, &rule.text, format!("{} {fate}{remark}", rule.verdict), example))
    }

    /// Calls that the rule matches: its own sample, then some that the rules which also match that do not.
    fn calls(&self, rule: &Rule) -> Vec<Call> {
        let (places, catalog) = (self.with.places, &self.with.context.guard.catalog);
        let Some(sample) = samples::call(rule, places) else { return Vec::new() };
        let rivals =
            [self.without, self.with].map(|audit| host::decide(&audit.session(&audit.disk), &sample).rule());
        let past_rivals = rivals.into_iter().flatten().filter_map(|rival| beyond(rule, rival, places));
        let negations = [self.without, self.with].into_iter().flat_map(|audit| audit.coverage().negations());
        let negations =
            negations.filter(|negation| rule.pattern.path().is_some() && may_overlap(negation, rule, places));
        let taken_back = negations.filter_map(|negation| shared(negation, rule, places));
        let longer = sample.command().map(|command| Call::bash(&format!("{command} {PLACEHOLDER}")));
        let found = past_rivals.chain(taken_back).filter_map(|text| as_call(&text, places));
        let known = self.with.context.mcp_tools.iter().filter(|tool| rule.pattern.names_tool(tool));
        let calls: Vec<Call> = known
            .map(|tool| Call::new(tool, ""))
            .chain([sample.clone()])
            .chain(longer)
            .chain(found)
            .collect();
        let disarmed =
            calls.iter().filter_map(|call| Some(Call::bash(&samples::disarmed(catalog, call.command()?)?)));
        let matches = |call: &Call| {
            rule.pattern
                .command()
                .zip(call.command())
                .is_none_or(|(pattern, command)| pattern.matches(command))
        };
        disarmed.chain(calls.iter().cloned()).filter(matches).collect()
    }

    fn flip(&self, rule: &Rule, call: &Call, mode: Option<Mode>) -> Option<Flip> {
        let verdict = |audit: &Audit| {
            host::decide(&audit.session(&audit.disk).in_mode(mode.unwrap_or_default()), call).verdict
        };
        let (with, without) = (verdict(self.with), verdict(self.without));
        let (before, after) = if self.is_new { (without, with) } else { (with, without) };
        (with == rule.verdict && with != without).then(|| Flip { call: call.clone(), before, after, mode })
    }
}

/// Reads what a search of two patterns finds. Its paths are absolute and in lower case.
fn as_call(text: &str, places: &Places) -> Option<Call> {
    let (tool, content) = text.split_once(CONTENT)?;
    let content = content.replace(OTHER, PLACEHOLDER);
    let inside = |folder: &std::path::Path| {
        content.strip_prefix(&folder.to_string_lossy().to_lowercase())?.strip_prefix('/')
    };
    let content = match (tool, inside(&places.project), inside(&places.home)) {
        ("WebFetch", ..) => format!("https://{content}/"),
        ("Read" | "Edit", Some(path), _) => path.to_owned(),
        ("Read" | "Edit", _, Some(path)) => format!("~/{path}"),
        _ => content.clone(),
    };
    Some(Call::new(&tool.replace(OTHER, "example"), &content))
}
