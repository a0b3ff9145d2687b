//! `sayso check`, and its halves `lint` and `bypass`.

mod mending;
mod subject;
mod test_file;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, bail, ensure};
use rayon::prelude::*;
use sayso_audit::{CHECKS, Context, Finding, Half, Severity};
use sayso_engine::guard::load_config;
use sayso_policy::{Places, Policy, SETTINGS_LIMIT, did_you_mean, read_text, servers};

use self::subject::Subject;
use super::Outcome;
use super::sources::{GuardArgs, SourceArgs, warn_of_unread};
use crate::output::findings::{Format, Report};
use crate::output::{self, BOLD};

#[derive(clap::Args)]
pub struct Args {
    /// Settings files, each checked by itself [default: all that Claude Code reads here]
    files: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Exit with 1 on a finding of this severity or above
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    fail_on: FailOn,
    /// Show every finding in full
    #[arg(long)]
    all: bool,
    /// Mend what takes no judgement and allows nothing more, and show the diff
    #[arg(long)]
    fix: bool,
    /// With --fix, also mend dropped files and dead allow rules, which then allow more
    #[arg(long, requires = "fix")]
    widen: bool,
    /// Accept the findings with this id: they are no longer shown, and fail nothing
    #[arg(long, value_name = "ID", requires = "reason", conflicts_with = "fix")]
    accept: Option<String>,
    /// With --accept, only the finding about this rule
    #[arg(long, requires = "accept")]
    rule: Option<String>,
    /// With --accept, why the finding may stay
    #[arg(long, value_name = "TEXT", requires = "accept")]
    reason: Option<String>,
    /// Say what a finding means, and check nothing
    #[arg(long, value_name = "ID")]
    explain: Option<String>,
    #[command(flatten)]
    mcp: McpArgs,
    #[command(flatten)]
    guard: GuardArgs,
    #[command(flatten)]
    sources: SourceArgs,
}

#[derive(clap::Args)]
pub struct McpArgs {
    /// A file whose `mcpServers` are known besides the configured ones
    #[arg(long, value_name = "FILE")]
    mcp_from: Option<PathBuf>,
    /// An MCP tool known to exist, as mcp__server__tool
    #[arg(long, value_name = "NAME")]
    mcp_tool: Vec<String>,
}

impl McpArgs {
    pub fn context(&self, places: &Places) -> anyhow::Result<Context> {
        Ok(Context {
            guard: load_config(places)?,
            mcp_servers: self.mcp_from.as_deref().map(servers_in).transpose()?.unwrap_or_default(),
            mcp_tools: self.mcp_tool.clone(),
            ..Context::default()
        })
    }
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum FailOn {
    #[default]
    High,
    Medium,
    Low,
    #[value(alias = "none")]
    Never,
}

impl FailOn {
    fn is_met_by(self, finding: &Finding) -> bool {
        let least = match self {
            Self::High => Severity::High,
            Self::Medium => Severity::Medium,
            Self::Low => Severity::Low,
            Self::Never => return false,
        };
        finding.accepted.is_none() && finding.severity >= least
    }
}

pub fn run(args: Args, half: Option<Half>) -> anyhow::Result<Outcome> {
    if let Some(id) = &args.explain {
        let check = check_named(id)?;
        let mut out = output::stdout();
        writeln!(out, "{BOLD}{}{BOLD:#}: {}\n\n{}", check.id, check.title, check.explanation)?;
        out.flush()?;
        return Ok(Outcome::Fine);
    }
    let here = Policy::load(&args.sources.sources()?);
    if args.files.is_empty() {
        warn_of_unread(&here);
    }
    let places = here.places();
    let context = Context {
        with_guard: args.guard.choice(),
        guarded_elsewhere: here.is_guarded(),
        ..args.mcp.context(places)?
    };

    let named: Vec<_> =
        args.files.par_iter().map(|path| Subject::named(path, &args.sources, places)).collect();
    let mut subjects: Vec<Subject> = named
        .into_iter()
        .filter_map(|subject| subject.map_err(|error| output::error(format_args!("{error:#}"))).ok())
        .collect();
    let mut had_bad_input = subjects.len() < args.files.len();
    if args.files.is_empty() {
        subjects.push(Subject::whole(here.clone()));
    } else if subjects.is_empty() {
        return Ok(Outcome::BadInput);
    }
    if args.fix {
        for subject in &mut subjects {
            had_bad_input |= !mending::fix(subject, &args, &context, half)?;
        }
    }
    if let (Some(id), Some(reason)) = (&args.accept, &args.reason) {
        ensure!(!reason.trim().is_empty(), "give a reason that the next reader can weigh");
        mending::accept(&mut subjects, check_named(id)?.id, args.rule.as_deref(), reason, &context)?;
    }

    let progress = indicatif::ProgressBar::new(subjects.len() as u64);
    let audit = |subject: &Subject| {
        let findings = subject.findings(&context, half);
        if progress.elapsed().as_secs() > 0 {
            progress.inc(1);
        }
        findings
    };
    let mut findings: Vec<Finding> = subjects.par_iter().flat_map_iter(audit).collect();
    progress.finish_and_clear();
    if args.files.is_empty() && half.is_none() {
        findings.extend(test_file::failures(&args)?);
    }
    Finding::sort(&mut findings);
    let files_checked = subjects.iter().map(|subject| subject.files().count()).sum();
    Report { findings: &findings, places, files_checked, in_full: args.all }.print(args.format)?;
    Ok(match findings.iter().any(|finding| args.fail_on.is_met_by(finding)) {
        _ if had_bad_input => Outcome::BadInput,
        true => Outcome::Findings,
        false => Outcome::Fine,
    })
}

fn check_named(id: &str) -> anyhow::Result<&'static sayso_audit::Check> {
    if let Some(check) = CHECKS.iter().find(|check| check.id.eq_ignore_ascii_case(id.trim())) {
        return Ok(check);
    }
    let ids: Vec<&str> = CHECKS.iter().map(|check| check.id).collect();
    match did_you_mean(id, ids.iter().copied()) {
        Some(meant) => bail!("no check is named `{id}`; did you mean `{meant}`?"),
        None => bail!("no check is named `{id}`; there are {}", ids.join(", ")),
    }
}

fn servers_in(path: &Path) -> anyhow::Result<Vec<String>> {
    let name = || path.display().to_string();
    let json: serde_json::Value =
        serde_json::from_str(&read_text(path, SETTINGS_LIMIT)?).with_context(name)?;
    let servers =
        json["mcpServers"].as_object().context("it has no object `mcpServers`").with_context(name)?;
    Ok(servers.keys().map(|name| servers::spell(name)).collect())
}
