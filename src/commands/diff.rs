//! `sayso diff`.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context as _, bail, ensure};
use sayso_audit::Context;
use sayso_policy::{Places, Policy, Scope, SettingsFile, normalize};

use super::Outcome;
use super::check::McpArgs;
use crate::output::{self, changes::Format};

#[derive(clap::Args)]
#[command(override_usage = "sayso diff [OPTIONS] OLD NEW\n       sayso diff [OPTIONS] --git REV [FILE]")]
pub struct Args {
    /// The old and the new settings file; with --git, the one to compare [default: .claude/settings.json]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Take the old settings from this git revision
    #[arg(long, value_name = "REV")]
    git: Option<String>,
    /// Exit with 1 if the change lets anything more through
    #[arg(long)]
    fail_on_widen: bool,
    /// The folder in which Claude Code starts [default: the current one]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    mcp: McpArgs,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let places = Places::discover(args.project.as_deref())?;
    let (old, new) = match (&args.git, &args.files[..]) {
        (None, [old, new]) => {
            let scope = scope_of(new, &places)?;
            let load = |path: &Path| {
                SettingsFile::load(scope, path).with_context(|| format!("{}: no such file", path.display()))
            };
            (vec![load(old)?], vec![load(new)?])
        }
        (Some(revision), [path]) => against_git(revision, std::slice::from_ref(path), &places)?,
        (Some(revision), []) => {
            // Local settings count once they are committed, for then they reach everyone.
            let local = Some(places.file(Scope::Local)).filter(|path| sayso_git::is_tracked(path));
            against_git(
                revision,
                &Vec::from_iter(local.into_iter().chain([places.file(Scope::Project)])),
                &places,
            )?
        }
        _ => bail!("name the old and the new file, or a revision with --git"),
    };
    if let Some(flaw) = old
        .iter()
        .filter(|_| args.git.is_none())
        .chain(&new)
        .find(|file| file.is_unreadable())
        .and_then(SettingsFile::warning)
    {
        bail!("{flaw}");
    }
    old.iter().chain(&new).filter_map(SettingsFile::warning).for_each(output::warning);
    let context = Context { with_guard: Some(false), ..args.mcp.context(&places)? };
    let changes =
        sayso_audit::diff(&Policy::from_files(&places, old), &Policy::from_files(&places, new), &context);
    output::changes::print(&changes, args.format)?;
    let fails = args.fail_on_widen && changes.iter().any(|change| change.kind.widens());
    Ok(if fails { Outcome::Findings } else { Outcome::Fine })
}

fn scope_of(path: &Path, places: &Places) -> anyhow::Result<Scope> {
    Ok(places.scope_by_name(&normalize(&std::path::absolute(path)?)).unwrap_or(Scope::Project))
}

/// The files as of `revision`, and as they are now. One that either side lacks has no rules there.
fn against_git(
    revision: &str,
    paths: &[PathBuf],
    places: &Places,
) -> anyhow::Result<(Vec<SettingsFile>, Vec<SettingsFile>)> {
    let (mut old, mut new) = (Vec::new(), Vec::new());
    for path in paths {
        let (scope, path) = (scope_of(path, places)?, std::path::absolute(path)?);
        let folder = path.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(&places.project);
        let git = |arguments: &[&str]| -> anyhow::Result<Option<String>> {
            let output =
                Command::new("git").current_dir(folder).args(arguments).output().context("can't run git")?;
            Ok(output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned()))
        };
        let tree = git(&["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{tree}}")])?;
        let tree = tree
            .with_context(|| format!("git knows no revision `{revision}` for {}", places.shorten(&path)))?;
        let name = path.strip_prefix(folder)?.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        let text = git(&["cat-file", "blob", &format!("{}:./{name}", tree.trim())])?;
        old.extend(
            text.map(|text| {
                SettingsFile::parse(scope, format!("{revision}:{}", places.shorten(&path)), text)
            }),
        );
        new.extend(SettingsFile::load(scope, &path));
    }
    ensure!(
        paths.len() > 1 || !old.is_empty() || !new.is_empty() || paths[0] == places.file(Scope::Project),
        "{}: no such file, now or in {revision}",
        paths[0].display()
    );
    Ok((old, new))
}
