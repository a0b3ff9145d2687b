//! Self-protection: a call that could switch the guard off, or loosen the rules, asks.

use std::path::{Path, PathBuf};

use sayso_programs::{Class, Invocation, PathUse};
use sayso_rules::Access;
use sayso_shell::Shape;

use super::{Stops, paths as path_stops, tools};
use crate::search::{Analysis, Certainty, Run, Site, Target, Touch};
use crate::{Action, Cause, Context, Deed, FileKind, SettingsPaths, Stop, paths};

const REMOVING_SUBCOMMANDS: [&str; 5] = ["uninstall", "remove", "rm", "disable", "unlink"];

fn changes_file<'a>(part: String, path: &Path) -> Stop<'a> {
    Stop::ask(part, Cause::Settings).on_file(Access::Edit, path)
}

/// The agent's settings and the running program, in lower case, each also where its links lead.
struct Guarded(SettingsPaths);

impl Guarded {
    fn new(context: &Context) -> Self {
        let mut settings = context.agent.settings();
        let paths = &mut settings.paths;
        paths.extend(context.config.binary.clone());
        paths.sort();
        paths.dedup();
        // Settings are often links into a folder of dotfiles.
        let real: Vec<_> =
            paths.iter().filter_map(|path| paths::resolve(context.disk, Path::new("/"), path)).collect();
        *paths = paths.iter().chain(&real).map(|path| lowered(path)).collect();
        paths.sort();
        paths.dedup();
        Self(settings)
    }

    fn holds(&self, path: &Path) -> bool {
        let path = lowered(path);
        self.0.endings.iter().any(|ending| path.ends_with(ending))
            || self.0.paths.iter().any(|guarded| path.starts_with(guarded))
    }

    /// Whether a path that ends in this text could be a guarded file, or lie beside one.
    fn is_near(&self, text: &str) -> bool {
        self.0.endings.iter().any(|ending| match ending.rsplit_once('/') {
            Some((folder, name)) => {
                text.ends_with(name) || text.strip_suffix('/').is_some_and(|it| it.ends_with(folder))
            }
            None => text.ends_with(ending),
        })
    }

    fn is_own_folder(&self, folder: &Path) -> bool {
        let mut names = self.0.endings.iter().filter_map(|ending| Some(ending.rsplit_once('/')?.0));
        names.any(|name| folder.ends_with(name)) || self.0.folders.iter().any(|own| own == folder)
    }

    /// The guarded paths under a folder, from there.
    fn under(&self, folder: &Path) -> Vec<&Path> {
        let folder = lowered(folder);
        self.0.paths.iter().filter_map(|guarded| guarded.strip_prefix(&folder).ok()).collect()
    }

    /// Whether a tree that is copied into the folder has a file in a guarded one's place.
    fn is_copied_over(&self, context: &Context, analysis: &Analysis, folder: &Path, touch: &Touch) -> bool {
        let is_source =
            |other: &&Touch| other.run == touch.run && other.access != PathUse::Write && other.walk.is_some();
        let has_one = |source: &Touch| match &source.target {
            Target::Path { real, .. } => {
                real != folder
                    && self.under(folder).iter().any(|file| context.disk.kind(&real.join(file)).is_some())
            }
            Target::Unknown { .. } => false,
        };
        touch.access == PathUse::Write
            && touch.walk.is_some()
            && analysis.accesses.iter().filter(is_source).take(64).any(has_one)
    }

    /// Whether the folder goes, or is written as a whole, with a guarded file in it.
    fn is_lost_with(&self, context: &Context, folder: &Path, touch: &Touch) -> bool {
        let spares = |file: &Path| {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let is_included =
                |glob: &String| sayso_rules::name_matches(glob.rsplit('/').next().unwrap_or(glob), &name);
            touch.walk.as_ref().is_some_and(|walk| {
                walk.skips_hidden
                    || walk.tracked_only
                    || walk.max_depth == Some(1)
                    || !(walk.include.is_empty() || walk.include.iter().any(is_included))
            })
        };
        let is_own_folder = self.is_own_folder(folder);
        let goes = touch.access.removes() && touch.certainty != Certainty::Guessed;
        (is_own_folder && touch.walk.as_ref().is_some_and(|walk| walk.include.is_empty()))
            || (goes || is_own_folder)
                && self
                    .under(folder)
                    .iter()
                    .map(|file| folder.join(file))
                    .any(|file| !spares(&file) && context.disk.kind(&file).is_some())
    }
}

