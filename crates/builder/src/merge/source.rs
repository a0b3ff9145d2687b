//! A file of rules: a settings file, a permissions block, or lines of `deny|ask|allow RULE`.

use std::path::{Path, PathBuf};

use sayso_policy::{BOM, ReadError, SETTINGS_LIMIT, Verdict, parse_json, read_text};
use serde_json::{Map, Value};

#[derive(Clone, Debug, Default)]
pub struct RuleSource {
    pub path: PathBuf,
    /// In the file's order, trimmed, and not yet checked.
    pub rules: Vec<(Verdict, String)>,
}

#[derive(Debug, thiserror::Error)]
pub enum SourceError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("{}: {cause}", path.display())]
    Json { path: PathBuf, cause: String },
    #[error("{}:{line}: expected `deny`, `ask` or `allow` and then a rule", path.display())]
    Line { path: PathBuf, line: usize },
    #[error("{}: its lines end in a bare carriage return; end them with LF or CRLF", path.display())]
    LineEnds { path: PathBuf },
}

impl RuleSource {
    pub fn read(path: &Path) -> Result<Self, SourceError> {
        Self::parse(path, &read_text(path, SETTINGS_LIMIT)?)
    }

    pub fn parse(path: &Path, text: &str) -> Result<Self, SourceError> {
        let (path, text) = (path.to_owned(), text.trim_start_matches(BOM));
        let is_json = text.trim_start().starts_with(['{', '[', '/']);
        let rules = match is_json {
            true => from_json(text).map_err(|cause| SourceError::Json { path: path.clone(), cause })?,
            false if text.lines().any(|line| line.trim().contains('\r')) => {
                return Err(SourceError::LineEnds { path });
            }
            false => from_lines(text).map_err(|line| SourceError::Line { path: path.clone(), line })?,
        };
        Ok(Self { path, rules })
    }

    pub fn list(&self, verdict: Verdict) -> impl Iterator<Item = &str> {
        self.rules.iter().filter(move |rule| rule.0 == verdict).map(|rule| rule.1.as_str())
    }
}

fn from_json(text: &str) -> Result<Vec<(Verdict, String)>, String> {
    let document: Map<String, Value> = parse_json(text).map_err(|error| error.to_string())?;
    let block = match get(&document, "permissions")? {
        Some(block) => block.as_object().ok_or("`permissions` must be an object")?,
        None => &document,
    };
    let mut rules = Vec::new();
    for verdict in Verdict::ALL {
        let Some(list) = get(block, verdict.as_str())? else { continue };
        let texts: Vec<String> = serde_json::from_value(list.clone())
            .map_err(|_| format!("`{verdict}` must be a list of strings"))?;
        rules.extend(texts.iter().map(|text| (verdict, text.trim().to_owned())));
    }
    Ok(rules)
}

/// A key in another case or with blanks is refused: passing over it would lose its rules unnoticed.
fn get<'v>(object: &'v Map<String, Value>, key: &str) -> Result<Option<&'v Value>, String> {
    match object.keys().find(|other| *other != key && other.trim().eq_ignore_ascii_case(key)) {
        Some(other) => Err(format!("Claude Code ignores the key `{other}`; write `{key}`")),
        None => Ok(object.get(key)),
    }
}

/// Fails with the number of a bad line.
fn from_lines(text: &str) -> Result<Vec<(Verdict, String)>, usize> {
    let lines =
        (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
    let rule = |line: &str| {
        let (word, rest) = line.split_once(char::is_whitespace)?;
        let verdict = Verdict::ALL.into_iter().find(|verdict| word.eq_ignore_ascii_case(verdict.as_str()))?;
        Some((verdict, without_comment(rest).trim().to_owned())).filter(|(_, rule)| !rule.is_empty())
    };
    lines.map(|(number, line)| rule(line).ok_or(number)).collect()
}

/// A `#` inside a rule's parentheses belongs to the rule.
fn without_comment(text: &str) -> &str {
    let opens = text.find('(').unwrap_or(text.len());
    let starts_comment = |&at: &usize| at <= opens || text[..at].trim_end().ends_with(')');
    text.match_indices('#').map(|(at, _)| at).find(starts_comment).map_or(text, |at| &text[..at])
}
