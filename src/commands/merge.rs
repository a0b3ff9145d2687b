//! `sayso merge`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use sayso_builder::merge::{Merged, RuleSource, SourceError, merge};
use sayso_policy::{SETTINGS_LIMIT, Scope, SettingsFile, Verdict, defect, edit, read_exact_text};

use super::Outcome;
use crate::output::{self, Format};

#[derive(clap::Args)]
pub struct Args {
    /// A settings file, a permissions block, or lines of `deny|ask|allow RULE` (repeatable)
    #[arg(long, value_name = "FILE", required_unless_present = "current")]
    source: Vec<PathBuf>,
    /// The settings file to merge into and to compare with
    #[arg(long, value_name = "FILE")]
    current: Option<PathBuf>,
    /// Build from the sources alone, leaving out the rules of --current
    #[arg(long)]
    replace: bool,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    emit: Emit,
    /// The same as --format json
    #[arg(long)]
    json: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Write to this file instead of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Emit {
    /// The merged lists, the changes and the findings
    #[default]
    Report,
    /// The whole settings file
    Settings,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let sources =
        args.source.iter().map(|path| RuleSource::read(path)).collect::<Result<Vec<_>, SourceError>>()?;
    let mut has_findings = false;
    let mut produce = || {
        let (text, merged) = args.produce(&sources)?;
        has_findings = !merged.findings.is_empty();
        anyhow::Ok(text)
    };
    match &args.out {
        Some(out) => {
            let is_same = |input: &PathBuf| {
                out.canonicalize().is_ok_and(|out| input.canonicalize().is_ok_and(|input| input == out))
            };
            let replaces_rules = args.source.iter().any(is_same)
                || (args.emit == Emit::Report && args.current.iter().any(is_same));
            ensure!(
                !replaces_rules,
                "--out {} would overwrite an input; only --emit settings may replace --current",
                out.display()
            );
            // --current is read under the lock, in case it is the same file.
            edit::update(out, |_| produce())?;
        }
        None => output::raw_stdout().write_all(produce()?.as_bytes())?,
    }
    Ok(if has_findings { Outcome::Findings } else { Outcome::Fine })
}

impl Args {
    fn produce(&self, sources: &[RuleSource]) -> anyhow::Result<(String, Merged)> {
        let text = self.current.as_deref().map(read_current).transpose()?.unwrap_or_default();
        let current = self.current.as_deref().map(|path| RuleSource::parse(path, &text)).transpose()?;
        let merged = merge(current.as_ref(), sources, self.replace);
        for verdict in Verdict::ALL {
            for (rule, defect) in
                merged.merged.get(verdict).iter().filter_map(|rule| Some((rule, defect(rule, verdict)?)))
            {
                output::warning(format_args!("Claude Code ignores `{rule}`: {defect}"));
            }
        }
        let output = if self.emit == Emit::Settings {
            merged.findings.iter().map(output::merge::finding).for_each(output::warning);
            let path = self.current.clone().unwrap_or_default();
            let settings = merged.settings(&text).with_context(|| path.display().to_string())?;
            SettingsFile::parse(Scope::Project, path, &settings)
                .warning()
                .into_iter()
                .for_each(output::warning);
            settings
        } else if self.json || self.format == Format::Json {
            serde_json::to_string_pretty(&merged)? + "\n"
        } else {
            output::merge::report(&merged)
        };
        Ok((output, merged))
    }
}

/// A settings file that does not exist yet is an empty one.
fn read_current(path: &Path) -> anyhow::Result<String> {
    Ok(read_exact_text(path, SETTINGS_LIMIT)
        .or_else(|error| if error.is_missing() { Ok(String::new()) } else { Err(error) })?)
}
