//! git's refspecs, revisions and pathspecs.

use sayso_shell::{Arg, Shape};

use super::git_settings;
use crate::reading::Reading;
use crate::schema::{Count, Kind, Modifier, Prints, Slot};
use crate::{Class, PathUse, words};

const MAX_PATHS: usize = 16;
const WILDCARDS: [char; 4] = ['*', '?', '[', '\\'];

/// These add commits to those that the operands name.
const COMMIT_OPTIONS: [&str; 9] = [
    "--all",
    "--branches",
    "--tags",
    "--remotes",
    "--glob",
    "--reflog",
    "--walk-reflogs",
    "--bisect",
    "--merge",
];

/// These choose commits, and add nothing to what is printed for each.
const SELECTING_OPTIONS: &str =
    "-C --no-pager --format --pretty --max-count --skip --reverse --merges --no-merges
    --first-parent --max-parents --grep --author --since --until --all --tags --branches --abbrev-commit";

pub fn read(reading: &mut Reading) {
    git_settings::read(reading);
    if reading.out.subcommands == ["push"] {
        read_refspecs(reading);
    }
    // What follows `--` is put back as it was, which a rule may name as `git checkout -- *`.
    let out = &reading.out;
    let names_files = reading.scan.dashes.is_some() || out.operands.len() > 1 || out.operands == [".".into()];
    if out.subcommands == ["checkout"] && names_files && reading.pattern.starts_with("write") {
        reading.imply("--", None);
    }
    for range in
        reading.out.values("-L").filter(|_| reading.out.subcommands != ["blame"]).cloned().collect::<Vec<_>>()
    {
        let path = words::suffix(&range).rsplit_once(':').map_or(range.clone(), |(_, path)| path.into());
        reading.touch(path, PathUse::Read, false);
    }
    if matches!(reading.prints, Prints::Name | Prints::Root) && may_print_more(reading) {
        reading.prints = Prints::Text;
    }
    let last = reading.pattern.split_ascii_whitespace().last().and_then(Slot::parse);
    match last.filter(|slot| slot.role.has(Modifier::Rev) && slot.count == Count::Many) {
        Some(slot) => read_pathspecs(reading, slot),
        None => reading.assign_operands(),
    }
}

fn may_print_more(reading: &Reading) -> bool {
    let out = &reading.out;
    match out.subcommands.first().map(String::as_str) {
        // It prints back any word that is no revision.
        Some("rev-parse") if reading.prints == Prints::Root => {
            !out.operands.is_empty()
                || out.options.iter().any(|own| !["--show-toplevel", "-C"].contains(&&*own.name))
        }
        Some("rev-parse") => {
            let is_plain = |arg: &Arg| {
                let has_odd_character =
                    |text: &str| text.contains(|c: char| !c.is_alphanumeric() && !"_/~^@{}".contains(c));
                is_revision(arg) && !has_odd_character(arg.prefix()) && !has_odd_character(words::suffix(arg))
            };
            reading.scan.dashes.is_some() || !out.has("--verify") && !out.operands.iter().all(is_plain)
        }
        Some("log" | "rev-list" | "reflog" | "whatchanged") => out.options.iter().any(|own| {
            let is_default_format = matches!(&*own.name, "--pretty" | "--format") && own.value.is_none();
            is_default_format || !SELECTING_OPTIONS.split_ascii_whitespace().any(|name| name == own.name)
        }),
        _ => false,
    }
}

/// `+main` forces and `:main` deletes. What stays as the operand is the branch that changes.
fn read_refspecs(reading: &mut Reading) {
    let mut operands = std::mem::take(&mut reading.out.operands);
    for refspec in operands.iter_mut().skip(1) {
        if let Some(rest) = words::strip_prefix(refspec, "+") {
            reading.imply("--force", None);
            *refspec = rest;
        }
        if let Some((source, target)) = words::split_once(refspec, ':') {
            if source.is_empty() && target.literal() != Some("") {
                reading.imply("--delete", None);
            }
            *refspec = target;
        }
        if let Some(branch) = words::strip_prefix(refspec, "refs/heads/") {
            *refspec = branch;
        }
    }
    reading.out.operands = operands;
}

