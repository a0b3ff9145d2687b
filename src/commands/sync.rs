//! `sayso sync`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::ensure;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use sayso_builder::Origin;
use sayso_builder::plan::Plan;
use sayso_builder::project::{Findings, Followed};
use sayso_engine::RealDisk;
use sayso_policy::{Places, Scope, Sources, Verdict};
use serde_json::{Value, json};

use super::Outcome;
use super::sources::load_and_warn;
use crate::output::{self, Format, Inert, verdict_style};

#[derive(clap::Args)]
pub struct Args {
    /// Apply the changes without asking
    #[arg(long)]
    write: bool,
    /// Change nothing, and exit with 1 if the settings are behind their sources
    #[arg(long, conflicts_with_all = ["write", "source", "forget"])]
    check: bool,
    /// Follow this file of rules too (repeatable)
    #[arg(long, value_name = "FILE")]
    source: Vec<PathBuf>,
    /// Stop following this file, and take its rules out (repeatable)
    #[arg(long, value_name = "FILE")]
    forget: Vec<PathBuf>,
    /// Whose settings to bring up to date
    #[arg(long, default_value = "project",
        value_parser = PossibleValuesParser::new(["project", "user"]).try_map(|scope| scope.parse::<Scope>()))]
    scope: Scope,
    /// The folder in which Claude Code starts [default: the current one]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let places = Places::discover(args.project.as_deref())?;
    let name = places.shorten(&places.file(args.scope));
    let is_home = args.scope == Scope::Project && places.file(Scope::Project) == places.file(Scope::User);
    ensure!(!is_home, "this is your home folder; run `sayso sync` in a project, or add --scope user");
    let before = load_and_warn(&Sources::trusted(&places));
    let followed = Followed::read(&before, args.scope, &args.source, &args.forget)?;
    ensure!(
        !followed.sources.is_empty() || !args.forget.is_empty(),
        "{name} follows no file of rules; name one with --source"
    );

    let (mut plan, mut found) = (Plan::default(), Findings::default());
    followed.remove_stale(&mut plan, &places)?;
    let own = plan.policy(&before);
    found.add_sources(&followed.sources);
    found.fit(&own, args.scope, &RealDisk);
    let present: std::collections::HashSet<_> =
        own.all_rules().map(|rule| (rule.source.scope, rule.verdict, &rule.text)).collect();
    found.proposal.retain(|ours| {
        matches!(ours.origin, Origin::Source(_)) && !present.contains(&(ours.scope, ours.verdict, &ours.rule))
    });
    plan.add_rules(&places, &found.proposal)?;
    followed.record(&mut plan, &own, &found.proposal)?;

    let added: Vec<_> = found.proposal.rules().iter().map(|ours| (ours.verdict, ours.rule.clone())).collect();
    let (has_drifted, has_changes) =
        (added.len() + followed.stale.len() > 0, plan.changes().next().is_some());
    for rule in &found.left_out {
        output::warning(format_args!("left out {}: {}", rule.rule, rule.why));
    }
    if args.format == Format::Text {
        print_changes(&followed.stale, &added)?;
    }
    let may_ask = !args.check && args.format == Format::Text;
    let writes = has_changes && (args.write || (may_ask && output::confirm("Apply this?")));
    if writes {
        plan.apply()?;
    }
    if args.format == Format::Json {
        let list = |rules: &[_]| {
            Value::from_iter(
                rules.iter().map(|(list, rule): &(Verdict, String)| json!({"list": list, "rule": rule})),
            )
        };
        output::print_json(&json!({
            "added": list(&added), "removed": list(&followed.stale), "left_out": found.left_out, "written": writes,
        }))?;
    }
    output::remark(match (has_drifted, writes) {
        (_, true) => format!("Wrote {name}."),
        (true, _) => format!("{name} is behind its sources. `sayso sync --write` brings it up to date."),
        _ if has_changes && !args.check => {
            "Nothing was written. Add --write to record the sources.".to_owned()
        }
        _ => format!("{name} is up to date."),
    });
    Ok(if args.check && has_drifted { Outcome::Findings } else { Outcome::Fine })
}

fn print_changes(removed: &[(Verdict, String)], added: &[(Verdict, String)]) -> std::io::Result<()> {
    let mut out = output::stdout();
    for (sign, rules) in [('-', removed), ('+', added)] {
        for (verdict, rule) in rules {
            let style = verdict_style(*verdict);
            writeln!(out, "{style}{sign} {verdict:5}{style:#}  {}", Inert(rule))?;
        }
    }
    out.flush()
}
