//! Whether the allow list covers every part of a command.

use std::path::PathBuf;

use sayso_engine::Session;
use sayso_engine::guard::{self, Analysis, Gap, Run, Site};
use sayso_policy::{Pattern, Policy, SettingsFile, Verdict};

use super::patterns::{self, Expressions};
use crate::config::{CommandPattern, Config};

pub struct Allowed {
    /// `None` allows whatever only reads.
    list: Option<Vec<CommandPattern>>,
    expressions: Expressions,
}

impl Allowed {
    pub fn new(config: &Config) -> Result<Self, String> {
        let list = config.allowed_commands.clone();
        Ok(Self {
            expressions: Expressions::of(list.as_deref().unwrap_or_default(), "allowed_commands")?,
            list,
        })
    }

    pub fn listing(&self) -> Vec<CommandPattern> {
        let reads = || CommandPattern::described("(read-only)", "Every command that is known only to read");
        self.list.clone().unwrap_or_else(|| vec![reads()])
    }

    /// The guard's proof, with the list as its allow rules and `folders` as its working directories.
    pub fn prove(&self, session: &Session, analysis: &Analysis, folders: &[PathBuf]) -> Result<(), Gap> {
        let list = self.list.as_deref().unwrap_or_default();
        let mut rules: Vec<String> =
            patterns::plain(list).map(|entry| patterns::prefix_rule(&escaped(&entry.pattern))).collect();
        let mut places = session.places.clone();
        places.project = folders[0].clone();
        // A client may move to any folder in bounds, so a `cd` to one, into another repository too, is no less safe.
        let visited = analysis.runs.iter().filter_map(|run| run.folder.as_ref());
        let visited = visited.filter(|visited| folders.iter().any(|folder| visited.starts_with(folder)));
        let mut directories: Vec<String> =
            folders.iter().chain(visited).map(|path| path.to_string_lossy().into()).collect();
        directories.dedup();
        let policy_of = |rules: &[String]| {
            let mut file = SettingsFile::from_rules(rules.iter().map(|rule| (Verdict::Allow, rule)));
            file.keys.additional_directories.clone_from(&directories);
            Policy::from_files(&places, [file])
        };
        let session_of =
            |policy| Session::new(policy, session.disk).with_guard(session.guard).in_folder(&session.cwd);

        let plain_policy = policy_of(&rules);
        let plain = session_of(&plain_policy);
        let mut unlisted = Vec::new();
        for run in analysis.runs.iter().filter(|run| self.list.is_some() && needs_listing(run)) {
            if guard::allowing_rule(&plain, run).is_none() {
                let text = run.text();
                match self.expressions.find(&text) {
                    Some((_, matched)) => rules.push(rule_for_match(matched, &text)),
                    None => unlisted.push(run),
                }
            }
        }
        let whole_policy = policy_of(&rules);
        let whole = session_of(&whole_policy);
        // What a listed runner starts, such as `pytest` in `uv run pytest`, is left to the proof.
        let is_inherited = |run: &Run| {
            run.parent.is_some() && !guard::only_reads(run) && guard::allowing_rule(&whole, run).is_none()
        };
        match unlisted.into_iter().find(|run| !is_inherited(run)) {
            Some(run) => Err(Gap::new(run.text(), "it is not in the allow list")),
            None => guard::proof(&whole, analysis).map(drop),
        }
    }
}

fn needs_listing(run: &Run) -> bool {
    run.site == Site::Call && !(run.builtin && run.invocation.program == "cd")
}

/// A rule that names only what an expression matched, so that `^find` no more means `-delete` than `find` does.
fn rule_for_match(matched: &str, text: &str) -> String {
    let is_exact = matched == text && !text.contains('*');
    Pattern::spell("Bash", &if is_exact { text.to_owned() } else { format!("{}*", escaped(matched)) })
}

/// In a pattern a star is only a star.
fn escaped(text: &str) -> String {
    text.replace('\\', r"\\").replace('*', r"\*")
}
