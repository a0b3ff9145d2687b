//! Edits by position, for what a path of keys can't name: one of two equal rules, a repeated key, a flaw.

use std::collections::HashSet;
use std::ops::Range;

use jsonc_parser::ast::Value as Node;
use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};
use serde_json::Value;

use super::json::container;
use super::layout::Layout;
use crate::json::{self, Document};
use crate::{BOM, FlawKind, Mode, SettingsFile, Verdict, did_you_mean, surrogates};

/// Of spans that overlap, only the first is replaced.
pub fn replace_spans(text: &str, mut replacements: Vec<(Range<usize>, &str)>) -> String {
    replacements.sort_by_key(|(span, _)| span.start);
    let (mut new, mut copied) = (String::with_capacity(text.len()), 0);
    for (span, replacement) in replacements {
        if span.start >= copied {
            new.extend([&text[copied..span.start], replacement]);
            copied = span.end;
        }
    }
    new + &text[copied..]
}

/// The text for `rules` in the place of the list entry at `span`: one to a line, if that entry starts a line.
pub fn spell_entries(text: &str, span: &Range<usize>, rules: &[String]) -> String {
    let before = text[..span.start].trim_end_matches([' ', '\t']);
    let newline = ["\r\n", "\n"].into_iter().find(|newline| before.ends_with(newline));
    let gap = newline.map_or(" ", |newline| &text[before.len() - newline.len()..span.start]);
    Vec::from_iter(rules.iter().map(|rule| Value::from(rule.as_str()).to_string())).join(&format!(",{gap}"))
}

/// Removes the list entries and the keys that start at these bytes.
pub fn remove_members(text: &str, starts: &[usize]) -> String {
    let mut cuts = Vec::new();
    let document = Document::parse(text);
    if let Some(root) = &document.root {
        plan_cuts(&document, root, &starts.iter().copied().collect(), &mut Vec::new(), &mut cuts);
    }
    cuts.into_iter().fold(text.to_owned(), |text, (way, keep)| {
        let document = Document::parse(&text);
        let Some(root) = &document.root else { return text };
        let node = way.iter().fold(root, |node, &index| children(node)[index]);
        Layout::of(&text, &container(&document, root)).retain(&container(&document, node), &keep)
    })
}

/// For each container, the way to it and what it keeps. Inner ones come first, so that the ways hold.
fn plan_cuts(
    document: &Document,
    node: &Node,
    starts: &HashSet<usize>,
    way: &mut Vec<usize>,
    cuts: &mut Vec<(Vec<usize>, Vec<bool>)>,
) {
    for (index, child) in children(node).into_iter().enumerate() {
        way.push(index);
        plan_cuts(document, child, starts, way, cuts);
        way.pop();
    }
    let keep: Vec<bool> =
        container(document, node).members.iter().map(|span| !starts.contains(&span.start)).collect();
    if keep.contains(&false) {
        cuts.push((way.clone(), keep));
    }
}

fn children<'v, 'a>(node: &'v Node<'a>) -> Vec<&'v Node<'a>> {
    json::entries(node).map(|(_, value)| value).chain(json::elements(node)).collect()
}

/// The text without its first flaw, where the author's meaning is plain: comments, trailing commas,
/// a list written as a string or null, a misspelt mode.
pub fn without_flaw(file: &SettingsFile) -> Option<String> {
    let flaw = file.flaw.as_ref()?;
    if matches!(flaw.kind, FlawKind::Syntax | FlawKind::Unreadable) {
        return Some(without_extras(&file.text)?).filter(|text| Document::parse(text).error.is_none());
    }
    let written = &file.text[flaw.span.clone()];
    let is_at = |key: &str| file.span_of(&["permissions", key]).as_ref() == Some(&flaw.span);
    let is_list = Verdict::ALL.map(Verdict::as_str).into_iter().chain(["additionalDirectories"]).any(is_at);
    let new = match serde_json::from_str(written).ok()? {
        Value::Null if is_list => "[]".to_owned(),
        Value::String(_) if is_list => format!("[{written}]"),
        Value::String(mode) if is_at("defaultMode") => {
            format!("\"{}\"", did_you_mean(&mode, Mode::ALL.map(Mode::as_str))?)
        }
        _ => return None,
    };
    Some(replace_spans(&file.text, vec![(flaw.span.clone(), &new)]))
}

fn without_extras(text: &str) -> Option<String> {
    let body = text.strip_prefix(BOM).unwrap_or(text);
    let mended = surrogates::mended(body);
    let mut scanner = Scanner::new(mended.as_deref().unwrap_or(body), &ScannerOptions::default());
    let (mut cuts, mut comma) = (Vec::new(), None);
    while let Some(token) = scanner.scan().ok()? {
        let span = scanner.token_start()..scanner.token_end();
        match token {
            Token::CommentLine(_) | Token::CommentBlock(_) => {
                let before = body[..span.start].trim_end_matches([' ', '\t']);
                let line_before =
                    before.strip_suffix('\n').map(|rest| rest.strip_suffix('\r').unwrap_or(rest));
                let end = body[..span.end].trim_end_matches('\r').len();
                cuts.push((line_before.unwrap_or(before).len()..end, ""));
            }
            Token::Comma => comma = Some(span),
            Token::CloseBrace | Token::CloseBracket => cuts.extend(comma.take().map(|comma| (comma, ""))),
            _ => comma = None,
        }
    }
    Some(format!("{}{}", &text[..text.len() - body.len()], replace_spans(body, cuts)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Scope;

    #[test]
    fn members_go_from_several_containers_at_once() {
        let text = r#"{"a": 1, "b": ["x", "x", "y"], "a": 2}"#;
        let starts = [1, text.rfind(r#""x""#).unwrap()];
        assert_eq!(remove_members(text, &starts), r#"{"b": ["x", "y"], "a": 2}"#);
    }

    #[test]
    fn plain_flaws_are_mended() {
        let mended = |text: &str| without_flaw(&SettingsFile::parse(Scope::Project, "settings.json", text));
        let commented = "\u{feff}{\r\n  // why\r\n  \"a\": [\"//\", /* b */], // c\r\n}";
        assert_eq!(mended(commented).unwrap(), "\u{feff}{\r\n  \"a\": [\"//\"]\r\n}");
        assert_eq!(
            mended(r#"{"permissions": {"deny": "X"}}"#).unwrap(),
            r#"{"permissions": {"deny": ["X"]}}"#
        );
        assert_eq!(mended(r#"{"permissions": {"deny": ["X"}}"#), None);
    }
}
