//! The profiles that need no store. Until the user changes one, it follows each release.

use sayso_policy::secrets::{HOME_SECRETS, SECRET_FILES, USUAL_KEY_FILES};

use crate::{Lists, Profile};

/// The user's own settings, not a list of rules.
pub const NORMAL: &str = "normal";
pub const READ_ONLY: &str = "read_only";
pub const REMOTE_CONTROL: &str = "remote_control";

pub(crate) const NAMES: [&str; 3] = [NORMAL, READ_ONLY, REMOTE_CONTROL];

/// The tools that can prompt. `PowerShell` is left out, since the deny rules below would not bind it.
#[rustfmt::skip]
const TOOLS: &[&str] = &[
    "Bash", "Monitor", "Read", "Glob", "Grep", "LSP", "Edit", "Write", "NotebookEdit", "WebFetch", "WebSearch",
    "Agent", "Skill", "Workflow", "EnterWorktree", "Artifact", "ShareOnboardingGuide", "mcp__*__*",
];

#[rustfmt::skip]
const DESTRUCTIVE_COMMANDS: &[&str] = &[
    "sudo *", "doas *", "su *",
    "rm -r *", "rm -R *", "rm -rf *", "rm -fr *", "shred *", "dd *of=/dev/*", "mkfs*", "wipefs *",
    "git push --force *", "git push -f *", "git push * --force*", "git push * -f", "git push --mirror *",
    "git push --delete *", "git reset --hard *", "git clean -f*", "git stash clear",
    "gh repo delete *", "terraform destroy *", "kubectl delete *", "docker system prune *", "dropdb *",
];

/// Whole tools: no list of commands could outweigh whatever another file allows.
#[rustfmt::skip]
const CHANGING_TOOLS: &[&str] = &[
    "Edit", "Write", "NotebookEdit", "Bash", "PowerShell", "Monitor", "mcp__*", "EnterWorktree", "ExitWorktree",
    "Agent(isolation:*)", "Workflow", "CronCreate", "CronDelete", "RemoteTrigger", "Artifact",
    "ShareOnboardingGuide",
];

pub fn is_builtin(name: &str) -> bool {
    NAMES.contains(&name)
}

/// `normal` comes without its rules.
pub(crate) fn profile(name: &str) -> Option<Profile> {
    let owned = |rules: &[&str]| rules.iter().map(|&rule| rule.to_owned()).collect();
    let (description, rules) = match name {
        NORMAL => ("Your own settings", Lists::default()),
        READ_ONLY => (
            "Read and search only: no edits, no shell, no MCP tools",
            Lists { deny: owned(CHANGING_TOOLS), ..Lists::default() },
        ),
        REMOTE_CONTROL => (
            "Every tool allowed; secrets and destructive commands denied",
            Lists {
                allow: owned(TOOLS),
                ask: owned(&["Bash(dangerouslyDisableSandbox:true)"]),
                deny: secrets().chain(DESTRUCTIVE_COMMANDS.iter().map(|it| format!("Bash({it})"))).collect(),
            },
        ),
        _ => return None,
    };
    Some(Profile { name: name.to_owned(), description: description.to_owned(), rules })
}

/// Anywhere on the disk, as the profile lets Claude read anywhere.
fn secrets() -> impl Iterator<Item = String> {
    let by_name =
        SECRET_FILES.iter().filter(|file| file.markers.is_empty() || USUAL_KEY_FILES.contains(&file.pattern));
    let anywhere = by_name.map(|file| format!("Read(//**/{})", file.pattern));
    let in_home = HOME_SECRETS.iter().map(|pattern| format!("Read({pattern})"));
    anywhere.chain(in_home)
}
