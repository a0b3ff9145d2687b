//! One settings file, read as the host reads it, with positions.

mod hook_schema;
mod keys;
mod outline;
mod schema;
mod shape;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jsonc_parser::ast::Value;

pub use self::hook_schema::is_other_hook_event;
pub use self::keys::{Hook, Keys};
pub use self::outline::Member;
use crate::json::{self, Document};
use crate::regex::{self, RegexBlock};
use crate::text::{Lines, line_at, read_bytes};
use crate::{Dormancy, Rule, Scope, Source, Verdict};

/// The largest settings file that is read, in bytes.
pub const SETTINGS_LIMIT: u64 = 16 << 20;

#[derive(Clone, Debug)]
pub struct SettingsFile {
    pub source: Arc<Source>,
    /// Every byte, a byte order mark too: spans count from here.
    pub text: String,
    pub flaw: Option<Flaw>,
    /// In the order written, whether in force or not.
    pub rules: Vec<Rule>,
    /// As written, even if the file is dropped.
    pub keys: Keys,
    pub regex: RegexBlock,
    /// Why the host does not read the file at all.
    pub unread: Option<Dormancy>,
}

/// What makes the host discard a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flaw {
    pub kind: FlawKind,
    pub cause: String,
    /// 0 if the file could not be opened.
    pub line: usize,
    pub span: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlawKind {
    /// There is a file, but no telling what rules it holds.
    Unreadable,
    /// Not strict JSON, but its rules could be read.
    Syntax,
    /// A value that the host does not accept.
    Value,
    /// The same in a managed file, of which the host drops only the keys at fault.
    ManagedValue,
}

impl SettingsFile {
    /// `None` if there is no such file.
    pub fn load(scope: Scope, path: &Path) -> Option<Self> {
        match read_bytes(path, SETTINGS_LIMIT) {
            Ok(bytes) => Some(Self::parse(scope, path, decode(bytes))),
            Err(error) if error.is_missing() => None,
            Err(error) => Some(Self::unreadable(scope, path, &error.cause)),
        }
    }

    pub(crate) fn unreadable(scope: Scope, path: &Path, cause: &std::io::Error) -> Self {
        let flaw = Flaw { kind: FlawKind::Unreadable, cause: cause.to_string(), line: 0, span: 0..0 };
        Self { flaw: Some(flaw), ..Self::parse(scope, path, "") }
    }

    pub fn parse(scope: Scope, path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        Self::from_source(Source { scope, path: Some(path.into()) }, text.into())
    }

    /// Rules as if given on the command line.
    pub fn from_rules(rules: impl IntoIterator<Item = (Verdict, impl Into<String>)>) -> Self {
        let mut file = Self::from_source(Source { scope: Scope::Flag, path: None }, String::new());
        let rule = |(verdict, text): (Verdict, _)| Rule::at(verdict, Into::into(text), &file.source, 0, 0..0);
        file.rules = rules.into_iter().map(rule).collect();
        file
    }

    pub fn from_source(source: Source, text: String) -> Self {
        let source = Arc::new(source);
        let document = Document::parse(&text);
        let flaw = find_flaw(&document, &text, source.scope);
        let (mut rules, mut keys, mut regex) = (Vec::new(), Keys::default(), RegexBlock::default());
        if let Some(root) = &document.root {
            rules = read_rules(root, &document, &text, &source);
            regex = regex::read(root, &document, &text, &source);
            keys = Keys::read(root, &document, &text);
            keys.hooks_are_refused = flaw.is_some() && hook_schema::misfit(root).is_some();
        }
        if flaw.as_ref().is_some_and(|flaw| flaw.kind != FlawKind::ManagedValue) {
            for rule in &mut rules {
                rule.dormant.get_or_insert(Dormancy::DroppedFile);
            }
        }
        Self { source, flaw, rules, keys, regex, text, unread: None }
    }

    /// The file as one that the host does not read, with only what restricts left in it.
    pub(crate) fn set_aside(mut self, why: Dormancy) -> Self {
        self.rules.retain(|rule| rule.verdict.restricts() && rule.dormant != Some(Dormancy::Malformed));
        self.rules.iter_mut().for_each(|rule| rule.dormant = Some(why));
        self.regex.rules.retain(|rule| rule.verdict.restricts());
        Self { unread: Some(why), ..self }
    }

    pub fn scope(&self) -> Scope {
        self.source.scope
    }

    pub fn path(&self) -> Option<&Path> {
        self.source.path.as_deref()
    }

