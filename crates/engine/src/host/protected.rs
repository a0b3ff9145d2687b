//! The paths that the host guards, and those of its own that it opens without asking.

use std::ffi::OsStr;
use std::path::Path;

use sayso_policy::{Access, Places};

const FOLDERS: &[&str] =
    &[".cargo", ".claude", ".devcontainer", ".git", ".husky", ".idea", ".mvn", ".vscode", ".yarn"];

#[rustfmt::skip]
const FILES: &[&str] = &[
    ".bash_aliases", ".bash_login", ".bash_logout", ".bash_profile", ".bashrc", ".bazeliskrc", ".bazelrc",
    ".bazelversion", ".bunfig.toml", ".claude.json", ".devcontainer.json", ".envrc", ".gitconfig", ".gitmodules",
    ".lefthook.yaml", ".lefthook.yml", ".mcp.json", ".npmrc", ".pnp.cjs", ".pnp.loader.mjs", ".pnpmfile.cjs",
    ".pre-commit-config.yaml", ".profile", ".ripgreprc", ".yarnrc", ".yarnrc.yml", ".zlogin", ".zlogout",
    ".zprofile", ".zshenv", ".zshrc", "bunfig.toml", "gradle-wrapper.properties", "lefthook.yaml", "lefthook.yml",
    "maven-wrapper.properties", "pyrightconfig.json",
];

/// Whether the host asks before this absolute, normalized path is changed, whatever rule or hook allows it.
/// By its text alone: ask about the resolved path, too.
pub fn is_protected(path: &Path) -> bool {
    let is = |name: &OsStr, known: &str| name.eq_ignore_ascii_case(known);
    let mut names = path.iter().peekable();
    while let Some(name) = names.next() {
        let next_is = |known| names.clone().next().is_some_and(|next| is(next, known));
        let protected = match () {
            () if is(name, ".claude") => !next_is("worktrees"),
            () if is(name, ".config") => next_is("git"),
            () => FOLDERS.iter().any(|folder| is(name, folder)),
        };
        if protected || (names.peek().is_none() && FILES.iter().any(|file| is(name, file))) {
            return true;
        }
    }
    is_ambiguous(path)
}

/// Whether Windows could take the path for another. The host asks about these on every system.
pub(super) fn is_ambiguous(path: &Path) -> bool {
    let text = path.to_string_lossy();
    let is_device = |extension: &str| {
        let numbered =
            |name: &str| extension.strip_prefix(name).is_some_and(|n| matches!(n.as_bytes(), [b'1'..=b'9']));
        matches!(extension, "con" | "prn" | "aux" | "nul") || numbered("com") || numbered("lpt")
    };
    text.ends_with(['.', ' '])
        || text.contains("/.../")
        || text.split('~').skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        || text
            .rsplit_once('.')
            .is_some_and(|(_, it)| matches!(it.len(), 3 | 4) && is_device(&it.to_ascii_lowercase()))
}

/// The host's notes and records for this project, which need no permission.
pub(crate) fn is_hosts_own(places: &Places, access: Access, path: &Path) -> bool {
    let names = |folder: &Path| {
        Some(path.strip_prefix(folder).ok()?.iter().filter_map(OsStr::to_str).collect::<Vec<_>>())
    };
    let is_project = |name: &str| {
        let folder = places.project.to_string_lossy();
        name.chars().eq(folder.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }))
    };
    let reads = access == Access::Read;
    let is_note = path.extension().is_some_and(|extension| extension == "md");
    if let Some(names) = names(&places.claude_dir) {
        return match names[..] {
            ["projects", project, "memory", _, ..] if is_note => is_project(project),
            ["projects", project, ..] => reads && is_project(project),
            ["tasks" | "teams", ..] => reads,
            ["agent-memory", _, ..] => reads || is_note,
            _ => false,
        };
    }
    if let Some([user, project, ..]) = names(Path::new("/tmp")).as_deref() {
        return reads && user.starts_with("claude-") && is_project(project);
    }
    is_note && path.starts_with(places.project.join(".claude/agent-memory"))
}
