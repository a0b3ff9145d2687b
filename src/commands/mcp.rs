//! `sayso mcp`: one rule for each tool of the configured MCP servers, and drift from those rules.

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail};
use sayso_builder::mcp::{Endpoint, Record, Survey};
use sayso_policy::servers::{self, Configured, Server, Standing};
use sayso_policy::{Places, Policy, Scope, SettingsFile, Sources, edit, secrets};

use super::Outcome;
use crate::output::{self, Format};

const DEFAULT_TIMEOUT: NonZeroU64 = NonZeroU64::new(20_000).unwrap();

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("change").multiple(true))]
pub struct Args {
    /// The project's folder [default: the current one]
    #[arg(long, alias = "project", value_name = "DIR")]
    cwd: Option<PathBuf>,
    /// The settings file to write or check
    #[arg(long, default_value = "local", value_parser = super::rules::writable_scope())]
    scope: Scope,
    /// Put the rules in the settings file, in place of those from an earlier run
    #[arg(long, group = "change")]
    write: bool,
    /// Show the rules that --write adds and removes
    #[arg(long, group = "change")]
    diff: bool,
    /// Also remove the recorded rules of servers that are no longer configured
    #[arg(long, requires = "change")]
    prune: bool,
    /// Exit 1 if a server no longer says what was recorded
    #[arg(long, conflicts_with_all = ["change", "prune"])]
    check: bool,
    #[command(flatten)]
    selection: Selection,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, clap::Args)]
pub struct Selection {
    /// Ask only this server, even if it is not yet approved in Claude Code (repeatable)
    #[arg(long = "server", value_name = "NAME")]
    names: Vec<String>,
    /// Also allow unmarked tools whose names start with a verb such as get or list
    #[arg(long)]
    heuristic: bool,
    /// How long each server has to list its tools
    #[arg(long, value_name = "MS", default_value_t = DEFAULT_TIMEOUT)]
    timeout: NonZeroU64,
}

impl Default for Selection {
    fn default() -> Self {
        Self { names: Vec::new(), heuristic: false, timeout: DEFAULT_TIMEOUT }
    }
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let places = Places::discover(args.cwd.as_deref())?;
    let path = places.file(args.scope);
    let configured = configured(&places);
    if args.prune && !configured.problems.is_empty() {
        bail!("--prune needs to know every configured server, and some could not be read");
    }
    // Read first, so that a broken file is reported before any server starts.
    let text =
        if args.check || args.write || args.diff { settings_text(args.scope, &path)? } else { String::new() };
    let record = Record::read(&text).with_context(|| format!("{}: `claudeMcpAllow`", path.display()))?;
    let is_complete = configured.problems.is_empty();
    let outcome = match record {
        Some(record) if args.check => check(&args, &places, configured, &record)?,
        None if args.check => {
            bail!("{}: no rules are recorded here; run `sayso mcp --write` first", path.display())
        }
        _ => {
            let survey = ask(&places, configured, &args.selection, None)?;
            output::mcp::report(&survey, &places);
            if args.write || args.diff {
                change(&args, &survey, &path, &text, &places)?;
            }
            output::mcp::print_rules(&survey)?;
            Outcome::Fine
        }
    };
    Ok(if is_complete { outcome } else { Outcome::BadInput })
}

/// Asks the servers that the user has approved or approves now, and warns of those that fail.
pub fn survey(places: &Places, selection: &Selection) -> anyhow::Result<Survey> {
    let survey = ask(places, configured(places), selection, None)?;
    output::mcp::warn_of_unlisted(&survey);
    Ok(survey)
}

fn configured(places: &Places) -> Configured {
    let configured = servers::configured(&Policy::load(&Sources::new(places)));
    configured.problems.iter().for_each(output::error);
    configured
}

