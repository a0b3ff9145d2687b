//! Files that a program deletes or overwrites.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use sayso_programs::{ActKind, PathUse, Walk};
use sayso_rules::Access;
use sayso_shell::{Arg, Unknown};

use super::unsaved::{Unsaved, is_disposable};
use super::worth::{is_disposable_file, is_disposable_folder};
use super::{danger, git};
use crate::safeguards::Danger;
use crate::safeguards::scene::{Finding, Scene, file_name, git_subcommand};
use crate::search::{Certainty, Run, Target, Touch};
use crate::walk::{self, Next};
use crate::{FileKind, paths};

const DELETES: &str = "deletes";
const OVERWRITES: &str = "overwrites";

pub fn find(scene: &Scene) -> Vec<Finding> {
    let mut findings = Vec::new();
    let touches: Vec<&Touch> = scene.touches().filter(|touch| touch.access.changes()).collect();
    let moves: Vec<&Touch> = touches.iter().copied().filter(|touch| touch.access == PathUse::Move).collect();
    // One command's paths make one message.
    for group in touches.chunk_by(|a, b| a.run.is_some() && a.run == b.run) {
        for verb in [DELETES, OVERWRITES] {
            let mut lost = Unsaved::default();
            let mut file = None;
            for touch in group.iter().filter(|touch| verb_of(scene, touch) == Some(verb)) {
                let Some(unsaved) = of_touch(scene, touch, verb, &moves) else {
                    findings.push(scene.at_touch(touch, unknown_path()));
                    break;
                };
                if let (Target::Path { written, .. }, false) = (&touch.target, unsaved.files.is_empty()) {
                    file = Some(if lost.files.is_empty() { written.as_path() } else { Path::new("") });
                }
                lost.is_incomplete |= unsaved.is_incomplete;
                lost.files.extend(unsaved.files);
                if lost.is_full() {
                    break;
                }
            }
            let finding = lost.danger(scene.shared, verb).map(|danger| scene.at_touch(group[0], danger));
            findings
                .extend(finding.map(|finding| finding.on_file(Access::Edit, file.unwrap_or(Path::new("")))));
        }
    }
    findings.extend(on_other_machines(scene));
    findings
}

fn unknown_path() -> Danger {
    danger("deletes a path that sayso can't tell").instead("Write the path out").unsaid()
}

fn verb_of(scene: &Scene, touch: &Touch) -> Option<&'static str> {
    let is_typed = scene.is_touch_typed(touch);
    let Some(index) = touch.run else { return (touch.replaces && is_typed).then_some(OVERWRITES) };
    let run = scene.run(index);
    if scene.does(index, ActKind::Harmless) || git_subcommand(run).is_some_and(|name| name != "mv") {
        return None;
    }
    let mirrors = run.invocation.program == "rsync" && run.invocation.has("--delete") && touch.walk.is_some();
    // The project's own scripts write their output again and again, and know what they clean up.
    match touch.access {
        _ if !is_typed
            && (touch.certainty != Certainty::Sure || matches!(touch.target, Target::Unknown { .. })) =>
        {
            None
        }
        PathUse::Delete => Some(DELETES),
        PathUse::Write if mirrors => Some(DELETES),
        PathUse::Write if is_typed && (touch.replaces || scene.does(index, ActKind::Overwrites)) => {
            Some(OVERWRITES)
        }
        _ => None,
    }
}

