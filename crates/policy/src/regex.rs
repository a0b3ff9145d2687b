//! The `regexPermissions` block: rules whose tool name and content are JavaScript patterns.
//!
//! The host ignores the block; the guard decides with it.

use std::ops::Range;
use std::sync::Arc;

use jsonc_parser::ast::Value;
pub use sayso_rules::regex::*;

use crate::json::{self, Document};
use crate::text::Lines;
use crate::{Policy, Source, Verdict, did_you_mean};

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

impl Policy {
    /// The regex rules that count. Deny and ask rules do even without a reason or in a dropped file.
    ///
    /// An allow rule also needs [`Policy::may_grant`] for its scope: ask once it has matched.
    pub fn regex_rules(&self, verdict: Verdict) -> impl Iterator<Item = &RegexRule> {
        let needs_reason = self.files().iter().any(|file| file.regex.options.require_reason);
        let files = self.files().iter().chain(self.unread_files());
        let files = files.filter(move |file| verdict.restricts() || !file.is_dropped());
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
            let flags = json::text_of(entry, "flags").unwrap_or_default();
            let mut rule = RegexRule::new(verdict, text.trim(), flags, self.source);
            rule.reason =
                json::text_of(entry, "reason").filter(|reason| !reason.trim().is_empty()).map(str::to_owned);
            (rule.line, rule.span) = (self.lines.at(span.start), span);
            self.block.rules.push(rule);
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
