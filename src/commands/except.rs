//! `sayso except`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{anyhow, bail, ensure};
use sayso_audit::exceptions::{describe, why_idle};
use sayso_engine::guard::{self, Exception, config_edit};
use sayso_engine::{Call, RealDisk, Session, host};
use sayso_policy::{Places, Policy, Sources};
use serde_json::json;

use super::Outcome;
use super::sources::load_and_warn;
use crate::output::{self, Format};

#[derive(clap::Args)]
pub struct Args {
    /// A deny or ask rule as its file spells it, a safeguard's name, or hidden-code [default: list the exceptions]
    #[arg(requires = "command")]
    rule: Option<String>,
    /// The commands that it is not to stop, such as 'dotenv-check *'
    command: Option<String>,
    /// Make the exception in every project, and not in this one alone
    #[arg(long, requires = "rule")]
    everywhere: bool,
    /// Take the exception out again
    #[arg(long, requires = "rule", conflicts_with = "everywhere")]
    remove: bool,
    /// The folder in which Claude Code starts [default: the current one]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let places = Places::discover(args.project.as_deref())?;
    let policy = load_and_warn(&Sources::trusted(&places));
    let Some((rule, command)) = args.rule.as_deref().zip(args.command.as_deref()) else {
        return list(&policy, args.format);
    };
    let mut exception = Exception::new(rule, command).map_err(|cause| anyhow!(cause))?;
    exception.project = (!args.everywhere).then(|| places.workspace().into());
    let (changed, done) = if args.remove {
        (remove(&places, &exception)?, ["There is no such exception in", "Removed from"])
    } else {
        (add(&policy, &exception)?, ["Already in", "Added to"])
    };
    let file = guard::config_path(&places);
    let text = format!("{} {}: {}", done[usize::from(changed)], places.shorten(&file), describe(&exception));
    output::profile::outcome(
        args.format,
        &text,
        json!({"file": file.to_string_lossy(), "changed": changed}),
    )?;
    Ok(Outcome::Fine)
}

fn list(policy: &Policy, format: Format) -> anyhow::Result<Outcome> {
    let exceptions = guard::load_config(policy.places())?.exceptions;
    if format == Format::Json {
        output::print_json(&output::safeguards::exceptions_json(&exceptions, policy))?;
    } else if exceptions.is_empty() {
        output::remark("This project has no exceptions.");
    } else {
        let mut out = output::stdout();
        output::safeguards::write_exceptions(&mut out, &exceptions, policy)?;
        out.flush()?;
    }
    Ok(Outcome::Fine)
}

fn add(policy: &Policy, exception: &Exception) -> anyhow::Result<bool> {
    ensure!(
        !sayso_policy::secrets::contains(exception.command()),
        "the command holds a secret; write * in its place.\nNothing was added."
    );
    match why_idle(exception, policy) {
        Some(why) if exception.project.is_some() => bail!("{why}\nNothing was added."),
        why => why.into_iter().for_each(output::warning),
    }
    let example = Call::bash(exception.command().trim_end_matches([' ', ':', '*']));
    let session = Session::new(policy, &RealDisk);
    if host::decide(&session, &example).rule().is_some_and(|rule| rule.text == exception.rule) {
        output::warning(format_args!(
            "Claude Code itself still stops {example} by this rule; an exception lifts only the guard's stop"
        ));
    }
    guard::update_config(policy.places(), |path, text| config_edit::add_exception(path, text, exception))
}

/// Whichever of that rule and command holds here, be it this project's or every project's.
fn remove(places: &Places, named: &Exception) -> anyhow::Result<bool> {
    let here = guard::load_config(places)?.exceptions;
    let is_named =
        |old: &Exception| (&old.rule, old.command()) == (&named.rule, named.command()) && here.contains(old);
    guard::update_config(places, |path, text| config_edit::remove_exceptions(path, text, is_named))
}