    /// Whether the host takes nothing at all from the file.
    pub fn is_dropped(&self) -> bool {
        self.flaw.as_ref().is_some_and(|flaw| flaw.kind != FlawKind::ManagedValue)
    }

    pub fn is_unreadable(&self) -> bool {
        self.flaw.as_ref().is_some_and(|flaw| flaw.kind == FlawKind::Unreadable)
    }

    /// The whole content, for the keys that [`Keys`] lacks. Parsed anew on each call.
    pub fn value(&self) -> serde_json::Value {
        Document::parse(&self.text).root.map(Into::into).unwrap_or_default()
    }

    /// The span of the value at a path of keys, such as `["permissions", "defaultMode"]`.
    pub fn span_of(&self, keys: &[&str]) -> Option<Range<usize>> {
        let document = Document::parse(&self.text);
        let value = keys.iter().try_fold(document.root.as_ref()?, |value, key| json::get(value, key))?;
        Some(document.span(value))
    }

    /// One sentence on the flaw, if there is one: line, cause, and the deny rules that it costs.
    pub fn warning(&self) -> Option<String> {
        let flaw = self.flaw.as_ref()?;
        let place =
            if flaw.line == 0 { self.source.to_string() } else { format!("{}:{}", self.source, flaw.line) };
        let is_lost =
            |rule: &&Rule| rule.verdict == Verdict::Deny && rule.dormant == Some(Dormancy::DroppedFile);
        let lost = match self.rules.iter().filter(is_lost).count() {
            _ if self.is_unreadable() => "any deny rules in it are".to_owned(),
            1 => "1 deny rule is".to_owned(),
            count => format!("{count} deny rules are"),
        };
        let effect = match (self.is_dropped(), self.scope()) {
            (false, _) => "ignores that setting",
            (true, Scope::Managed) => "ignores the whole file, and may refuse to start",
            (true, _) => "ignores the whole file",
        };
        Some(format!("{place}: {}. Claude Code {effect}; {lost} lost", flaw.cause))
    }
}

/// The host reads UTF-8, putting up with stray bytes, and the UTF-16 that Windows PowerShell writes.
fn decode(bytes: Vec<u8>) -> String {
    if let [0xff, 0xfe, ..] = bytes[..] {
        let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
        return String::from_utf16_lossy(&units);
    }
    String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into())
}

fn find_flaw(document: &Document, text: &str, scope: Scope) -> Option<Flaw> {
    let flaw =
        |kind, cause, span: Range<usize>| Some(Flaw { kind, cause, line: line_at(text, span.start), span });
    if let Some(error) = &document.error {
        let kind = if document.root.is_some() { FlawKind::Syntax } else { FlawKind::Unreadable };
        return flaw(kind, error.cause.clone(), error.span.clone());
    }
    let root = document.root.as_ref()?;
    if root.as_object().is_none() {
        return flaw(FlawKind::Value, "the settings must be an object".to_owned(), document.span(root));
    }
    let misfit = schema::misfit(root).or_else(|| hook_schema::misfit(root))?;
    let kind = if scope == Scope::Managed { FlawKind::ManagedValue } else { FlawKind::Value };
    flaw(kind, misfit.to_string(), document.span(&misfit.range))
}

fn read_rules(root: &Value, document: &Document, text: &str, source: &Arc<Source>) -> Vec<Rule> {
    let (mut rules, mut lines) = (Vec::new(), Lines::new(text));
    let current_block = json::get(root, "permissions");
    for block in json::all(root, "permissions") {
        let current_lists = Verdict::ALL.map(|verdict| json::get(current_block?, verdict.as_str()));
        for (key, list) in json::entries(block) {
            let Some(verdict) = Verdict::ALL.into_iter().find(|verdict| verdict.as_str() == key) else {
                continue;
            };
            let replaced = !current_lists.iter().flatten().any(|&current| std::ptr::eq(current, list));
            // Even a managed file loses a list that is none, and its allow rules with a lost deny or ask.
            let mut needed =
                current_lists.iter().flatten().filter(|_| verdict == Verdict::Allow).chain([&list]);
            let withheld = needed.any(|list| list.as_array().is_none()).then_some(Dormancy::DroppedFile);
            rules.reserve(json::one_or_many(list).len());
            for entry in json::one_or_many(list) {
                let Some(rule) = json::text(entry) else { continue };
                let span = document.span(entry);
                let mut rule = Rule::at(verdict, rule.to_owned(), source, lines.at(span.start), span);
                rule.dormant = rule.dormant.or(replaced.then_some(Dormancy::DuplicateKey)).or(withheld);
                rules.push(rule);
            }
        }
    }
    rules
}
