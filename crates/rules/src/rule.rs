//! One entry of an `allow`, `ask` or `deny` list, and where it was written.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::{Anchor, Anchors, Pattern, Scope, Verdict, paths};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    pub scope: Scope,
    /// `None` for what was given on the command line.
    pub path: Option<PathBuf>,
}

impl Source {
    /// The folder that a `/path` pattern starts from.
    pub fn root<'a>(&'a self, anchors: &'a dyn Anchors) -> &'a Path {
        anchors.root_of(self)
    }

    /// `.claude/settings.json:12`, or `command line`. Line 0 is left out.
    pub fn locate(&self, anchors: &dyn Anchors, line: usize) -> String {
        let shorten = |path| paths::shorten(anchors.project(), anchors.home(), path);
        match &self.path {
            None => self.to_string(),
            Some(path) if line == 0 => shorten(path),
            Some(path) => format!("{}:{line}", shorten(path)),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.path {
            Some(path) => path.display().fmt(out),
            None => out.pad("command line"),
        }
    }
}

/// Tells a rule from every other, even from one of the same text. A copy keeps it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RuleId(u64);

impl RuleId {
    pub(crate) fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub id: RuleId,
    pub text: String,
    pub verdict: Verdict,
    pub pattern: Pattern,
    pub source: Arc<Source>,
    /// From 1; 0 if the rule is in no text.
    pub line: usize,
    /// The JSON string, with its quotes, in the file's text.
    pub span: Range<usize>,
    /// Why the host does not use it, as far as its own file shows.
    pub dormant: Option<Dormancy>,
}

impl Rule {
    /// A rule as if given on the command line.
    pub fn new(verdict: Verdict, text: impl Into<String>) -> Self {
        Self::at(verdict, text.into(), &Arc::new(Source { scope: Scope::Flag, path: None }), 0, 0..0)
    }

    /// The folder that its pattern starts from, if that has one leading slash.
    pub fn root<'a>(&'a self, anchors: &'a dyn Anchors) -> &'a Path {
        self.folder_above().unwrap_or_else(|| self.source.root(anchors))
    }

    /// For a rule of a folder above the project: that folder, where its paths start.
    pub fn folder_above(&self) -> Option<&Path> {
        self.source.path.as_ref().filter(|_| self.dormant == Some(Dormancy::FolderAbove))?.ancestors().nth(2)
    }

    /// For a path rule that starts with `/` or `~/`: the path up to its first wildcard.
    pub fn anchored_start(&self, anchors: &dyn Anchors) -> Option<PathBuf> {
        let root = match self.pattern.path()?.anchor {
            Anchor::Root => "/".as_ref(),
            Anchor::Home => anchors.home(),
            Anchor::Source => self.root(anchors),
            Anchor::Current => return None,
        };
        let names = self.pattern.content.as_ref()?.split('/').skip(1).filter(|name| !name.is_empty());
        let literal = names.take_while(|&name| !name.contains(['*', '?', '[', '\\']) && name != "..");
        Some(literal.fold(root.to_owned(), |path, name| path.join(name)))
    }

    pub fn at(verdict: Verdict, text: String, source: &Arc<Source>, line: usize, span: Range<usize>) -> Self {
        let pattern = Pattern::parse(&text);
        let dormant = crate::defect::is_skipped(&pattern, verdict).then_some(Dormancy::Malformed);
        Self { id: RuleId::fresh(), text, verdict, pattern, source: source.clone(), line, span, dormant }
    }
}

/// Why a written rule is not in force.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Dormancy {
    /// The host skips this one rule.
    Malformed,
    /// The host drops the file, or of a managed file the `permissions` block.
    DroppedFile,
    /// A later key of the same name replaces its list.
    DuplicateKey,
    Untrusted,
    ManagedOnly,
    /// It is in the settings of a folder above the one in which the host starts.
    FolderAbove,
    /// It is in a managed file, and a server or a device profile delivers a policy in its place.
    Superseded,
    /// It is in the cached policy of a server that the host does not ask.
    NotServed,
}

impl fmt::Display for Dormancy {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(match self {
            Self::Malformed => "Claude Code skips this rule",
            Self::DroppedFile => "Claude Code drops the file",
            Self::DuplicateKey => "a later key of the same name replaces its list",
            Self::Untrusted => "the project is not trusted",
            Self::ManagedOnly => "the managed settings allow only their own rules",
            Self::FolderAbove => "Claude Code does not read the settings of the folders above",
            Self::Superseded => "Claude Code uses the policy that your organisation delivers in its place",
            Self::NotServed => {
                "Claude Code uses this cached policy only when it is sound and Anthropic's API is used"
            }
        })
    }
}
