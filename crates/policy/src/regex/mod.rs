//! The `regexPermissions` block: rules whose tool name and content are JavaScript patterns.
//!
//! The host ignores the block; the guard decides with it.

mod matcher;
mod outline;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use jsonc_parser::ast::Value;

pub use self::matcher::{Match, Regex};
use crate::json::{self, Document};
use crate::text::Lines;
use crate::{Dormancy, Pattern, Policy, Rule, Source, Specifier, Verdict, did_you_mean};

pub const KEY: &str = "regexPermissions";
const BLOCK_KEYS: [&str; 6] =
    ["allow", "ask", "deny", "requireReason", "suggestOnPassthrough", "guardNativePermissions"];
const RULE_KEYS: [&str; 3] = ["rule", "reason", "flags"];

/// One file's block.
#[derive(Clone, Debug, Default)]
pub struct RegexBlock {
    pub rules: Vec<RegexRule>,
    pub options: RegexOptions,
    /// Unknown keys, and entries that are no rule. A pattern's faults show in [`RegexRule::error`].
    pub problems: Vec<Problem>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegexOptions {
    pub require_reason: bool,
    pub suggest_on_passthrough: bool,
    pub guard_native: GuardNative,
}

/// What `guardNativePermissions` does with the patterned allow rules of the local file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum GuardNative {
    #[default]
    Off,
    /// `true`
    Remove,
    /// `"auto"`
    Convert,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub message: String,
    pub line: usize,
    pub span: Range<usize>,
}

#[derive(Clone, Debug)]
pub struct RegexRule {
    pub text: String,
    pub verdict: Verdict,
    pub reason: Option<String>,
    /// The pattern for the tool's name, which must match all of it.
    pub tool: String,
    /// `None` for a rule that only names tools.
    pub content: Option<Regex>,
    pub source: Arc<Source>,
    pub line: usize,
    pub span: Range<usize>,
    /// For a name that is more than plain alternatives.
    tool_regex: Option<Regex>,
    dormant: Option<Dormancy>,
    as_rule: OnceLock<Box<Rule>>,
}

impl RegexRule {
    pub fn new(verdict: Verdict, text: &str, flags: &str, source: &Arc<Source>) -> Self {
        let open =
            if text.starts_with('(') { text.find(")(").map(|close| close + 1) } else { text.find('(') };
        let (tool, rest) = text.split_at(open.unwrap_or(text.len()));
        // Left unclosed, the parenthesis stays in the pattern and makes it a broken one.
        let content = rest.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(rest);
        let is_plain = tool.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-|".contains(&byte));
        Self {
            text: text.to_owned(),
            verdict,
            reason: None,
            tool: tool.to_owned(),
            content: open.map(|_| Regex::new(content, flags)),
            source: source.clone(),
            line: 0,
            span: 0..0,
            as_rule: OnceLock::new(),
            tool_regex: (!is_plain).then(|| Regex::new(&format!("^(?:{tool})$"), "")),
            dormant: (open.is_some() && content.is_empty() && !verdict.restricts())
                .then_some(Dormancy::Malformed),
        }
    }

    /// In the form in which a decision names a rule. Its pattern matches nothing.
    pub fn as_rule(&self) -> &Rule {
        self.as_rule.get_or_init(|| {
            Box::new(Rule {
                text: self.text.clone(),
                verdict: self.verdict,
                pattern: Pattern { tool: self.tool.clone(), content: None, specifier: Specifier::Name },
                source: self.source.clone(),
                line: self.line,
                span: self.span.clone(),
                dormant: self.dormant,
            })
        })
    }

    pub fn matches_tool(&self, tool: &str) -> Match {
        match &self.tool_regex {
            Some(regex) => regex.test(tool),
            None => self.tool.split('|').any(|name| name == tool).into(),
        }
    }

    /// `content` is the call's [`subject`], or a part of it. A call without one meets only bare names.
    pub fn matches(&self, tool: &str, content: Option<&str>) -> Match {
        match (self.matches_tool(tool), &self.content, content) {
            (Match::Yes, Some(regex), Some(content)) => regex.test(content),
            (Match::Yes, Some(_), None) => Match::No,
            (by_name, ..) => by_name,
        }
    }

    /// Why a pattern of the rule is none. This compiles them.
    pub fn error(&self) -> Option<&str> {
        self.tool_regex.iter().chain(&self.content).find_map(Regex::error)
    }
}

/// The fields of a tool's input of which the first that is there is matched.
pub fn subject(tool: &str) -> &'static [&'static str] {
    match tool {
        "Bash" => &["command"],
        "Edit" | "Write" | "Read" => &["file_path"],
        "WebFetch" => &["url"],
        "Grep" | "Glob" => &["pattern"],
        "WebSearch" => &["query"],
        _ => &["command", "file_path", "url", "pattern", "query"],
    }
}