/// `None` if the path can't be told.
fn of_touch(scene: &Scene, touch: &Touch, verb: &str, moves: &[&Touch]) -> Option<Unsaved> {
    let (shared, disk) = (scene.shared, scene.context.disk);
    let (written, real) = match &touch.target {
        Target::Path { written, real } => (written, real),
        Target::Unknown { word, folder } if verb == DELETES => {
            return of_unknown(scene, word, folder.as_deref());
        }
        Target::Unknown { .. } => return Some(Unsaved::default()),
    };
    let is_only_a_link = verb == DELETES
        && disk.kind(written) == Some(FileKind::Link)
        && !names_its_content(scene, touch, written);
    if is_only_a_link
        || shared.is_folder(real) && touch.walk.is_none()
        || scene.context.agent.opens(Access::Edit, real)
    {
        return Some(Unsaved::default());
    }
    let mut unsaved = Unsaved::at(shared, real);
    if verb == OVERWRITES && !unsaved.files.is_empty() && is_tested_first(scene, real) {
        return Some(Unsaved::default());
    }
    if let Some(walk) =
        touch.walk.as_deref().filter(|walk| **walk != Walk::default() && shared.is_folder(real))
    {
        keep_reached(scene, &mut unsaved, real, walk);
    }
    if verb == OVERWRITES && !unsaved.files.is_empty() && shared.is_folder(real) {
        let sources: Vec<&Path> =
            paths_of(scene, touch.run, |access| access == PathUse::Read || access == PathUse::Move).collect();
        let is_replaced =
            |inside: &Path| sources.iter().any(|source| disk.kind(&source.join(inside)).is_some());
        unsaved.files.retain(|(_, path)| path.strip_prefix(real).is_ok_and(is_replaced));
    }
    unsaved.files.retain(|(_, path)| !is_kept_earlier(scene, touch, path, verb));
    git::forget_what_is_saved(scene, touch.runs_before, &mut unsaved);
    if verb == DELETES {
        for source in moved_into(scene, moves, touch, real) {
            unsaved.files.extend(Unsaved::at(shared, source).files);
        }
    }
    Some(unsaved)
}

/// `[ -f .env ] || cp .env.example .env` writes only what is missing.
fn is_tested_first(scene: &Scene, path: &Path) -> bool {
    paths_of(scene, None, |access| access == PathUse::Names).any(|tested| tested == path)
}

/// `rm -r link/` empties the folder that the link leads to.
fn names_its_content(scene: &Scene, touch: &Touch, link: &Path) -> bool {
    let ending = format!("{}/", file_name(link));
    touch.run.is_some_and(|run| scene.run(run).argv.iter().any(|word| word.prefix().ends_with(&ending)))
}

fn paths_of<'s>(
    scene: &Scene<'s>,
    run: Option<usize>,
    is_wanted: impl Fn(PathUse) -> bool,
) -> impl Iterator<Item = &'s Path> {
    scene.touches().filter(move |touch| touch.run == run && is_wanted(touch.access)).filter_map(real_path)
}

fn real_path(touch: &Touch) -> Option<&Path> {
    match &touch.target {
        Target::Path { real, .. } => Some(real),
        Target::Unknown { .. } => None,
    }
}

/// Narrows the files to those that a filtered walk, such as `find -name`'s, reaches.
fn keep_reached(scene: &Scene, unsaved: &mut Unsaved, root: &Path, how: &Walk) {
    let mut reached: Vec<PathBuf> = Vec::new();
    let walked = walk::visit(scene.context.disk, &scene.shared.budget, root, how, &mut |entry| {
        let is_unsaved =
            |(_, path): &(_, PathBuf)| path.starts_with(entry.real) || entry.real.starts_with(path);
        if !unsaved.files.iter().any(is_unsaved) {
            return ControlFlow::<(), _>::Continue(Next::Skip);
        }
        reached.extend((entry.is_selected && entry.kind == FileKind::File).then(|| entry.real.into()));
        ControlFlow::Continue(Next::Enter)
    });
    if walked.is_ok() {
        unsaved.files.retain(|(_, path)| reached.iter().any(|file| file.starts_with(path)));
    }
}