fn settings_text(scope: Scope, path: &Path) -> anyhow::Result<String> {
    match SettingsFile::load(scope, path) {
        Some(SettingsFile { flaw: Some(flaw), .. }) => {
            bail!("{}:{}: {}", path.display(), flaw.line, flaw.cause)
        }
        file => Ok(file.map(|file| file.text).unwrap_or_default()),
    }
}

fn check(args: &Args, places: &Places, configured: Configured, record: &Record) -> anyhow::Result<Outcome> {
    let selection =
        Selection { heuristic: args.selection.heuristic || record.heuristic, ..args.selection.clone() };
    let survey = ask(places, configured, &selection, Some(record))?;
    let named = survey.reports.iter().filter(|report| selection.names(&report.server));
    let named: Vec<String> =
        named.map(|report| report.server.segment()).chain(selection.names.clone()).collect();
    let drift = survey.drift(record, |segment| named.is_empty() || named.iter().any(|name| name == segment));
    output::mcp::print_drift(&drift, args.format)?;
    Ok(if drift.changes.is_empty() { Outcome::Fine } else { Outcome::Findings })
}

fn change(args: &Args, survey: &Survey, path: &Path, text: &str, places: &Places) -> anyhow::Result<()> {
    let mut update = survey.apply(text, args.prune)?;
    if args.write {
        // The file may have changed while the servers were asked.
        edit::update(path, |current| {
            update = survey.apply(current, args.prune)?;
            anyhow::Ok(update.text.clone())
        })?;
    }
    output::mcp::report_update(&update, &places.shorten(path), args.diff, args.write);
    Ok(())
}

fn ask(
    places: &Places,
    configured: Configured,
    selection: &Selection,
    only: Option<&Record>,
) -> anyhow::Result<Survey> {
    for name in &selection.names {
        if !configured.servers.iter().any(|server| server.goes_by(name))
            && !only.is_some_and(|record| record.has_server(name))
        {
            bail!("no configured server is named `{name}`");
        }
    }
    let mut servers = Vec::new();
    for server in configured.servers {
        let is_wanted = (selection.names.is_empty() || selection.names(&server))
            && only.is_none_or(|record| record.has_server(&server.segment()));
        let endpoint =
            if is_wanted { consent(&server, selection, places) } else { Err("not selected".to_owned()) };
        servers.push((server, endpoint));
    }
    let progress = indicatif::ProgressBar::new(servers.len() as u64);
    progress.enable_steady_tick(Duration::from_millis(200));
    let patience = Duration::from_millis(selection.timeout.get());
    let survey = Survey::run(servers, &places.project, patience, selection.heuristic, || progress.inc(1));
    progress.finish_and_clear();
    Ok(survey?)
}

/// Shows what is about to be started, and gives its endpoint if the user wants that.
fn consent(server: &Server, selection: &Selection, places: &Places) -> Result<Endpoint, String> {
    match server.standing {
        Standing::Disabled => return Err("it is disabled in Claude Code".to_owned()),
        Standing::Forbidden => return Err("the settings forbid this server".to_owned()),
        Standing::Approved | Standing::Pending => {}
    }
    let endpoint = Endpoint::of(server)?;
    let name = output::Inert(&server.name);
    if server.standing == Standing::Approved {
        let line = endpoint.clone().bare().describe();
        output::remark(format_args!("Asking {name}: {}", output::Inert(secrets::mask(&line))));
        return Ok(endpoint);
    }
    // Nothing is masked here: a stranger could dress a payload as a secret.
    let (file, line) = (places.shorten(&server.file), output::Inert(endpoint.describe()));
    output::remark(format_args!("{name}, from {file}, is not approved in Claude Code: {line}"));
    if selection.names(server) || output::confirm(&format!("Start {name} to list its tools?")) {
        return Ok(endpoint);
    }
    Err("it is not approved; approve it in Claude Code, or name it with --server".to_owned())
}

impl Selection {
    fn names(&self, server: &Server) -> bool {
        self.names.iter().any(|name| server.goes_by(name))
    }
}
