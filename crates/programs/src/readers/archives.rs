//! tar: `-C` moves the members but not the archive, and the mode decides what each is for.

use sayso_shell::Arg;

use crate::reading::Reading;
use crate::schema::{Kind, Modifier, Role};
use crate::{Access, words};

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

    for path in &archives {
        reading.apply(archive.with(Modifier::Dash).with(Modifier::Host), path, false);
    }
    if packs || compares {
        for path in members.iter().flat_map(places) {
            // In bsdtar `@a.tar` adds the members of that archive.
            let path = words::strip_prefix(&path, "@").unwrap_or(path);
            reading.touch(path.clone(), Access::Read, reading.walking);
            if removes {
                reading.touch(path, Access::Delete, reading.walking);
            }
        }
    } else if unpacks && members.is_empty() {
        // What the archive holds is not known.
        reading.touch(folders.last().cloned().unwrap_or_else(|| ".".into()), Access::Write, false);
    } else if unpacks {
        members.iter().flat_map(places).for_each(|path| reading.touch(path, Access::Write, true));
    }
}

const MAX_FOLDERS: usize = 8;
