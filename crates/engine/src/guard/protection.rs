//! Self-protection: a call that could switch the guard off, or loosen the rules, asks.

use std::path::{Path, PathBuf};

use sayso_policy::{Access, Places, Scope, Verdict, drop_in_folder};
use sayso_programs::{Class, Invocation, PathUse};
use sayso_shell::Shape;

use super::{Analysis, Certainty, Site, Stops, Target, Touch, path_stops};
use crate::{Call, FileKind, Reason, Session, Step, paths};

const SETTINGS_NAMES: [&str; 2] = ["settings.json", "settings.local.json"];
const EDITING_TOOLS: [&str; 4] = ["Edit", "MultiEdit", "NotebookEdit", "Write"];
const REMOVING_SUBCOMMANDS: [&str; 5] = ["uninstall", "remove", "rm", "disable", "unlink"];

fn ask<'a>(part: String, why: &'static str) -> Step<'a> {
    Step::new(part, Verdict::Ask, Reason::Other(why.into()))
}

fn changes_file<'a>(part: String, path: &Path) -> Step<'a> {
    ask(part, "it holds Claude Code's settings or sayso's own").on_file(Access::Edit, path)
}

/// The files and folders that decide whether, and by which rules, the guard answers.
struct Guarded(Vec<PathBuf>);

impl Guarded {
    fn new(session: &Session) -> Self {
        let places = session.places;
        let mut paths: Vec<PathBuf> =
            session.policy.files().iter().filter_map(|file| Some(file.path()?.into())).collect();
        paths.extend(
            [Scope::User, Scope::Project, Scope::Local, Scope::Managed].map(|scope| places.file(scope)),
        );
        paths.extend(
            [&places.claude_json, &places.config_dir, &places.data_dir, &places.state_dir]
                .map(PathBuf::clone),
        );
        paths.extend([drop_in_folder(&places.managed_file), places.claude_dir.join("plugins")]);
        paths.push(places.config_dir.with_file_name("host-terminal-mcp"));
        paths.extend(session.guard.binary.clone());
        paths.sort();
        paths.dedup();
        // Settings are often links into a folder of dotfiles.
        let real: Vec<_> =
            paths.iter().filter_map(|path| paths::resolve(session.disk, Path::new("/"), path)).collect();
        paths.extend(real);
        paths.sort();
        paths.dedup();
        Self(paths.iter().map(|path| lowered(path)).collect())
    }

    fn holds(&self, path: &Path) -> bool {
        let path = lowered(path);
        let is_settings = SETTINGS_NAMES.iter().any(|name| path.ends_with(Path::new(".claude").join(name)));
        is_settings
            || path.ends_with(Places::PROFILE_TIMER)
            || self.0.iter().any(|guarded| path.starts_with(guarded))
    }

    /// The guarded paths under a folder, from there.
    fn under(&self, folder: &Path) -> Vec<&Path> {
        let folder = lowered(folder);
        self.0.iter().filter_map(|guarded| guarded.strip_prefix(&folder).ok()).collect()
    }

    /// Whether a tree that is copied into the folder has a file in a guarded one's place.
    fn is_copied_over(&self, session: &Session, analysis: &Analysis, folder: &Path, touch: &Touch) -> bool {
        let is_source =
            |other: &&Touch| other.run == touch.run && other.access != PathUse::Write && other.walk.is_some();
        let has_one = |source: &Touch| match &source.target {
            Target::Path { real, .. } => {
                real != folder
                    && self.under(folder).iter().any(|file| session.disk.kind(&real.join(file)).is_some())
            }
            Target::Unknown { .. } => false,
        };
        touch.access == PathUse::Write
            && touch.walk.is_some()
            && analysis.accesses.iter().filter(is_source).take(64).any(has_one)
    }

    /// Whether the folder goes, or is written as a whole, with a guarded file in it.
    fn is_lost_with(&self, session: &Session, folder: &Path, touch: &Touch) -> bool {
        let spares = |file: &Path| {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let is_included =
                |glob: &String| sayso_policy::name_matches(glob.rsplit('/').next().unwrap_or(glob), &name);
            touch.walk.as_ref().is_some_and(|walk| {
                walk.skips_hidden
                    || walk.tracked_only
                    || walk.max_depth == Some(1)
                    || !(walk.include.is_empty() || walk.include.iter().any(is_included))
            })
        };
        let is_own_folder = folder.ends_with(".claude") || folder == session.places.claude_dir;
        let goes = touch.access.removes() && touch.certainty != Certainty::Guessed;
        (is_own_folder && touch.walk.as_ref().is_some_and(|walk| walk.include.is_empty()))
            || (goes || is_own_folder)
                && self
                    .under(folder)
                    .iter()
                    .map(|file| folder.join(file))
                    .any(|file| !spares(&file) && session.disk.kind(&file).is_some())
    }
}

