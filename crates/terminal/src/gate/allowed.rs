//! Whether the allow list covers every part of a command.

use std::path::PathBuf;

use sayso_guard::search::Analysis;
use sayso_guard::{Action, Answer, Context, Grant, Ground, decide};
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
    ) -> Result<(), String> {
        let list = self.list.as_deref().unwrap_or_default();
        let plain = patterns::plain(list).map(|entry| patterns::prefix_rule(&escaped(&entry.pattern)));
        let texts = analysis.runs.iter().map(|run| run.text());
        let matched = texts.filter_map(|text| Some(rule_for_match(self.expressions.find(&text)?, &text)));
        let rules: Vec<Rule> = plain.chain(matched).map(|rule| Rule::new(Verdict::Allow, rule)).collect();
        let by_match: Vec<_> = rules.iter().skip(patterns::plain(list).count()).map(|rule| rule.id).collect();
        let rules = RuleList::new(around.home, &folders[0], rules);
        // A client may move to any folder in bounds, so a `cd` to one, into another repository too, is no less safe.
        let visited = analysis.runs.iter().filter_map(|run| run.folder.as_ref());
        let visited = visited.filter(|visited| folders.iter().any(|folder| visited.starts_with(folder)));
        let mut context = Context {
            cwd: around.cwd.clone(),
            folders: folders.iter().chain(visited).cloned().collect(),
            agent: around.agent.clone(),
            safeguards: sayso_policy::Levels::OFF,
            ..Context::new(rules.rules(), around.disk, around.config)
        };
        context.stance.reads_freely = self.list.is_none();
        match decide(&context, &Action::bash(command)) {
            // A rule that was made for one command covers no other, but for those which that one starts.
            Answer::Allow(proof) => {
                let is_matched = |text: &str| self.expressions.find(text).is_some();
                let is_stray = |grant: &&Grant| {
                    let starts_it =
                        |outer: &Grant| outer.part.ends_with(&grant.part) && is_matched(&outer.part);
                    matches!(grant.ground, Ground::Rule(rule) if by_match.contains(&rule.id))
                        && !proof.grants().iter().any(starts_it)
                };
                proof
                    .grants()
                    .iter()
                    .find(is_stray)
                    .map_or(Ok(()), |grant| Err(format!("`{}`: it is not in the allow list", grant.part)))
            }
            Answer::Silent(gap) => Err(format!("`{}`: {}", gap.part, gap.why)),
            Answer::Stop(stops) => Err(format!("`{}`: {}", stops[0].part, stops[0].cause)),
            Answer::Confined(_) => Err("the terminal has no sandbox".to_owned()),
        }
    }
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
