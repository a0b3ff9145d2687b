//! Archivers and rsync, whose options decide in their own ways which files are meant.

use sayso_shell::Arg;

use crate::reading::Reading;
use crate::schema::{Kind, Modifier, Role};
use crate::{Class, PathUse, words};

const MAX_FOLDERS: usize = 8;

/// `-C` moves the members but not the archive, and the mode decides what each is for.
pub fn tar(reading: &mut Reading) {
    let out = &reading.out;
    let packs = ["--create", "--append", "--update", "--concatenate"].iter().any(|mode| out.has(mode));
    let unpacks = out.has("--extract") && !out.has("--to-stdout");
    let archive = Role::from(if packs || out.has("--delete") { Kind::Write } else { Kind::Read });
    let (compares, removes) = (out.has("--compare"), out.has("--remove-files"));
    let archives: Vec<Arg> = out.values("--file").cloned().collect();
    let members = out.operands.clone();

    // Which `-C` stands before which member is not kept, so a member may be under any of them.
    let mut folders: Vec<Arg> = Vec::new();
    for folder in out.values("--directory").take(MAX_FOLDERS) {
        folders.push(folders.last().map_or_else(|| folder.clone(), |last| words::under(last, folder)));
    }
    if out.values("--directory").nth(MAX_FOLDERS).is_some() {
        reading.doubt();
    }
    let may_stay_here = folders.is_empty() || reading.scan.permuted;
    let places = |member: &Arg| -> Vec<Arg> {
        let moved = folders.iter().map(|folder| words::under(folder, member));
        may_stay_here.then(|| member.clone()).into_iter().chain(moved).collect()
    };

    // GNU tar applies an exclusion only to the members that follow it.
    if reading.scan.permuted {
        reading.walk.approximate |= !reading.walk.exclude.is_empty();
        reading.walk.exclude.clear();
    } else if members == [".".into()] {
        for glob in reading.out.values("--exclude").cloned().collect::<Vec<_>>() {
            let path = reading.usable_glob(&glob).filter(|path| path.contains('/') && is_plain_path(path));
            reading.walk.exclude.extend(path.map(|path| format!("/{}", path.trim_start_matches("./"))));
        }
    }
    let actions =
        reading.out.values("--checkpoint-action").filter_map(|action| words::strip_prefix(action, "exec="));
    actions.collect::<Vec<_>>().into_iter().for_each(|command| reading.shell_code(command));
    if unpacks {
        reading.raise(Class::Changes);
    }
    for path in &archives {
        reading.apply(archive.with(Modifier::Dash).with(Modifier::Host), path, false);
    }
    if packs || compares {
        for path in members.iter().flat_map(places) {
            // In bsdtar `@a.tar` adds the members of that archive.
            let path = words::strip_prefix(&path, "@").unwrap_or(path);
            reading.touch(path.clone(), PathUse::Read, reading.walking);
            if removes {
                reading.touch(path, PathUse::Delete, reading.walking);
            }
        }
    } else if unpacks && members.is_empty() {
        // What the archive holds is not known.
        reading.touch(folders.last().cloned().unwrap_or_else(|| ".".into()), PathUse::Write, false);
    } else if unpacks {
        members.iter().flat_map(places).for_each(|path| reading.touch(path, PathUse::Write, true));
    }
}

fn is_plain_path(glob: &str) -> bool {
    !glob.starts_with('/') && !glob.ends_with('/') && !glob.contains(['{', '[', '\\'])
}

/// zip matches an exclusion against the whole path, so only `*name` holds at every depth.
pub fn zip(reading: &mut Reading) {
    let globs = reading.out.values("--exclude").filter_map(Arg::literal);
    let names = globs.filter(|glob| glob.starts_with('*') && !glob.contains(['/', '{']));
    reading.walk.exclude_files = names.map(str::to_owned).collect();
    reading.walk.approximate |= reading.out.has("--include")
        || reading.out.values("--exclude").count() > reading.walk.exclude_files.len();
    reading.assign_operands();
}

/// Of unzip's options only `-d` and `-x` may follow the archive.
pub fn unzip(reading: &mut Reading) {
    reading.assign_operands();
    let members = reading.out.operands.get(1..).unwrap_or_default();
    let folder = members.iter().skip_while(|word| word.literal() != Some("-d")).nth(1).cloned();
    if let Some(folder) = folder {
        reading.touch(folder, PathUse::Write, false);
    } else if reading.out.class != Class::Reads && !reading.out.has("-d") {
        reading.touch(".".into(), PathUse::Write, false);
    }
}

/// In rsync the first filter that matches wins, so exclusions count up to the first other filter.
pub fn rsync(reading: &mut Reading) {
    let filters = reading
        .out
        .options
        .iter()
        .take_while(|option| !matches!(&*option.name, "--include" | "--include-from" | "--filter"));
    let exclusions: Vec<Arg> = filters
        .filter(|option| option.name == "--exclude")
        .filter_map(|option| option.value.clone())
        .collect();
    reading.walk.approximate |= reading.out.values("--exclude").count() > exclusions.len();
    // A lone `!` clears the list, and `+ ` starts an inclusion.
    if !reading
        .out
        .values("--exclude")
        .any(|glob| glob.literal().is_none_or(|glob| glob.starts_with(['!', '+'])))
    {
        for glob in &exclusions {
            let kind = if words::suffix(glob).ends_with('/') { Kind::ExcludeDir } else { Kind::Exclude };
            reading.apply(kind.into(), glob, false);
        }
    }
    for shell in reading.out.values("--rsh").cloned().collect::<Vec<_>>() {
        reading.shell_code(shell);
    }
    reading.assign_operands();
}