/// Whether an earlier command has copied or moved the file, or has read it to make its new content.
fn is_kept_earlier(scene: &Scene, touch: &Touch, path: &Path, verb: &str) -> bool {
    let feeds_the_writer = |reader: usize| {
        let writer = touch.run.unwrap_or(touch.runs_before);
        // As in `sort a > b && mv b a`.
        let goes_through_file = |run: &Run| {
            ["mv", "cp"].contains(&run.invocation.program.as_str()) && !scene.run(reader).is_shown
        };
        writer == reader
            || scene
                .analysis
                .runs
                .get(writer)
                .is_some_and(|run| run.fed_by.contains(&reader) || goes_through_file(run))
    };
    let keeps = |earlier: &&Touch| {
        let Some(index) =
            earlier.run.filter(|_| real_path(earlier).is_some_and(|source| path.starts_with(source)))
        else {
            return false;
        };
        let is_whole = earlier.walk.is_some() || real_path(earlier) == Some(path);
        // In `sort a > a` the file is emptied first, so only a run before that of the redirect counts.
        let is_before = index < touch.runs_before && (touch.run != Some(index) || touch.replaces);
        let is_edit = verb == OVERWRITES
            && real_path(earlier) == Some(path)
            && feeds_the_writer(index)
            && git_subcommand(scene.run(index)).is_none();
        is_before
            && is_whole
            && match earlier.access {
                PathUse::Move => true,
                PathUse::Read => is_edit || scene.does(index, ActKind::Copies),
                _ => false,
            }
    };
    scene.touches().any(|earlier| keeps(&earlier))
}

/// What earlier commands of the call have moved to the path or into it.
fn moved_into<'s>(scene: &Scene, moves: &[&'s Touch], touch: &Touch, path: &Path) -> Vec<&'s Path> {
    if moves.iter().filter_map(|other| real_path(other)).any(|from| from.starts_with(path)) {
        // It has moved on from there.
        return Vec::new();
    }
    let ends_there =
        |run| paths_of(scene, run, |access| access == PathUse::Write).any(|target| target.starts_with(path));
    let by_run = moves.chunk_by(|a, b| a.run == b.run);
    let earlier = by_run.filter(|group| group[0].runs_before < touch.runs_before && ends_there(group[0].run));
    earlier.flatten().filter_map(|source| real_path(source)).collect()
}

fn of_unknown(scene: &Scene, word: &Unknown, folder: Option<&Path>) -> Option<Unsaved> {
    let (shared, mut unsaved) = (scene.shared, Unsaved::default());
    if ends_disposably(&word.suffix) {
        return Some(unsaved);
    }
    let (start, name) = word.prefix.split_at(word.prefix.rfind('/').map_or(0, |slash| slash + 1));
    let base = if start.starts_with('/') { Path::new("/") } else { folder? };
    let parent = paths::resolve(scene.context.disk, base, Path::new(start))?;
    let sample = parent.join(format!("{name}\u{1}"));
    if word.suffix.contains("..") || word.prefix.trim_start_matches(['.', '/']).is_empty() {
        return None;
    }
    if shared.is_scratch(&sample) || is_disposable(shared, &sample) {
        return Some(unsaved);
    }
    let entries = shared.budget.read_dir(scene.context.disk, &parent)?;
    let end = if word.suffix.contains('/') { "" } else { word.suffix.as_str() };
    for (entry, _) in entries {
        if entry.to_str().is_some_and(|entry| entry.starts_with(name) && entry.ends_with(end)) {
            unsaved.files.extend(Unsaved::at(shared, &parent.join(entry)).files);
        }
    }
    // An unknown word may as well be a file that is saved, so no rule spells this out.
    unsaved.files.is_empty().then_some(unsaved)
}

/// By the known end of a path, such as `/node_modules` or `.log`.
fn ends_disposably(end: &str) -> bool {
    !end.contains("..")
        && (end.split('/').skip(1).any(is_disposable_folder)
            || is_disposable_file(Path::new(&format!("x{end}"))))
}

/// Nothing is known of the files there, so only whole folders count.
fn on_other_machines(scene: &Scene) -> impl Iterator<Item = Finding> {
    let is_scratch = |path: &Arg| {
        scene.shared.is_scratch(Path::new(path.prefix()))
            || ends_disposably(&format!("/{path}"))
            || path.prefix().starts_with("/var/lib/apt/lists")
    };
    scene.uses_elsewhere().filter_map(move |(index, path, access, walk)| {
        let danger = danger("deletes a folder on another machine or in a container:").to(path.to_string());
        (access == PathUse::Delete && walk?.include.is_empty() && !is_scratch(path))
            .then(|| scene.at(index, danger))
    })
}
