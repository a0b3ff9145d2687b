//! Keeps `git add .` working. On Linux the sandbox covers files with a device, which git refuses to add.

use std::path::{Path, PathBuf};

use sayso_git::{Checkout, Repository};
use sayso_policy::sandbox::{List, address, has_wildcard};
use sayso_policy::{Anchor, Places, Verdict, platform};

use super::Proposal;
use crate::Origin;

const HEADING: &str = "# What Claude Code's sandbox covers. To commit such a file, use `git add --force`.";

/// What the sandbox puts into the project where no such file exists.
#[rustfmt::skip]
const PLACEHOLDERS: [&str; 12] = [
    ".bash_profile", ".bashrc", ".gitconfig", ".gitmodules", ".mcp.json", ".profile", ".ripgreprc", ".zprofile",
    ".zshrc", ".claude/launch.json", ".claude/loop.md", ".claude/scheduled_tasks.json",
];

/// The same, in place of folders. A real folder of that name stays visible to git.
#[rustfmt::skip]
const FOR_FOLDERS: [&str; 9] = [
    ".idea", ".vscode", ".claude/agents", ".claude/commands", ".claude/hooks", ".claude/output-styles",
    ".claude/routines", ".claude/skills", ".claude/workflows",
];

pub(super) fn exclude_file(places: &Places) -> Option<PathBuf> {
    let store = places.repository.as_ref()?.join(".git");
    store.is_dir().then(|| store.join("info/exclude"))
}

pub(super) fn with_lines(text: &str, lines: &[String]) -> String {
    let is_new = |line: &&str| !text.lines().any(|known| known == *line);
    let new: Vec<&str> = lines.iter().map(String::as_str).filter(is_new).collect();
    let gap = if text.is_empty() || text.ends_with('\n') || new.is_empty() { "" } else { "\n" };
    let heading = Some(HEADING).filter(|heading| !new.is_empty() && is_new(heading));
    heading.into_iter().chain(new).fold(format!("{text}{gap}"), |text, line| text + line + "\n")
}

impl Proposal<'_> {
    /// Over SSH, git needs a key, and keys are hidden.
    pub(super) fn add_remote(&mut self) {
        let checkout = Checkout::around(&self.policy.places().project);
        let remote = checkout.and_then(|checkout| checkout.setting("remote.origin.url"));
        if let Some((host, port)) = remote.as_deref().and_then(address) {
            self.domain(&host, port, Origin::File(".git/config".into()), "the remote");
        }
    }

    pub(super) fn keep_git_working(&mut self) {
        let project = &self.policy.places().project;
        let Some(checkout) = Checkout::around(project) else { return };
        let tracked = checkout.tracked(project).unwrap_or_default();
        let hidden: Vec<String> = tracked
            .iter()
            .filter(|file| self.hides(file))
            .map(|file| self.policy.places().shorten(file))
            .collect();
        if let [first, rest @ ..] = &hidden[..] {
            let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
            self.notes.push(format!(
                "Git tracks {first}{more}, hidden from commands. `git add .` and `git commit -a` will fail on such a \
                 file, or take it for deleted. `--let-code-read {first}` opens it; `git show` can read it anyway."
            ));
        }
        if !platform::SANDBOX_MOUNTS {
            return;
        }
        let line = |path: &Path| {
            let inside = path.strip_prefix(checkout.root()).ok()?.to_str().filter(|it| !it.contains('\n'))?;
            let escaped = |it: char| "*?[\\ ".contains(it).then_some('\\').into_iter().chain([it]);
            Some(format!("/{}", inside.chars().flat_map(escaped).collect::<String>()))
        };
        let is_absent = |path: &PathBuf| path.symlink_metadata().is_err();
        let others = checkout.others(project).unwrap_or_default();
        let secrets =
            others.into_iter().filter(|it| !it.is_ignored && self.hides(&it.path)).map(|it| it.path);
        let absent = PLACEHOLDERS
            .iter()
            .map(|name| project.join(name))
            .chain(self.read_only_paths())
            .filter(is_absent);
        self.ignored = absent.chain(secrets).filter_map(|path| line(&path)).collect();
        let folders = FOR_FOLDERS.iter().map(|name| project.join(name)).filter(is_absent);
        self.ignored.extend(
            folders.filter_map(|path| line(&path)).flat_map(|line| [line.clone(), format!("!{line}/")]),
        );
    }

    /// Those that `Edit` rules and `denyWrite` spell out. One that does not exist gets a placeholder too.
    fn read_only_paths(&self) -> Vec<PathBuf> {
        let rules = self.policy.in_force().for_tool(Verdict::Deny, "Edit").filter_map(|rule| {
            let is_in_project = matches!(rule.pattern.path()?.anchor, Anchor::Current | Anchor::Source);
            let text = rule
                .pattern
                .content
                .as_deref()
                .filter(|it| is_in_project && !has_wildcard(it) && !it.starts_with('!'))?;
            Some(self.policy.sandbox().path(text.trim_start_matches('/'), sayso_policy::Scope::Project))
        });
        rules.chain(self.policy.sandbox().paths(List::DenyWrite)).collect()
    }
}
