//! What holds rules, as far as matching needs to know it.

use std::path::{Path, PathBuf};

use crate::regex::RegexRule;
use crate::{Index, Rule, Rules, Scope, Source, Verdict};

/// The folders from which path patterns start.
pub trait Anchors {
    fn home(&self) -> &Path;
    fn project(&self) -> &Path;

    /// Where a `/path` pattern of this source starts.
    fn root_of<'a>(&'a self, _source: &'a Source) -> &'a Path {
        self.project()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection {
    /// The rules that the agent itself uses.
    InForce,
    /// Those, and the deny and ask rules that it loses through a slip in their file or never reads.
    AsMeant,
}

pub trait RuleBook: Sync + std::fmt::Debug {
    /// The lists are numbered from 0, as they were given to [`Index::new`].
    fn list(&self, number: usize) -> Option<&[Rule]>;
    fn index(&self) -> &Index;
    fn anchors(&self) -> &dyn Anchors;
    fn counts(&self, rule: &Rule, selection: Selection) -> bool;

    /// An allow rule among them also needs [`Self::may_grant`]: ask once it has matched.
    fn regex_list(&self, _verdict: Verdict) -> Vec<&RegexRule> {
        Vec::new()
    }

    fn may_grant(&self, _scope: Scope) -> bool {
        true
    }

    /// If the project's repository has worktrees: their top folders, and that of the main checkout.
    fn checkouts(&self) -> &[PathBuf] {
        &[]
    }

    /// Each real path that a deny or ask rule with an anchor names through a link, with that name.
    fn linked_paths(&self) -> &[(PathBuf, PathBuf)] {
        &[]
    }
}

/// Rules that come from no settings file.
#[derive(Debug)]
pub struct RuleList {
    rules: Vec<Rule>,
    index: Index,
    home: PathBuf,
    project: PathBuf,
}

impl RuleList {
    pub fn new(home: &Path, project: &Path, rules: Vec<Rule>) -> Self {
        Self { index: Index::new([&rules[..]]), rules, home: home.into(), project: project.into() }
    }

    pub fn rules(&self) -> Rules<'_> {
        Rules::new(self, Selection::AsMeant)
    }
}

impl Anchors for RuleList {
    fn home(&self) -> &Path {
        &self.home
    }

    fn project(&self) -> &Path {
        &self.project
    }
}

impl RuleBook for RuleList {
    fn list(&self, number: usize) -> Option<&[Rule]> {
        (number == 0).then_some(&self.rules)
    }

    fn index(&self) -> &Index {
        &self.index
    }

    fn anchors(&self) -> &dyn Anchors {
        self
    }

    fn counts(&self, rule: &Rule, _: Selection) -> bool {
        rule.dormant.is_none()
    }
}
