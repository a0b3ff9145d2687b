//! `sayso doctor`.

use std::io::Write;
use std::path::PathBuf;

use sayso_audit::doctor::{Status, diagnose};
use sayso_policy::{Places, Policy, Sources};

use super::Outcome;
use crate::output::{self, BOLD, DIM, Format, GREEN, Inert, RED, YELLOW};

#[derive(clap::Args)]
pub struct Args {
    /// The folder in which Claude Code starts [default: the current one]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let policy = Policy::load(&Sources::new(&Places::discover(args.project.as_deref())?));
    let diagnosis = diagnose(&policy);
    if args.format == Format::Json {
        output::print_json(&diagnosis)?;
    } else {
        let mut out = output::stdout();
        let agents = diagnosis.agents.iter().map(|report| (report.title, &report.notes));
        let sections = [
            ("Settings files", &diagnosis.files),
            ("Guard", &diagnosis.guard),
            ("Sandbox", &diagnosis.sandbox),
            ("Claude Code", &diagnosis.host),
        ];
        for (heading, notes) in sections.into_iter().chain(agents) {
            writeln!(out, "{BOLD}{heading}{BOLD:#}")?;
            for note in notes {
                let (style, word) = match note.status {
                    Status::Ok => (GREEN, "ok"),
                    Status::Note => (DIM, "note"),
                    Status::Warning => (YELLOW, "warning"),
                    Status::Broken => (RED, "broken"),
                };
                writeln!(out, "  {style}{word:7}{style:#}  {}", Inert(&note.message))?;
            }
        }
        out.flush()?;
    }
    let is_broken = (diagnosis.guard_installed && !diagnosis.guard_in_force)
        || diagnosis.sandbox.iter().any(|note| note.status == Status::Broken)
        || diagnosis.agents.iter().any(|report| report.guard_installed && !report.guard_in_force);
    Ok(if is_broken { Outcome::Findings } else { Outcome::Fine })
}
