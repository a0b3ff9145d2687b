//! Edits of a JSON text at a path of keys. In a list, a number such as `"0"` names an entry.

use jsonc_parser::ast::Value as Node;
use serde_json::{Value, json};

use super::layout::{Container, Layout};
use crate::json::{self, Document};
use crate::{BOM, line_at};

/// Why a text can't be changed safely.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct EditError {
    pub line: usize,
    pub cause: String,
}

/// The functions of this module take strict JSON. These methods do the same for either kind.
#[derive(Clone, Copy, Debug)]
pub enum Dialect {
    Strict,
    Commented,
}

pub fn set_key(text: &str, keys: &[&str], value: &Value) -> Result<String, EditError> {
    Dialect::Strict.set_key(text, keys, value)
}

pub fn remove_key(text: &str, keys: &[&str]) -> Result<String, EditError> {
    Dialect::Strict.remove_key(text, keys)
}

pub fn append(text: &str, keys: &[&str], entries: &[Value]) -> Result<String, EditError> {
    Dialect::Strict.append(text, keys, entries)
}

pub fn remove_entries(
    text: &str,
    keys: &[&str],
    unwanted: impl FnMut(&Value) -> bool,
) -> Result<String, EditError> {
    Dialect::Strict.remove_entries(text, keys, unwanted)
}

pub fn entries(text: &str, keys: &[&str]) -> Result<Vec<Value>, EditError> {
    Dialect::Strict.entries(text, keys)
}

impl Dialect {
    /// Sets a key, making the objects on the way to it. An equal value stays as it is spelled.
    pub fn set_key(self, text: &str, keys: &[&str], value: &Value) -> Result<String, EditError> {
        at(self, text, keys, |place| {
            Ok(match place.missing {
                [] if Value::from(place.node.clone()) == *value => text.to_owned(),
                [] => place.layout.replace(place.document.span(place.node), value),
                _ => place.create(value.clone()),
            })
        })
    }

    pub fn remove_key(self, text: &str, keys: &[&str]) -> Result<String, EditError> {
        let Some((&key, parents)) = keys.split_last() else { return Ok(text.to_owned()) };
        at(self, text, parents, |place| {
            let keep: Vec<bool> = json::entries(place.node).map(|(name, _)| name != key).collect();
            Ok(place.retain(&keep).unwrap_or_else(|| text.to_owned()))
        })
    }

    /// Adds entries at the end of a list, making it if need be.
    pub fn append(self, text: &str, keys: &[&str], entries: &[Value]) -> Result<String, EditError> {
        at(self, text, keys, |place| {
            if entries.is_empty() {
                return Ok(text.to_owned());
            }
            if !place.missing.is_empty() {
                return Ok(place.create(entries.into()));
            }
            place.expect_list(keys)?;
            let new: Vec<_> = entries.iter().map(|entry| (None, entry)).collect();
            Ok(place.layout.append(&container(place.document, place.node), &new))
        })
    }

    /// Takes the entries that `unwanted` picks out of a list. The list itself stays.
    pub fn remove_entries(
        self,
        text: &str,
        keys: &[&str],
        mut unwanted: impl FnMut(&Value) -> bool,
    ) -> Result<String, EditError> {
        at(self, text, keys, |place| {
            place.expect_list(keys)?;
            let keep: Vec<bool> =
                json::elements(place.node).iter().map(|entry| !unwanted(&entry.clone().into())).collect();
            Ok(place.retain(&keep).unwrap_or_else(|| text.to_owned()))
        })
    }

    /// The entries of a list; none if it is not there.
    pub fn entries(self, text: &str, keys: &[&str]) -> Result<Vec<Value>, EditError> {
        at(self, text, keys, |place| {
            place.expect_list(keys)?;
            Ok(json::elements(place.node).iter().cloned().map(Value::from).collect())
        })
    }
}

/// As far as a path of keys leads: the value there, and the keys that it lacks.
struct Place<'a> {
    text: &'a str,
    document: &'a Document<'a>,
    layout: Layout<'a>,
    node: &'a Node<'a>,
    missing: &'a [&'a str],
}

fn at<T>(
    dialect: Dialect,
    text: &str,
    keys: &[&str],
    edit: impl FnOnce(Place) -> Result<T, EditError>,
) -> Result<T, EditError> {
    let document = match dialect {
        Dialect::Strict => Document::parse(text),
        Dialect::Commented => Document::parse_commented(text),
    };
    let refuse = |offset, cause| Err(EditError { line: line_at(text, offset), cause });
    if let Some(error) = &document.error {
        return refuse(error.span.start, error.cause.clone());
    }
    let Some(root) = &document.root else {
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let bom = if text.starts_with(BOM) { BOM.to_string() } else { String::new() };
        // Nothing but comments can be left.
        let rest = &text[bom.len()..];
        let comments = if rest.trim().is_empty() { "" } else { rest };
        return at(dialect, &format!("{bom}{{}}{newline}{comments}"), keys, edit);
    };
    let (mut node, mut missing) = (root, keys);
    while let [key, rest @ ..] = missing {
        if let Some(entry) = key.parse().ok().and_then(|index: usize| json::elements(node).get(index)) {
            (node, missing) = (entry, rest);
            continue;
        }
        if node.as_object().is_none() {
            let name = keys[..keys.len() - missing.len()]
                .last()
                .map_or("the content".to_owned(), |key| format!("`{key}`"));
            return refuse(document.span(node).start, format!("{name} is not an object"));
        }
        let mut values = json::all(node, key);
        let Some(value) = values.next() else { break };
        if let Some(again) = values.next() {
            return refuse(document.span(again).start, format!("`{key}` is written twice"));
        }
        (node, missing) = (value, rest);
    }
    let layout = Layout::of(text, &container(&document, root));
    edit(Place { text, document: &document, layout, node, missing })
}

pub(super) fn container(document: &Document, node: &Node) -> Container {
    let members = match node {
        Node::Object(object) => object.properties.iter().map(|property| document.span(property)).collect(),
        other => json::elements(other).iter().map(|entry| document.span(entry)).collect(),
    };
    Container { span: document.span(node), members }
}

impl Place<'_> {
    fn create(&self, value: Value) -> String {
        let value = self.missing[1..].iter().rev().fold(value, |value, &key| json!({ key: value }));
        self.layout.append(&container(self.document, self.node), &[(Some(self.missing[0]), &value)])
    }

    /// `None` if there is nothing to take out.
    fn retain(&self, keep: &[bool]) -> Option<String> {
        (self.missing.is_empty() && keep.contains(&false))
            .then(|| self.layout.retain(&container(self.document, self.node), keep))
    }

    fn expect_list(&self, keys: &[&str]) -> Result<(), EditError> {
        if !self.missing.is_empty() || self.node.as_array().is_some() {
            return Ok(());
        }
        let line = line_at(self.text, self.document.span(self.node).start);
        Err(EditError { line, cause: format!("`{}` is not a list", keys.join(".")) })
    }
}
