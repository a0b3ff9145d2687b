//! `sayso install` and `sayso uninstall`.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use sayso_policy::install::{self, Setup};
use sayso_policy::{Places, Policy, Scope, Sources, normalize};
use serde_json::json;

use super::Outcome;
use super::sources::load_and_warn;
use crate::output::{self, Format, Inert};

#[derive(clap::Args)]
pub struct Args {
    /// Answer nothing; only log what the guard would have answered
    #[arg(long)]
    observe: bool,
    /// Also write the guard's answers to this file, one JSON object a line
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Args)]
pub struct Target {
    /// Whose settings hold the hook
    #[arg(long, default_value = "user",
        value_parser = PossibleValuesParser::new(["user", "project", "local", "managed"]).try_map(|scope| scope.parse::<Scope>()))]
    scope: Scope,
    /// The folder in which Claude Code starts [default: the current one]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// The managed settings file, in place of the system's
    #[arg(long, value_name = "FILE")]
    managed: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn install(args: Args) -> anyhow::Result<Outcome> {
    let (places, scope) = (args.target.places()?, args.target.scope);
    let log = args.log.map(std::path::absolute).transpose()?.map(|log| normalize(&log));
    let setup = Setup { observe: args.observe, log, ..Setup::new(scope)? };
    let changed = setup.install(&places)?;
    let path = install::file(&places, scope);
    let manner = match (setup.observe, &setup.log) {
        (false, None) => String::new(),
        (false, Some(log)) => format!(", logging to {}", places.shorten(log)),
        (true, _) => ", only observing; see `sayso log`".into(),
    };
    let done = if changed { "Installed the guard in" } else { "The guard is already in" };
    args.target.report(&path, changed, &format!("{done} {}{manner}", places.shorten(&path)))?;

    let policy = load_and_warn(&Sources::trusted(&places));
    if let Some(why) = policy.hooks_disabled(scope) {
        output::warning(format_args!("Claude Code will not run it here: {why}"));
    }
    remark_on_others(&policy, &path, "also");
    Ok(Outcome::Fine)
}

pub fn uninstall(target: Target) -> anyhow::Result<Outcome> {
    let places = target.places()?;
    let path = install::file(&places, target.scope);
    let changed = install::uninstall(&path)?;
    let done = if changed { "Removed the guard from" } else { "The guard is not in" };
    target.report(&path, changed, &format!("{done} {}", places.shorten(&path)))?;
    remark_on_others(&Policy::load(&Sources::trusted(&places)), &path, "still");
    super::profile::end_if_unwatched(&places)?;
    Ok(Outcome::Fine)
}

impl Target {
    fn places(&self) -> anyhow::Result<Places> {
        let mut places = Places::discover(self.project.as_deref())?;
        if let Some(file) = &self.managed {
            places.managed_file = std::path::absolute(file)?;
        }
        Ok(places)
    }

    fn report(&self, path: &Path, changed: bool, sentence: &str) -> std::io::Result<()> {
        match self.format {
            Format::Json => output::print_json(
                &json!({ "scope": self.scope, "file": path.to_string_lossy(), "changed": changed }),
            ),
            Format::Text => writeln!(output::raw_stdout(), "{}", Inert(sentence)),
        }
    }
}

fn remark_on_others(policy: &Policy, path: &Path, adverb: &str) {
    for guard in policy
        .guard_installations()
        .iter()
        .filter(|guard| guard.hook.is_none() || guard.file.path() != Some(path))
    {
        let place = guard.file.source.locate(policy.places(), guard.hook.map_or(0, |hook| hook.line));
        let how = if guard.hook.is_some() {
            format!("--scope {}", guard.file.scope())
        } else {
            "as a plugin".to_owned()
        };
        output::remark(format_args!("It is {adverb} installed in {place} ({how})."));
    }
}