fn read_pathspecs(reading: &mut Reading, slot: Slot) {
    let access = match slot.role.kind {
        Kind::Read => PathUse::Read,
        Kind::Write => PathUse::Write,
        Kind::Delete => PathUse::Delete,
        _ => PathUse::Names,
    };
    let operands = reading.out.operands.clone();
    let skipped = usize::from(reading.pattern.starts_with("text "));
    if operands.iter().take(skipped).any(words::splits) {
        reading.doubt();
    }
    let no_index = reading.out.has("--no-index");
    operands.iter().skip(skipped).for_each(|arg| exclude(reading, arg));
    let (mut has_path, mut only_blobs) = (false, operands.len() > skipped);
    let (mut selections, mut paths_or_revisions) = (Vec::new(), Vec::new());
    for (place, arg) in operands.iter().enumerate().skip(skipped) {
        let after_dashes = reading.scan.dashes.is_some_and(|count| place >= count);
        let is_path = no_index && reading.out.subcommands != ["grep"]
            || reading.out.subcommands == ["ls-files"]
            || after_dashes;
        if !is_path && let Some(path) = blob_path(arg) {
            if !path.prefix().starts_with("./") && !path.prefix().starts_with("../") {
                reading.out.repository_files.push(path.clone());
            }
            // Whatever else is asked for, a blob is printed whole. Only `show` just lists a folder.
            let walks = reading.walking && access == PathUse::Read && reading.out.subcommands != ["show"];
            reading.touch(path, access.max(PathUse::Read).min(PathUse::Write), walks);
            continue;
        }
        only_blobs = false;
        let selection = (is_path || !is_revision(arg)).then(|| read_pathspec(reading, arg, access)).flatten();
        let Some(selection) = selection else { continue };
        // No branch has such a name.
        let is_no_revision = |text: &str| {
            !text.contains(['{', ':'])
                && (text.starts_with(['.', '/']) || text.ends_with('/') || text.contains(WILDCARDS))
        };
        has_path |= is_path && !words::splits(arg) || arg.literal().is_some_and(is_no_revision);
        paths_or_revisions.extend(arg.literal().filter(|_| reading.scan.dashes.is_none()).map(str::to_owned));
        selections.extend(is_path.then_some(selection));
    }
    let shows_all = ignores_pathspecs(reading);
    only_blobs &=
        reading.out.subcommands != ["log"] && !COMMIT_OPTIONS.iter().any(|name| reading.out.has(name));
    if let Some(default) = slot.default.filter(|_| shows_all || !has_path && !only_blobs) {
        let whole_walk = reading.walk.clone();
        paths_or_revisions.truncate(if shows_all { 0 } else { MAX_PATHS });
        reading.walk.unless_exists = paths_or_revisions;
        read_pathspec(reading, &default.into(), access);
        reading.walk = whole_walk;
    }
    if reading.prints == Prints::Paths {
        list(reading, selections);
    }
}

/// Whether it prints the changes of every file, whichever paths it is given.
fn ignores_pathspecs(reading: &Reading) -> bool {
    let name = reading.out.subcommands.first().map_or("", String::as_str);
    reading.out.has("--full-diff")
        || reading.pattern.ends_with("=:/") && matches!(name, "status" | "stash" | "cat-file" | "range-diff")
}

/// The files that a pathspec selects: those under `root`, and of them those that match `include`.
struct Selection {
    root: Arg,
    include: Option<String>,
}

/// Narrows the listing to the words that are surely pathspecs. Any other may be a revision.
fn list(reading: &mut Reading, selections: Vec<Selection>) {
    let includes: Option<Vec<String>> = selections.iter().map(|one| one.include.clone()).collect();
    reading.walk.include.extend(includes.unwrap_or_default());
    reading.roots = selections.into_iter().map(|one| one.root).collect();
    if reading.roots.is_empty() {
        reading.roots.push(".".into());
    }
}

/// The path in `HEAD:path`, `:path` or `:2:path`.
fn blob_path(arg: &Arg) -> Option<Arg> {
    if [":!", ":^", ":(", ":/"].iter().any(|magic| arg.prefix().starts_with(magic)) {
        return None;
    }
    let path = match words::split_once(arg, ':') {
        Some(("", rest)) => words::split_once(&rest, ':').map_or(rest.clone(), |(_, path)| path),
        Some((revision, _)) if revision.contains('{') && !revision.contains('}') => {
            arg.literal()?.split_once("}:")?.1.into()
        }
        Some((_, path)) => path,
        None => words::suffix(arg).split_once(':')?.1.into(),
    };
    Some(if path.literal() == Some("") { ".".into() } else { path })
}

