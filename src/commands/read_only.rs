//! `sayso read-only`: deny all of a program but its reads.
//!
//! Claude Code would enforce a rule of its own on the reads too. So the deny is a regex rule, which only the
//! guard sees, and an exception takes the reads out of it.

use std::path::PathBuf;

use anyhow::{anyhow, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use sayso_engine::guard::{self, Exception, config_edit};
use sayso_policy::edit::{self, EditError};
use sayso_policy::install::Cover;
use sayso_policy::{Places, Policy, Scope, SettingsFile, Sources, Verdict, regex};
use serde_json::{Value, json};

use super::Outcome;
use super::sources::load_and_warn;
use crate::output::{self, Format};

#[derive(clap::Args)]
pub struct Args {
    /// A program that sayso's catalog knows, such as aws, kubectl or gh
    program: String,
    /// Let the program do everything again
    #[arg(long)]
    remove: bool,
    /// For every project (user), or for this one (local)
    #[arg(long, default_value = "user",
        value_parser = PossibleValuesParser::new(["user", "local"]).try_map(|scope| scope.parse::<Scope>()))]
    scope: Scope,
    /// The folder in which Claude Code starts [default: the current one]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let (places, program) = (Places::discover(args.project.as_deref())?, args.program.as_str());
    let is_name = program.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    let is_known = is_name && guard::load_config(&places)?.catalog.describe(&[program.into()]).known;
    ensure!(
        is_known || args.remove,
        "sayso's catalog does not know `{program}`, so it can't tell which of its commands only read"
    );

    let rule = format!("Bash(^{}( |$))", program.replace('.', r"\."));
    let mut exception = Exception::new(&rule, &format!("{program} *")).map_err(|cause| anyhow!(cause))?;
    exception.only_reads = true;
    exception.project = (args.scope == Scope::Local).then(|| places.workspace().into());
    let files = [places.file(args.scope), guard::config_path(&places)];
    let changed = edit::update_all(&[&files[0], &files[1]], |at, text| -> anyhow::Result<String> {
        let path = &files[at];
        Ok(match at {
            0 => (SettingsFile::parse(args.scope, path, text).ensure_sound())
                .and_then(|()| args.change_rule(text, &rule))
                .map_err(|error| anyhow!("{}:{}: {}", path.display(), error.line, error.cause))?,
            _ if args.remove => config_edit::remove_exceptions(path, text, |old| *old == exception)?,
            _ => config_edit::add_exception(path, text, &exception)?,
        })
    })?;

    let reach = if args.scope == Scope::User { "in every project" } else { "in this project" };
    let names = files.each_ref().map(|file| places.shorten(file)).join(" and ");
    let text = match (args.remove, changed) {
        (false, true) => {
            format!("The guard now denies all of `{program}` but its reads, {reach}. Wrote {names}.")
        }
        (false, false) => format!("`{program}` is already read-only {reach}."),
        (true, true) => format!("`{program}` is no longer read-only {reach}. Wrote {names}."),
        (true, false) => format!("`{program}` is not read-only {reach}."),
    };
    output::profile::outcome(
        args.format,
        &text,
        json!({"program": program, "rule": rule, "changed": changed}),
    )?;
    if !args.remove {
        warn_of_obstacles(&load_and_warn(&Sources::trusted(&places)), program, args.scope);
    }
    Ok(Outcome::Fine)
}

impl Args {
    fn change_rule(&self, text: &str, rule: &str) -> Result<String, EditError> {
        let (list, is_ours) = ([regex::KEY, "deny"], |entry: &Value| entry["rule"] == rule);
        let reason = format!("`{}` may only run commands that sayso knows to be reads", self.program);
        match (self.remove, edit::entries(text, &list)?.iter().any(is_ours)) {
            (true, true) => edit::remove_entries(text, &list, is_ours),
            (false, false) => edit::append(text, &list, &[json!({"rule": rule, "reason": reason})]),
            _ => Ok(text.into()),
        }
    }
}

fn warn_of_obstacles(policy: &Policy, program: &str, scope: Scope) {
    if policy.guard_cover() != Cover::All {
        output::warning("only the guard enforces this, and it is not in force here; see `sayso install`");
    } else if policy.shuts_out(scope) {
        output::warning("the managed settings allow only their own rules, so this may have no effect");
    }
    let any_command = format!("{program} \u{1}");
    for rule in [Verdict::Deny, Verdict::Ask]
        .into_iter()
        .flat_map(|list| policy.in_force().command(list, &any_command))
    {
        let place = rule.source.locate(policy.places(), rule.line);
        output::warning(format_args!(
            "the {} rule {} ({place}) still stops the reads; take it out with `sayso remove`",
            rule.verdict, rule.text
        ));
    }
}