impl Policy {
    /// The regex rules that count. Deny and ask rules do even without a reason or in a dropped file.
    ///
    /// An allow rule also needs [`Policy::may_grant`] for its scope: ask once it has matched.
    pub fn regex_rules(&self, verdict: Verdict) -> impl Iterator<Item = &RegexRule> {
        let needs_reason = self.files().iter().any(|file| file.regex.options.require_reason);
        let files = self.files().iter().filter(move |file| verdict.restricts() || !file.is_dropped());
        let rules = files.filter(|file| !self.shuts_out(file.scope())).flat_map(|file| &file.regex.rules);
        rules.filter(move |rule| {
            let may_allow = || rule.dormant.is_none() && (!needs_reason || rule.reason.is_some());
            rule.verdict == verdict && (verdict.restricts() || may_allow())
        })
    }

    /// Each option is on if any file turns it on.
    pub fn regex_options(&self) -> RegexOptions {
        self.files().iter().map(|file| file.regex.options).fold(RegexOptions::default(), |all, one| {
            RegexOptions {
                require_reason: all.require_reason || one.require_reason,
                suggest_on_passthrough: all.suggest_on_passthrough || one.suggest_on_passthrough,
                guard_native: all.guard_native.max(one.guard_native),
            }
        })
    }
}

pub(crate) fn read(root: &Value, document: &Document, text: &str, source: &Arc<Source>) -> RegexBlock {
    let mut reader = Reader { block: RegexBlock::default(), document, source, lines: Lines::new(text) };
    for (key, block) in json::entries(root) {
        if key == KEY {
            reader.read_block(block, json::get(root, KEY).is_some_and(|last| std::ptr::eq(last, block)));
        } else if key.starts_with(['r', 'R']) && did_you_mean(key, [KEY]).is_some() {
            reader.unknown_key(key, block, &[KEY]);
        }
    }
    reader.block
}

struct Reader<'a> {
    block: RegexBlock,
    document: &'a Document<'a>,
    source: &'a Arc<Source>,
    lines: Lines<'a>,
}

impl Reader<'_> {
    fn read_block(&mut self, block: &Value, is_last: bool) {
        if block.as_object().is_none() {
            self.problem(block, format!("`{KEY}` must be an object"));
        }
        let last_allow = json::get(block, "allow").filter(|_| is_last);
        for (key, value) in json::entries(block) {
            let flag = value.as_boolean_lit().map(|flag| flag.value);
            let options = &mut self.block.options;
            match (key, flag) {
                ("allow", _) if !last_allow.is_some_and(|last| std::ptr::eq(last, value)) => {
                    self.problem(value, "a later key of the same name replaces this list".to_owned());
                }
                ("allow", _) => self.read_list(Verdict::Allow, value),
                ("ask", _) => self.read_list(Verdict::Ask, value),
                ("deny", _) => self.read_list(Verdict::Deny, value),
                ("requireReason", Some(on)) => options.require_reason = on,
                ("suggestOnPassthrough", Some(on)) => options.suggest_on_passthrough = on,
                ("guardNativePermissions", Some(on)) => {
                    options.guard_native = if on { GuardNative::Remove } else { GuardNative::Off }
                }
                ("guardNativePermissions", _) if json::text(value) == Some("auto") => {
                    options.guard_native = GuardNative::Convert
                }
                ("guardNativePermissions", _) => {
                    self.problem(value, format!("`{key}` must be true, false or \"auto\""))
                }
                ("requireReason" | "suggestOnPassthrough", _) => {
                    self.problem(value, format!("`{key}` must be true or false"))
                }
                _ => self.unknown_key(key, value, &BLOCK_KEYS),
            }
        }
    }

    fn read_list(&mut self, verdict: Verdict, list: &Value) {
        if list.as_array().is_none() {
            self.problem(list, format!("`{verdict}` must be a list"));
            if !verdict.restricts() {
                return;
            }
        }
        for entry in json::one_or_many(list) {
            for (key, value) in json::entries(entry).filter(|(key, _)| !RULE_KEYS.contains(key)) {
                self.unknown_key(key, value, &RULE_KEYS);
            }
            let Some(text) = json::text(entry).or_else(|| json::text_of(entry, "rule")) else {
                self.problem(
                    entry,
                    "a regex rule is a string, or an object with a string under `rule`".to_owned(),
                );
                continue;
            };
            let span = self.document.span(entry);
            self.block.rules.push(RegexRule {
                reason: json::text_of(entry, "reason")
                    .filter(|reason| !reason.trim().is_empty())
                    .map(str::to_owned),
                line: self.lines.at(span.start),
                span,
                ..RegexRule::new(
                    verdict,
                    text.trim(),
                    json::text_of(entry, "flags").unwrap_or_default(),
                    self.source,
                )
            });
        }
    }

    fn unknown_key(&mut self, key: &str, value: &Value, known: &[&str]) {
        if !key.starts_with(['$', '_', '/']) {
            let hint =
                did_you_mean(key, known.iter().copied()).map(|meant| format!("; did you mean `{meant}`?"));
            self.problem(value, format!("unknown key `{key}`{}", hint.unwrap_or_default()));
        }
    }

    fn problem(&mut self, value: &Value, message: String) {
        let span = self.document.span(value);
        self.block.problems.push(Problem { message, line: self.lines.at(span.start), span });
    }
}