/// Whether the word is plainly a commit. Any other word is taken for a path, which is the safe side.
fn is_revision(arg: &Arg) -> bool {
    let Arg::Unknown(unknown) = arg else {
        let text = arg.prefix();
        let is_range = text.contains("..") && !text.split('/').any(|part| part == "..");
        let is_hash = text.len() >= 7 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        return is_range
            || is_hash
            || matches!(text, "HEAD" | "FETCH_HEAD" | "ORIG_HEAD" | "@" | "-" | "main" | "master")
            || ["HEAD~", "HEAD^", "HEAD@{", "stash@{", "@{"].iter().any(|start| text.starts_with(start))
            || matches!(text, "origin/main" | "origin/master" | "origin/HEAD");
    };
    let (before, after) = (unknown.prefix.as_str(), unknown.suffix.as_str());
    matches!(unknown.shape, Shape::Name | Shape::Number)
        && (matches!(before, "" | "origin/") || before.ends_with(['~', '^']) || before.ends_with(".."))
        && (after.is_empty() || after.starts_with(['~', '^']) || after.starts_with(".."))
}

/// `None` for a pathspec that only excludes.
fn read_pathspec(reading: &mut Reading, arg: &Arg, access: PathUse) -> Option<Selection> {
    let mut include = None;
    let whole_walk = reading.walk.clone();
    let mut path = arg.clone();
    let mut walks = reading.walking;
    if let Some(text) = arg.literal() {
        let (magic, pattern) = split_magic(text);
        if magic.contains(['!', '^']) || magic.contains("exclude") {
            return None;
        }
        reading.walk.whole_repository = magic.contains('/') || magic.contains("top");
        reading.walk.approximate |= magic.contains("icase");
        let pattern = if magic.contains("icase") { "*" } else { pattern };
        // git matches these itself, and its `*` crosses folders.
        let wildcard = pattern.find(WILDCARDS);
        let fixed =
            wildcard.map_or(pattern, |at| pattern[..at].rsplit_once('/').map_or("", |(folder, _)| folder));
        path = if fixed.is_empty() { "." } else { fixed }.into();
        if let Some(ending) = wildcard.and_then(|_| pattern.rsplit(['*', '?', ']', '\\', '/']).next()) {
            include = ending.contains('.').then(|| format!("*{ending}"));
            reading.walk.include.extend(include.clone());
            walks = true;
        }
    }
    // Outside the repository `git diff` compares any two files or folders.
    if path.prefix().starts_with('/') || path.prefix().starts_with("..") {
        reading.walk.tracked_only = false;
    }
    // Restoring or removing everything loses all uncommitted work.
    if access == PathUse::Write && arg.literal() == Some(".") && reading.out.subcommands[0] != "stash" {
        reading.raise(Class::Deletes);
    }
    reading.touch(path.clone(), access, walks);
    reading.walk = whole_walk;
    Some(Selection { root: path, include })
}

/// `:(top,icase)pattern` or `:/!pattern`, as its magic and its pattern.
fn split_magic(pathspec: &str) -> (&str, &str) {
    let Some(rest) = pathspec.strip_prefix(':') else { return ("", pathspec) };
    rest.strip_prefix('(').and_then(|long| long.split_once(')')).unwrap_or_else(|| {
        let (magic, pattern) = rest.split_at(rest.len() - rest.trim_start_matches(['/', '!', '^']).len());
        (magic, pattern.strip_prefix(':').unwrap_or(pattern))
    })
}

/// Follows a pathspec such as `:!secrets` or `:(exclude)*.lock`.
fn exclude(reading: &mut Reading, arg: &Arg) {
    let (magic, _) = split_magic(arg.prefix());
    if !magic.contains(['!', '^']) && !magic.contains("exclude") {
        return;
    }
    let pattern = reading.usable_glob(arg).map(|text| split_magic(text).1.trim_start_matches("./"));
    let is_plain = |pattern: &&str| {
        matches!(magic, "!" | "^" | "exclude")
            && !pattern.contains(['?', '[', '{', '\\'])
            && !reading.out.has("--literal-pathspecs")
            && !reading.out.has("--noglob-pathspecs")
            && !reading.out.has("--glob-pathspecs")
            && !ignores_pathspecs(reading)
    };
    // git's `*` crosses folders, so with one in front a name is left out everywhere.
    match pattern.filter(is_plain) {
        Some(name) if name.starts_with('*') && !name.contains('/') => {
            reading.walk.exclude.push(name.to_owned())
        }
        Some(path) if !path.starts_with('/') && !path.trim_end_matches('*').contains('*') => {
            reading.path_filters.exclude.push(format!("/{path}"));
        }
        _ => reading.walk.approximate = true,
    }
}
