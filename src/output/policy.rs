//! The effective rules, as `sayso load` shows them.

use std::io::{self, Write};

use sayso_engine::guard::{Exception, pause};
use sayso_policy::install::Cover;
use sayso_policy::regex::RegexRule;
use sayso_policy::{Dormancy, Mode, Policy, Rule, SettingsFile, Verdict, defect};
use serde_json::{Value, json};

use super::{BOLD, DIM, Inert, RED, safeguards, verdict_style};

const WIDEST_COLUMN: usize = 48;

pub fn write(out: &mut impl Write, policy: &Policy, mode: Mode, exceptions: &[Exception]) -> io::Result<()> {
    let places = policy.places();
    writeln!(out, "{BOLD}Sources{BOLD:#}")?;
    if policy.files().is_empty() {
        writeln!(out, "  none; `sayso init` proposes rules for this project")?;
    }
    for file in policy.files() {
        write!(out, "  {:8} {}", file.scope(), Inert(file.source.locate(places, 0)))?;
        match &file.flaw {
            Some(flaw) if file.is_dropped() => {
                writeln!(out, "  {RED}dropped: {}{RED:#}", Inert(&flaw.cause))?
            }
            Some(flaw) => writeln!(out, "  {RED}partly dropped: {}{RED:#}", Inert(&flaw.cause))?,
            None => writeln!(out)?,
        }
    }
    for file in policy.unread_files() {
        let place = Inert(file.source.locate(places, 0));
        writeln!(out, "  {:8} {place}  {DIM}not read by Claude Code{DIM:#}", file.scope())?;
    }
    writeln!(
        out,
        "\n{BOLD}Mode{BOLD:#} {mode}{}",
        if policy.sandbox().is_on() { ", with the sandbox" } else { "" }
    )?;
    let cover = match policy.guard_cover() {
        Cover::All => "on",
        Cover::Some => "on for some calls only",
        Cover::None => "off",
    };
    writeln!(out, "{BOLD}Guard{BOLD:#} {cover}")?;
    policy
        .guard_warnings()
        .iter()
        .try_for_each(|warning| writeln!(out, "  {RED}{}{RED:#}", Inert(warning)))?;
    if let Some(until) = pause::until(places) {
        writeln!(out, "  {RED}{}{RED:#}", super::log::pause(until))?;
    }
    if policy.guard_cover() != Cover::None {
        writeln!(out, "{BOLD}Safeguards{BOLD:#} {}", sayso_audit::doctor::safeguard_levels(policy))?;
    }
    for folder in policy.additional_directories() {
        writeln!(out, "{BOLD}Also works in{BOLD:#} {}", Inert(places.shorten(folder)))?;
    }

    let (idle, working): (Vec<_>, Vec<_>) =
        policy.all_rules().map(|rule| (rule, why_idle(policy, rule))).partition(|(_, why)| why.is_some());
    let width =
        policy.all_rules().map(|rule| rule.text.chars().count()).max().unwrap_or(0).min(WIDEST_COLUMN);
    let row = |rule: &Rule| {
        format!("{:width$}  {DIM}{}{DIM:#}", Inert(&rule.text), Inert(rule.source.locate(places, rule.line)))
    };
    for verdict in Verdict::ALL {
        let rules: Vec<_> = working.iter().filter(|(rule, _)| rule.verdict == verdict).collect();
        if !rules.is_empty() {
            let style = verdict_style(verdict).bold();
            writeln!(out, "\n{style}{verdict}{style:#} ({})", rules.len())?;
            rules.iter().try_for_each(|(rule, _)| writeln!(out, "  {}", row(rule)))?;
        }
    }
    let held: Vec<&Rule> = held_rules(policy).collect();
    if !held.is_empty() {
        writeln!(out, "\n{BOLD}Held by the guard alone{BOLD:#} ({})", held.len())?;
    }
    held.iter().try_for_each(|rule| writeln!(out, "  {:5} {}", rule.verdict, row(rule)))?;
    let regex_rules: Vec<_> = regex_rules(policy).collect();
    if !regex_rules.is_empty() {
        writeln!(out, "\n{BOLD}Regex rules{BOLD:#} ({}), which only the guard reads", regex_rules.len())?;
    }
    for rule in regex_rules {
        let place = Inert(rule.source.locate(places, rule.line));
        writeln!(out, "  {:5} {:width$}  {DIM}{place}{DIM:#}", rule.verdict, Inert(&rule.text))?;
        rule.error().map_or(Ok(()), |error| writeln!(out, "        {RED}broken: {}{RED:#}", Inert(error)))?;
    }
    if !exceptions.is_empty() {
        writeln!(out, "\n{BOLD}Exceptions{BOLD:#} ({}), which only the guard reads", exceptions.len())?;
    }
    safeguards::write_exceptions(out, exceptions, policy)?;
    if !idle.is_empty() {
        writeln!(out, "\n{BOLD}Without effect{BOLD:#} ({})", idle.len())?;
    }
    for (rule, why) in idle {
        writeln!(out, "  {:5} {}\n        {}", rule.verdict, row(rule), Inert(why.unwrap_or_default()))?;
    }
    Ok(())
}

