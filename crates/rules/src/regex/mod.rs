//! Rules whose tool name and content are JavaScript patterns.

mod matcher;
mod outline;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

pub use self::matcher::{Match, Regex};
use crate::{Dormancy, Pattern, Rule, RuleId, Source, Specifier, Verdict};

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
    pub dormant: Option<Dormancy>,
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
                id: RuleId::fresh(),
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
