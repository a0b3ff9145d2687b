//! Whether the allow list covers every part of a command.

use std::path::PathBuf;

use sayso_guard::search::{Analysis, Run, Site};
use sayso_guard::{Action, Answer, Context, Gap, allowing_rule, decide, only_reads};
use sayso_policy::{Pattern, Rule, RuleList, Verdict};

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

    /// The guard's answer, with the list as its allow rules and `folders` as its working directories.
    pub fn prove(
        &self,
        around: &Context,
        command: &str,
        analysis: &Analysis,
        folders: &[PathBuf],
    ) -> Result<(), Gap> {
        let list = self.list.as_deref().unwrap_or_default();
        let mut rules: Vec<String> =
            patterns::plain(list).map(|entry| patterns::prefix_rule(&escaped(&entry.pattern))).collect();
        // A client may move to any folder in bounds, so a `cd` to one, into another repository too, is no less safe.
        let visited = analysis.runs.iter().filter_map(|run| run.folder.as_ref());
        let visited = visited.filter(|visited| folders.iter().any(|folder| visited.starts_with(folder)));
        let directories: Vec<PathBuf> = folders.iter().chain(visited).cloned().collect();
        let list_of = |rules: &[String]| {
            RuleList::new(
                around.home,
                &folders[0],
                rules.iter().map(|rule| Rule::new(Verdict::Allow, rule)).collect(),
            )
        };

        let plain_list = list_of(&rules);
        let plain = context_of(&plain_list, around, &directories);
        let mut unlisted = Vec::new();
        for run in analysis.runs.iter().filter(|run| self.list.is_some() && needs_listing(run)) {
            if allowing_rule(&plain, run).is_none() {
                let text = run.text();
                match self.expressions.find(&text) {
                    Some((_, matched)) => rules.push(rule_for_match(matched, &text)),
                    None => unlisted.push(run),
                }
            }
        }
        let whole_list = list_of(&rules);
        let whole = context_of(&whole_list, around, &directories);
        // What a listed runner starts, such as `pytest` in `uv run pytest`, is left to the proof.
        let is_inherited =
            |run: &Run| run.parent.is_some() && !only_reads(run) && allowing_rule(&whole, run).is_none();
        if let Some(run) = unlisted.into_iter().find(|run| !is_inherited(run)) {
            return Err(Gap::new(run.text(), "it is not in the allow list"));
        }
        match decide(&whole, &Action::bash(command)) {
            Answer::Allow(_) => Ok(()),
            Answer::Silent(gap) => Err(gap),
            Answer::Stop(stops) => Err(Gap::new(&stops[0].part, stops[0].cause.to_string())),
        }
    }
}

fn context_of<'a>(list: &'a RuleList, around: &Context<'a>, folders: &[PathBuf]) -> Context<'a> {
    Context {
        cwd: around.cwd.clone(),
        folders: folders.into(),
        agent: around.agent.clone(),
        safeguards: sayso_policy::Levels::OFF,
        ..Context::new(list.rules(), around.disk, around.config)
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