pub fn to_json(policy: &Policy, mode: Mode, exceptions: &[Exception]) -> Value {
    let source = |file: &SettingsFile| {
        let flaw = file.flaw.as_ref().map(|flaw| json!({ "line": flaw.line, "cause": flaw.cause }));
        json!({ "scope": file.scope(), "path": file.source.to_string(), "dropped": file.is_dropped(), "flaw": flaw })
    };
    let rule = |rule: &Rule| {
        let why = why_idle(policy, rule);
        json!({
            "list": rule.verdict, "rule": rule.text, "scope": rule.source.scope, "source": rule.source.to_string(),
            "line": rule.line, "in_force": why.is_none(), "why_not": why,
        })
    };
    let regex_rule = |rule: &RegexRule| {
        json!({
            "list": rule.verdict, "rule": rule.text, "scope": rule.source.scope, "source": rule.source.to_string(),
            "line": rule.line, "reason": rule.reason, "error": rule.error(),
        })
    };
    json!({
        "project": policy.places().project.to_string_lossy(),
        "trusted": policy.is_trusted(),
        "mode": mode,
        "guard": policy.guard_cover() == Cover::All,
        "guard_warnings": policy.guard_warnings(),
        "paused_until": pause::until(policy.places()),
        "safeguards": safeguards::to_json(policy),
        "exceptions": safeguards::exceptions_json(exceptions, policy),
        "sandbox": policy.sandbox().is_on(),
        "additional_directories": Vec::from_iter(policy.additional_directories().iter().map(|folder| folder.to_string_lossy())),
        "sources": Value::from_iter(policy.files().iter().map(source)),
        "rules": Value::from_iter(policy.all_rules().map(rule)),
        "held_by_guard": Value::from_iter(held_rules(policy).map(rule)),
        "regex_rules": Value::from_iter(regex_rules(policy).map(regex_rule)),
    })
}

fn held_rules(policy: &Policy) -> impl Iterator<Item = &Rule> {
    policy.unread_files().iter().flat_map(|file| &file.rules).filter(|rule| policy.as_meant().counts(rule))
}

fn regex_rules(policy: &Policy) -> impl Iterator<Item = &RegexRule> {
    let rules = Verdict::ALL.into_iter().flat_map(|verdict| policy.regex_rules(verdict));
    rules.filter(|rule| rule.verdict.restricts() || policy.may_grant(rule.source.scope))
}

fn why_idle(policy: &Policy, rule: &Rule) -> Option<String> {
    let dormancy = policy.dormancy(rule);
    let defect = matches!(dormancy, None | Some(Dormancy::Malformed))
        .then(|| defect(&rule.text, rule.verdict))
        .flatten();
    defect.map(|defect| defect.to_string()).or(dormancy.map(|dormancy| dormancy.to_string()))
}