/// macOS takes names without regard to case.
fn lowered(path: &Path) -> PathBuf {
    path.as_os_str().to_ascii_lowercase().into()
}

pub fn find(stops: &mut Stops, action: &Action) {
    let written = match action.deed {
        Deed::Shell(_) | Deed::PowerShell(_) => return of_shell(stops),
        Deed::Write(path) => vec![path],
        Deed::Mcp if tools::may_change(action.tool) => {
            tools::paths_given(stops, action).into_iter().map(|(path, _)| path).collect()
        }
        _ => return,
    };
    let guarded = Guarded::new(stops.context);
    if let Some(path) =
        written.iter().flat_map(|name| stops.context.locate(name)).find(|path| guarded.holds(path))
    {
        stops.add(changes_file(action.tool.into(), &path), None);
    }
}

fn of_shell(stops: &mut Stops) {
    let (context, analysis) = (stops.context, stops.analysis);
    for run in analysis.runs.iter().filter(|run| {
        run.site != Site::Elsewhere && (loosens(context, &run.invocation) || may_answer_itself(run))
    }) {
        stops.add(Stop::ask(run.text(), Cause::Loosens), None);
    }
    for run in
        analysis.runs.iter().filter(|run| run.site == Site::Call && sweeps_ignored_files(&run.invocation))
    {
        if let Some(file) =
            context.agent.settings().ignored.iter().find(|file| context.disk.kind(file).is_some())
        {
            stops.add(changes_file(run.text(), file), None);
        }
    }
    let mut changes =
        analysis.accesses.iter().filter(|touch| path_stops::uses(analysis, touch, Access::Edit)).peekable();
    let Some(guarded) = changes.peek().map(|_| Guarded::new(context)) else { return };
    for touch in changes {
        let part = || path_stops::describe(analysis, touch);
        match &touch.target {
            Target::Path { written, real } => {
                let only_creates =
                    touch.run.is_some_and(|run| analysis.runs[run].invocation.program == "mkdir");
                let is_hit = |path: &&PathBuf| {
                    guarded.holds(path)
                        || (!only_creates && guarded.is_lost_with(context, path, touch))
                        || guarded.is_copied_over(context, analysis, path, touch)
                };
                let removes_link =
                    touch.access.removes() && context.disk.kind(written) == Some(FileKind::Link);
                if let Some(path) =
                    [written, if removes_link { written } else { real }].into_iter().find(is_hit)
                {
                    stops.add(changes_file(part(), path), None);
                }
            }
            Target::Unknown { word, .. } => {
                let known = format!("{}{}", word.prefix, word.suffix).to_lowercase();
                let is_blind = known.is_empty()
                    && word.shape == Shape::Text
                    && touch.access == PathUse::Write
                    && touch.site == Site::Call;
                if guarded.is_near(&known) || (is_blind && context.rules.iter().any(super::binds_the_shell)) {
                    stops.add(Stop::ask(part(), Cause::MaybeSettings), None);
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

/// At a terminal `sayso why` applies a choice, and a program that starts it can be that terminal.
fn may_answer_itself(run: &Run) -> bool {
    let is_why = run.invocation.program == "sayso" && run.invocation.subcommands == ["why"];
    is_why && (run.parent.is_some() || run.input_file.is_some())
}

fn loosens(context: &Context, invocation: &Invocation) -> bool {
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
        (program, _) if context.agent.programs().contains(&program) => {
            let operands = invocation.operands.iter().filter_map(sayso_shell::Arg::literal);
            let words: Vec<&str> =
                invocation.subcommands.iter().map(String::as_str).chain(operands).collect();
            let has = |names: &[&str]| words.iter().any(|word| names.contains(word));
            has(&REMOVING_SUBCOMMANDS) && (names_sayso || has(&["plugin", "plugins", "extensions", "hooks"]))
        }
        _ => removes && names_sayso && invocation.program != "git",
    }
}
