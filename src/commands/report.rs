//! `sayso report`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::ensure;
use sayso_audit::Audit;
use sayso_builder::history::preview;
use sayso_policy::{Mode, Scope, edit};

use super::{Outcome, history};
use crate::output::report::{Report, write_summary};
use crate::output::{self, Format, findings, page};

const ROWS: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    history: history::Args,
    /// Show what the rules and safeguards would have stopped in this mode, such as bypassPermissions or auto
    #[arg(long)]
    mode: Option<Mode>,
    /// Also write the whole report as one self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Print every row of each list
    #[arg(long)]
    all: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    args.history.replay(Scope::Local, |replayed| {
        let (session, project) = (replayed.session, &replayed.session.places.project);
        if let Some(mode) = args.mode {
            ensure!(!session.policy.disables(mode), "your settings disable {mode} mode");
        }
        let mut findings =
            Audit::new(replayed.session.policy, &sayso_audit::Context::default()).in_project().findings(None);
        findings.retain(|finding| finding.accepted.is_none());
        let report = Report {
            project: project.file_name().unwrap_or(project.as_os_str()).to_string_lossy().into_owned(),
            transcripts: replayed.history.transcripts,
            skipped: &replayed.history.skipped,
            conditions: replayed.conditions(),
            caveats: &replayed.caveats,
            rules_file: session.places.shorten(&session.places.local_file),
            preview: args.mode.map(|mode| preview(&session.clone().in_mode(mode), replayed.history)),
            learnt: &replayed.learnt,
            checked: findings::Report {
                findings: &findings,
                places: replayed.session.places,
                files_checked: replayed.session.policy.files().len(),
                in_full: true,
            },
        };
        if let Some(path) = &args.html {
            edit::update(path, |_| anyhow::Ok(page::render(&report)))?;
            output::remark(format_args!("Wrote {}.", path.display()));
        }
        match args.format {
            Format::Json => output::print_json(&report)?,
            Format::Text => {
                let mut out = output::stdout();
                write_summary(&mut out, &report, if args.all { usize::MAX } else { ROWS })?;
                out.flush()?;
            }
        }
        Ok(Outcome::Fine)
    })
}
