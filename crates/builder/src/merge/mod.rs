//! Joins the rules of several files into one set, and says what was at odds.

mod order;
mod source;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use sayso_policy::edit::{self, EditError};
use sayso_policy::{DefectKind, Pattern, Verdict, defect, tools};
use serde::Serialize;

pub(crate) use order::{is_exception, restricts_exception};
pub use source::{RuleSource, SourceError};

#[derive(Debug, Serialize)]
pub struct Merged {
    pub sources: Vec<PathBuf>,
    pub current: Option<PathBuf>,
    pub merged: Lists<Vec<String>>,
    pub diff: Lists<Changes>,
    pub findings: Vec<Conflict>,
}

#[derive(Debug, Serialize)]
pub struct Lists<T> {
    deny: T,
    ask: T,
    allow: T,
}

#[derive(Debug, Serialize)]
pub struct Changes {
    pub added: Vec<String>,
    pub removed: Vec<String>,
}

/// Something in the sources that a person should settle.
#[derive(Debug, Serialize)]
pub struct Conflict {
    #[serde(rename = "rule")]
    pub kind: String,
    pub list: Verdict,
    pub item: String,
    pub detail: String,
}

impl<T> Lists<T> {
    fn new(mut each: impl FnMut(Verdict) -> T) -> Self {
        Self { deny: each(Verdict::Deny), ask: each(Verdict::Ask), allow: each(Verdict::Allow) }
    }

    pub fn get(&self, verdict: Verdict) -> &T {
        match verdict {
            Verdict::Deny => &self.deny,
            Verdict::Ask => &self.ask,
            Verdict::Allow => &self.allow,
        }
    }
}

impl Merged {
    /// The text of the current settings with the merged lists in it. All else stays byte for byte.
    pub fn settings(&self, current: &str) -> Result<String, EditError> {
        Verdict::ALL.into_iter().try_fold(current.to_owned(), |text, verdict| {
            let rules = self.merged.get(verdict);
            match rules.is_empty() && self.diff.get(verdict).removed.is_empty() {
                true if text.trim().is_empty() && verdict == Verdict::Allow => Ok("{}\n".to_owned()),
                true => Ok(text),
                false => edit::set_key(&text, &["permissions", verdict.as_str()], &rules.as_slice().into()),
            }
        })
    }
}

/// With `replace`, the rules of `current` are only compared with.
pub fn merge(current: Option<&RuleSource>, added: &[RuleSource], replace: bool) -> Merged {
    let sources: Vec<&RuleSource> = current.filter(|_| !replace).into_iter().chain(added).collect();
    let mut merger = Merger { sources: &sources, origins: HashMap::new(), findings: Vec::new() };
    let merged = Lists::new(|verdict| merger.list(verdict));
    for rule in merged.allow.iter().filter(|rule| is_broad(rule)) {
        let origin = merger.origins[&(Verdict::Allow, rule.as_str())].display();
        merger.report(
            "broad-allow",
            Verdict::Allow,
            rule,
            format!("covers a whole tool or server (from {origin})"),
        );
    }
    let diff = Lists::new(|verdict| {
        let old: BTreeSet<&str> = current.iter().flat_map(|current| current.list(verdict)).collect();
        let new: BTreeSet<&str> = merged.get(verdict).iter().map(String::as_str).collect();
        let only_in =
            |one: &BTreeSet<&str>, other| one.difference(other).map(|&rule| rule.to_owned()).collect();
        Changes { added: only_in(&new, &old), removed: only_in(&old, &new) }
    });
    for rule in diff.deny.removed.iter().filter(|rule| replace && !is_exception(rule)) {
        merger.report("deny-removed", Verdict::Deny, rule, "no source has it".to_owned());
    }
    Merged {
        sources: sources.iter().map(|source| source.path.clone()).collect(),
        current: current.map(|current| current.path.clone()),
        findings: merger.findings,
        merged,
        diff,
    }
}

struct Merger<'a> {
    sources: &'a [&'a RuleSource],
    /// The first source of each rule.
    origins: HashMap<(Verdict, &'a str), &'a Path>,
    findings: Vec<Conflict>,
}

impl<'a> Merger<'a> {
    /// Stricter lists must be made first.
    fn list(&mut self, verdict: Verdict) -> Vec<String> {
        let sources = self.sources;
        let kept = |source: &&'a RuleSource| {
            source.list(verdict).filter(|rule| self.keeps(source, verdict, rule)).collect()
        };
        order::joined(sources.iter().map(kept).collect())
    }

    fn keeps(&mut self, source: &'a RuleSource, verdict: Verdict, rule: &'a str) -> bool {
        let here = source.path.display();
        let names_no_tool =
            !rule.starts_with(|c: char| c.is_ascii_uppercase() || c == '*') && !rule.starts_with("mcp__");
        if let Some(defect) =
            defect(rule, verdict).filter(|defect| defect.kind == DefectKind::Malformed || names_no_tool)
        {
            self.report("malformed-rule", verdict, rule, format!("from {here}: {defect}"));
            return false;
        }
        let is_new = !self.origins.contains_key(&(verdict, rule));
        self.origins.entry((verdict, rule)).or_insert(&source.path);
        let (kind, detail) = if is_exception(rule) {
            let mut others =
                self.sources.iter().filter(|other| verdict.restricts() && other.path != source.path);
            let Some(other) = others.find(|other| restricts_exception(other.list(verdict), rule)) else {
                return true;
            };
            (
                "conflict-exception".to_owned(),
                format!("an exception in {here}, but not in {}; dropped", other.path.display()),
            )
        } else {
            let mut stricter = Verdict::ALL.into_iter().filter(|&other| other > verdict);
            let Some((kept, there)) =
                stricter.find_map(|other| Some((other, self.origins.get(&(other, rule))?)))
            else {
                return true;
            };
            let detail = format!(
                "{} in {here}, {} in {}; kept {kept}",
                participle(verdict),
                participle(kept),
                there.display()
            );
            (format!("conflict-{verdict}-{kept}"), detail)
        };
        if is_new {
            self.report(&kind, verdict, rule, detail);
        }
        false
    }

    fn report(&mut self, kind: &str, list: Verdict, item: &str, detail: String) {
        self.findings.push(Conflict { kind: kind.to_owned(), list, item: item.to_owned(), detail });
    }
}

fn participle(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Allow => "allowed",
        Verdict::Ask => "ask",
        Verdict::Deny => "denied",
    }
}

/// Whether an allow rule covers a whole tool or server.
fn is_broad(rule: &str) -> bool {
    let pattern = Pattern::parse(rule);
    if let Some((_, tool)) = tools::mcp_parts(&pattern.tool) {
        return tool.is_none_or(|tool| tool == "*");
    }
    let is_everything = |content: &str| {
        let content = content.strip_prefix("domain").unwrap_or(content);
        content.contains('*') && content.chars().all(|c| "*:/.~".contains(c))
    };
    let is_powerful = matches!(
        &*pattern.tool,
        "Bash" | "PowerShell" | "Read" | "Edit" | "Write" | "WebFetch" | "WebSearch"
    );
    is_powerful && pattern.content.as_deref().is_none_or(is_everything)
}