/// macOS takes names without regard to case.
fn lowered(path: &Path) -> PathBuf {
    path.as_os_str().to_ascii_lowercase().into()
}

pub fn of_file_tool<'a>(session: &Session<'a>, call: &Call) -> Option<Step<'a>> {
    let name = call.content().filter(|_| EDITING_TOOLS.contains(&call.tool.as_str()))?.trim();
    let path = sayso_policy::paths::expand(&session.places.home, &session.cwd, name);
    let guarded = Guarded::new(session);
    let written = paths::normalize(&session.cwd, &path);
    let found = [session.resolve(&path), session.resolve(&written), Some(written)]
        .into_iter()
        .flatten()
        .find(|path| guarded.holds(path))?;
    Some(changes_file(call.tool.clone(), &found))
}

pub fn of_shell(stops: &mut Stops) {
    let (session, analysis) = (stops.session, stops.analysis);
    for run in analysis.runs.iter().filter(|run| run.site != Site::Elsewhere && loosens(&run.invocation)) {
        stops.add(ask(run.text(), "it can loosen the rules or switch the guard off"), None);
    }
    let local_file = &session.places.local_file;
    for run in
        analysis.runs.iter().filter(|run| run.site == Site::Call && sweeps_ignored_files(&run.invocation))
    {
        if session.disk.kind(local_file).is_some() {
            stops.add(changes_file(run.text(), local_file), None);
        }
    }
    let mut changes =
        analysis.accesses.iter().filter(|touch| path_stops::uses(analysis, touch, Access::Edit)).peekable();
    let Some(guarded) = changes.peek().map(|_| Guarded::new(session)) else { return };
    for touch in changes {
        let part = || path_stops::describe(analysis, touch);
        match &touch.target {
            Target::Path { written, real } => {
                let only_creates =
                    touch.run.is_some_and(|run| analysis.runs[run].invocation.program == "mkdir");
                let is_hit = |path: &&PathBuf| {
                    guarded.holds(path)
                        || (!only_creates && guarded.is_lost_with(session, path, touch))
                        || guarded.is_copied_over(session, analysis, path, touch)
                };
                let removes_link =
                    touch.access.removes() && session.disk.kind(written) == Some(FileKind::Link);
                if let Some(path) =
                    [written, if removes_link { written } else { real }].into_iter().find(is_hit)
                {
                    stops.add(changes_file(part(), path), None);
                }
            }
            Target::Unknown { word, .. } => {
                let known = format!("{}{}", word.prefix, word.suffix).to_lowercase();
                let is_near = known.ends_with(".claude/")
                    || known.ends_with(".claude.json")
                    || SETTINGS_NAMES.iter().any(|name| known.ends_with(name));
                let is_blind = known.is_empty()
                    && word.shape == Shape::Text
                    && touch.access == PathUse::Write
                    && touch.site == Site::Call;
                if is_near || (is_blind && session.policy.as_meant().iter().any(super::binds_the_shell)) {
                    stops.add(ask(part(), "it changes a file that could be Claude Code's settings"), None);
                }
            }
        }
    }
}

/// The local settings are among the files that git ignores.
fn sweeps_ignored_files(invocation: &Invocation) -> bool {
    let sweeps = match invocation.subcommands.first().map(String::as_str) {
        Some("clean") => invocation.has("-x") || invocation.has("-X"),
        Some("stash") => invocation.has("--all"),
        _ => false,
    };
    let is_everywhere = invocation.operands.iter().all(|path| path.prefix() == ".");
    invocation.program == "git" && invocation.class > Class::Reads && sweeps && is_everywhere
}

fn loosens(invocation: &Invocation) -> bool {
    let removes = invocation.subcommands.iter().any(|name| REMOVING_SUBCOMMANDS.contains(&name.as_str()));
    let names_sayso =
        invocation.operands.iter().any(|operand| operand.prefix().split('@').next() == Some("sayso"));
    match (invocation.program.as_str(), invocation.subcommands.first().map(String::as_str)) {
        ("sayso", Some("add")) => {
            // A `!` in a deny list takes earlier rules back.
            let tightens = |operand: &sayso_shell::Arg| {
                operand.literal().is_some_and(|text| text != "allow" && !text.contains("(!"))
            };
            !invocation.operands.iter().all(tightens)
        }
        ("sayso", _) => invocation.class > Class::Changes || !invocation.understood,
        ("claude", Some("plugin" | "plugins")) => removes,
        _ => removes && names_sayso && invocation.program != "git",
    }
}
