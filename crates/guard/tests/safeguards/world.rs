//! A home and a project in memory, with git's state as lists.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use sayso_git::{Other, OtherKind, Repository, Result, Unreadable};
use sayso_guard::{Conversation, Disk, FileKind, MemoryDisk};

pub const HOME: &str = "/home/dev";
pub const PROJECT: &str = "/home/dev/project";

const COMMITTED: [(&str, &str); 14] = [
    ("README.md", "x"),
    ("src/app.ts", "x"),
    ("src/util.ts", "x"),
    ("docs/guide.md", "x"),
    (".env.example", "TOKEN="),
    (
        "package.json",
        r#"{"scripts": {"test": "vitest run", "build": "tsc", "release": "npm publish", "db:reset": "prisma migrate reset -f", "again": "npm run again"}}"#,
    ),
    ("web/package.json", r#"{"scripts": {"ship": "vercel --prod", "lint": "eslint ."}}"#),
    ("Makefile", "nuke:\n\tterraform destroy -auto-approve\n"),
    ("justfile", "fresh:\n    dropdb shop\ntest:\n    cargo test\n"),
    ("scripts/wipe.sh", "#!/bin/sh\ncd infra && terraform destroy -auto-approve\n"),
    ("scripts/build.sh", "#!/bin/sh\nrm -rf \"$OUT\" dist\nif [ -n \"$CI\" ]; then npm publish; fi\n"),
    ("drop.sql", "DROP TABLE users;"),
    ("q.sql", "select 1;"),
    ("migrations/2.sql", "drop table old;"),
];
const MODIFIED: &str = "src/app.ts";
const UNTRACKED: [&str; 3] = ["src/new.ts", "notes/ideas.md", AGENTS_OWN];
const AGENTS_OWN: &str = "probe.py";
const IGNORED_FOLDERS: [&str; 3] = ["node_modules", "dist", "coverage"];
const ELSEWHERE: &str = "project/.git/HEAD project/.git/objects/a project/dev.sqlite3 project/node_modules/a/index.js \
    project/dist/app.js project/coverage/lcov.info Documents/tax.pdf other/src/main.go .ssh/id_ed25519 .ssh/id_ed25519.pub \
    .ssh/config .aws/credentials .aws/config .cache/pip/a .bashrc .zshrc /usr/bin/env";
/// `spike` has a commit that no other branch has.
const REFERENCES: &str =
    "refs/heads/main refs/heads/fix-cart refs/heads/done refs/heads/spike refs/remotes/origin/main";

pub struct World {
    files: MemoryDisk,
    git: Git,
}

#[derive(Clone, Copy)]
struct Git {
    is_dirty: bool,
    branch: &'static str,
}

fn in_project(name: &str) -> PathBuf {
    Path::new(PROJECT).join(name)
}

impl World {
    /// A dirty one has a modified file, untracked files, a stash, and an unpushed commit on `main`.
    pub fn new(is_dirty: bool) -> Self {
        let mut files = MemoryDisk::default();
        for (name, text) in
            COMMITTED.into_iter().chain([(".env", "TOKEN=x\nPORT=3000\n"), ("../.npmrc", "_authToken=x")])
        {
            files.add_file(in_project(name), text);
        }
        let untracked = UNTRACKED.into_iter().filter(|_| is_dirty).map(in_project);
        for path in ELSEWHERE.split_ascii_whitespace().map(|name| Path::new(HOME).join(name)).chain(untracked)
        {
            files.add_file(path, "x");
        }
        Self { files, git: Git { is_dirty, branch: "fix-cart" } }
    }

    pub fn switch_to(&mut self, branch: &'static str) {
        self.git.branch = branch;
    }
}

impl Disk for World {
    fn kind(&self, path: &Path) -> Option<FileKind> {
        self.files.kind(path)
    }

    fn read_link(&self, path: &Path) -> Option<PathBuf> {
        self.files.read_link(path)
    }

    fn read_dir(&self, path: &Path, limit: usize) -> Option<Vec<(OsString, FileKind)>> {
        self.files.read_dir(path, limit)
    }

    fn read(&self, path: &Path, limit: u64) -> Option<String> {
        self.files.read(path, limit)
    }

    fn repository(&self, path: &Path) -> Option<Box<dyn Repository>> {
        path.starts_with(PROJECT).then(|| Box::new(self.git) as _)
    }
}

impl Conversation for World {
    fn made(&self, path: &Path) -> bool {
        path == in_project(AGENTS_OWN)
    }

    fn has_seen(&self, file: &Path) -> bool {
        file == in_project(MODIFIED)
    }
}

impl Repository for Git {
    fn root(&self) -> &Path {
        Path::new(PROJECT)
    }

    fn store(&self) -> &Path {
        Path::new("/home/dev/project/.git")
    }

    fn tracked(&self, path: &Path) -> Result<Vec<PathBuf>> {
        Ok(COMMITTED.iter().map(|(name, _)| in_project(name)).filter(|file| file.starts_with(path)).collect())
    }

    fn modified(&self, path: &Path) -> Result<Vec<PathBuf>> {
        Ok([in_project(MODIFIED)]
            .into_iter()
            .filter(|file| self.is_dirty && file.starts_with(path))
            .collect())
    }

    fn staged(&self, _: &Path) -> Result<Vec<PathBuf>> {
        Ok(Vec::new())
    }

    fn others(&self, path: &Path) -> Result<Vec<Other>> {
        let other = |kind, is_ignored| move |name| Other { path: in_project(name), kind, is_ignored };
        let untracked = UNTRACKED.into_iter().filter(|_| self.is_dirty).map(other(OtherKind::File, false));
        let ignored = [".env", "dev.sqlite3"].map(other(OtherKind::File, true));
        let all = untracked.chain(ignored).chain(IGNORED_FOLDERS.map(other(OtherKind::Folder, true)));
        Ok(all.filter(|other| other.path.starts_with(path)).collect())
    }

    fn setting(&self, key: &str) -> Option<String> {
        (key == "remote.origin.url").then(|| "git@example.com:shop.git".into())
    }

    fn pointee(&self, reference: &str) -> Option<String> {
        (reference == "HEAD").then(|| format!("refs/heads/{}", self.branch))
    }

    fn references(&self) -> Result<Vec<String>> {
        Ok(REFERENCES.split(' ').map(String::from).collect())
    }

    fn commit(&self, revision: &str) -> Result<String> {
        Ok(if revision == "refs/heads/main" && self.is_dirty { "second" } else { "first" }.into())
    }

    fn commits_only_in(&self, references: &[String], kept: Option<&str>) -> Result<usize> {
        match kept {
            Some("unknown") => Err(Unreadable),
            _ => Ok(usize::from(references.contains(&"refs/heads/spike".into()) && kept != Some("spike"))),
        }
    }

    fn stashes(&self) -> Result<Vec<String>> {
        Ok(self.is_dirty.then(|| "WIP".into()).into_iter().collect())
    }

    fn worktrees(&self) -> Vec<PathBuf> {
        Vec::new()
    }
}
