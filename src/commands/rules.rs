//! `sayso add` and `sayso remove`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{anyhow, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use sayso_audit::Coverage;
use sayso_policy::{
    Defect, Pattern, Places, Policy, Rule, Scope, SettingsFile, Sources, Verdict, defect, edit,
};
use serde_json::json;

use super::Outcome;
use crate::output::{self, Format, Inert};

#[derive(clap::Args)]
pub struct Args {
    /// The list to change
    #[arg(value_name = "LIST", ignore_case = true,
        value_parser = PossibleValuesParser::new(["allow", "ask", "deny"]).try_map(|list| list.parse::<Verdict>()))]
    verdict: Verdict,
    /// Rules, such as 'Bash(npm test *)'
    #[arg(value_name = "RULE", required = true)]
    rules: Vec<String>,
    /// Whose settings to change
    #[arg(long, default_value = "project", value_parser = writable_scope())]
    scope: Scope,
    /// The folder in which Claude Code starts [default: the current one]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn add(args: Args) -> anyhow::Result<Outcome> {
    refuse(args.rules.iter().filter_map(|rule| Some((rule, defect(rule, args.verdict)?))))?;

    let places = Places::discover(args.project.as_deref())?;
    let advice = format!("Add this by hand:\n{}", edit::rules_snippet(args.verdict, &args.rules));
    let (present, added) = args.change(&places, |file| {
        let text = file.ensure_sound().and_then(|()| edit::add_rules(&file.text, args.verdict, &args.rules));
        let new = SettingsFile::from_source(
            (*file.source).clone(),
            text.map_err(|error| left_alone(file, &error, &advice))?,
        );
        let ours =
            new.rules.iter().filter(|rule| rule.verdict == args.verdict && args.rules.contains(&rule.text));
        refuse(ours.filter_map(|rule| Some((&rule.text, new.defect_in_place(rule, &places)?))))?;
        Ok(new.text)
    })?;
    args.report(&places, ("added", "Added to", &added), ("Already in", &present))?;
    if args.scope == Scope::User && args.verdict.restricts() {
        super::profile::keep_as_own(&places, present.iter().map(|rule| (args.verdict, rule)).collect())?;
    }
    warn_of_stricter_lists(&args, &places);
    Ok(Outcome::Fine)
}

pub fn remove(args: Args) -> anyhow::Result<Outcome> {
    let places = Places::discover(args.project.as_deref())?;
    let (removed, absent) = args.change(&places, |file| {
        edit::remove_rules(&file.text, args.verdict, &args.rules)
            .map_err(|error| left_alone(file, &error, "Remove the rule by hand."))
    })?;
    args.report(&places, ("removed", "Removed from", &removed), ("Not in", &absent))?;

    let policy = Policy::load(&Sources::trusted(&places));
    // `Bash(make:*)` is `Bash(make *)`, too.
    let commands: Vec<_> =
        args.rules.iter().filter_map(|rule| Pattern::parse(rule).command().cloned()).collect();
    let is_alike = |pattern: &Pattern| pattern.command().is_some_and(|command| commands.contains(command));
    for rule in policy.all_rules().filter(|rule| args.rules.contains(&rule.text) || is_alike(&rule.pattern)) {
        let place = rule.source.locate(&places, rule.line);
        output::remark(format_args!(
            "{} is in the {} list of {place} ({} scope)",
            rule.text, rule.verdict, rule.source.scope
        ));
    }
    Ok(Outcome::Fine)
}

fn refuse<'r>(defects: impl Iterator<Item = (&'r String, Defect)>) -> anyhow::Result<()> {
    let lines: String =
        defects.map(|(rule, defect)| format!("Claude Code would ignore `{rule}`: {defect}\n")).collect();
    ensure!(lines.is_empty(), "{lines}Nothing was added.");
    Ok(())
}

fn left_alone(file: &SettingsFile, error: &edit::EditError, advice: &str) -> anyhow::Error {
    anyhow!("{}:{}: {}\nThe file is left as it was. {advice}", file.source, error.line, error.cause)
}

impl Args {
    /// Applies an edit, and parts the rules into those that the list had before and the others.
    fn change(
        &self,
        places: &Places,
        apply: impl Fn(&SettingsFile) -> anyhow::Result<String>,
    ) -> anyhow::Result<(Vec<&str>, Vec<&str>)> {
        let path = places.file(self.scope);
        let mut parted = Default::default();
        edit::update(&path, |text| {
            let file = SettingsFile::parse(self.scope, &path, text);
            let listed = file.rules.iter().filter(|rule| rule.verdict == self.verdict);
            let listed: std::collections::HashSet<&str> = listed.map(|rule| rule.text.as_str()).collect();
            parted = self.rules.iter().map(String::as_str).partition(|rule| listed.contains(rule));
            apply(&file)
        })?;
        Ok(parted)
    }

    fn report(
        &self,
        places: &Places,
        (key, done, changed): (&str, &str, &[&str]),
        (left, unchanged): (&str, &[&str]),
    ) -> std::io::Result<()> {
        let path = places.file(self.scope);
        if self.format == Format::Json {
            let file = path.to_string_lossy();
            return output::print_json(
                &json!({ "file": file, "list": self.verdict, key: changed, "unchanged": unchanged }),
            );
        }
        let mut out = output::stdout();
        for (label, rules) in [(done, changed), (left, unchanged)] {
            for rule in rules {
                writeln!(
                    out,
                    "{label} the {} list of {}: {}",
                    self.verdict,
                    Inert(places.shorten(&path)),
                    Inert(rule)
                )?;
            }
        }
        out.flush()
    }
}

fn warn_of_stricter_lists(args: &Args, places: &Places) {
    let policy = Policy::load(&Sources::trusted(places));
    super::sources::warn_of_unread(&policy);
    if policy.shuts_out(args.scope) {
        output::warning("the managed settings allow only their own rules, so these have no effect");
    }
    let rules: Vec<&Rule> = policy.in_force().iter().collect();
    let coverage = Coverage::new(rules.iter().copied(), places);
    let is_new = |rule: &&&Rule| {
        (rule.source.scope, rule.verdict) == (args.scope, args.verdict) && args.rules.contains(&rule.text)
    };
    for rule in rules.iter().filter(is_new) {
        let Some(winner) = coverage.covering_where(rule, |other| other.verdict > rule.verdict).next() else {
            continue;
        };
        output::warning(format_args!(
            "{} has no effect: the {} rule {} ({}) matches all that it does, and wins",
            rule.text,
            winner.verdict,
            winner.text,
            winner.source.locate(places, winner.line)
        ));
    }
}

pub fn writable_scope() -> impl TypedValueParser<Value = Scope> {
    PossibleValuesParser::new(["project", "local", "user"]).try_map(|scope| scope.parse::<Scope>())
}
