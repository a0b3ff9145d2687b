//! JSON with positions: what loading and editing share.

use std::ops::Range;

use jsonc_parser::ast::{Array, NumberLit, Object, ObjectProp, ObjectPropName, StringLit, Value};
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use serde::de::IgnoredAny;

use crate::surrogates;
use crate::text::BOM;

/// A text's tree, read leniently. Its positions leave out a byte order mark; [`Self::span`] does not.
pub(crate) struct Document<'a> {
    /// `None` if the text is blank, or past reading.
    pub root: Option<Value<'a>>,
    /// What makes it other than strict JSON.
    pub error: Option<SyntaxError>,
    offset: usize,
}

pub(crate) struct SyntaxError {
    pub span: Range<usize>,
    pub cause: String,
}

const STRICT: ParseOptions = ParseOptions {
    allow_comments: false,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

impl<'a> Document<'a> {
    pub fn parse(text: &'a str) -> Self {
        let document = Self::parse_exactly(text);
        let Some(mended) = document.error.as_ref().and_then(|_| surrogates::mended(text)) else {
            return document;
        };
        let Document { root, error, offset } = Document::parse_exactly(&mended);
        Self { root: root.map(|root| moved_to(&text[offset..], root)), error, offset }
    }

    /// As other programs read their settings: with comments, and commas at the end.
    pub fn parse_commented(text: &'a str) -> Self {
        let body = text.strip_prefix(BOM).unwrap_or(text);
        let options = ParseOptions { allow_comments: true, allow_trailing_commas: true, ..STRICT };
        match parse_to_ast(body, &CollectOptions::default(), &options) {
            Ok(parsed) => Self { root: parsed.value, error: None, offset: text.len() - body.len() },
            Err(_) => Self::parse(text),
        }
    }

    fn parse_exactly(text: &'a str) -> Self {
        let body = text.strip_prefix(BOM).unwrap_or(text);
        let offset = text.len() - body.len();
        let parse =
            |options| parse_to_ast(body, &CollectOptions::default(), options).map(|parsed| parsed.value);
        let (root, error) = match parse(&STRICT) {
            Ok(None) => (None, None),
            // Even the strict reading lets odd spaces pass.
            Ok(root) => {
                (root, serde_json::from_str::<IgnoredAny>(body).err().map(|error| from_serde(body, &error)))
            }
            Err(error) => (parse(&ParseOptions::default()).ok().flatten(), Some(from_jsonc(body, &error))),
        };
        let error = error.map(|SyntaxError { span, cause }| SyntaxError {
            span: span.start + offset..span.end + offset,
            cause,
        });
        Self { root, error, offset }
    }

    pub fn span(&self, node: &impl Ranged) -> Range<usize> {
        node.start() + self.offset..node.end() + self.offset
    }
}

/// A tree that was read from a mended copy of `body`, freed from that copy.
fn moved_to<'a>(body: &'a str, value: Value<'_>) -> Value<'a> {
    let owned = |range, value: String| StringLit { range, value: value.into() };
    let property = |ObjectProp { name, value }| ObjectProp {
        name: ObjectPropName::String(owned(name.range(), name.into_string())),
        value: moved_to(body, value),
    };
    match value {
        Value::StringLit(StringLit { range, value }) => Value::StringLit(owned(range, value.into_owned())),
        Value::NumberLit(NumberLit { range, .. }) => {
            Value::NumberLit(NumberLit { range, value: &body[range.start..range.end] })
        }
        Value::BooleanLit(flag) => Value::BooleanLit(flag),
        Value::NullKeyword(null) => Value::NullKeyword(null),
        Value::Object(Object { range, properties }) => {
            Value::Object(Object { range, properties: properties.into_iter().map(property).collect() })
        }
        Value::Array(Array { range, elements }) => {
            let elements = elements.into_iter().map(|element| moved_to(body, element)).collect();
            Value::Array(Array { range, elements })
        }
    }
}

fn from_jsonc(body: &str, error: &ParseError) -> SyntaxError {
    let cause = match error.kind() {
        ParseErrorKind::CommentsNotAllowed => "a comment, which JSON does not have".to_owned(),
        ParseErrorKind::TrailingCommasNotAllowed => "a trailing comma, which JSON does not have".to_owned(),
        other => format!("not valid JSON: {}", other.to_string().to_lowercase()),
    };
    let range = error.range();
    SyntaxError { span: body.floor_char_boundary(range.start)..body.ceil_char_boundary(range.end), cause }
}

fn from_serde(body: &str, error: &serde_json::Error) -> SyntaxError {
    let line_start: usize =
        body.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let start = body.floor_char_boundary(line_start + error.column().saturating_sub(1));
    let message = error.to_string();
    let cause = format!("not valid JSON: {}", message.split(" at line ").next().unwrap_or_default());
    SyntaxError { span: start..body.ceil_char_boundary(start + 1), cause }
}

/// The value of a key. Of duplicates the last one counts, as in the host.
pub(crate) fn get<'v, 'a>(value: &'v Value<'a>, key: &str) -> Option<&'v Value<'a>> {
    all(value, key).next_back()
}

pub(crate) fn all<'v, 'a>(value: &'v Value<'a>, key: &str) -> impl DoubleEndedIterator<Item = &'v Value<'a>> {
    entries(value).filter(move |&(name, _)| name == key).map(|(_, value)| value)
}

pub(crate) fn entries<'v, 'a>(
    value: &'v Value<'a>,
) -> impl DoubleEndedIterator<Item = (&'v str, &'v Value<'a>)> {
    let properties = value.as_object().map(|Object { properties, .. }| properties);
    properties.into_iter().flatten().map(|property| (property.name.as_str(), &property.value))
}

pub(crate) fn elements<'v, 'a>(value: &'v Value<'a>) -> &'v [Value<'a>] {
    value.as_array().map_or(&[], |array| &array.elements)
}

/// A list's entries; what stands in a list's place is taken for its only entry.
pub(crate) fn one_or_many<'v, 'a>(value: &'v Value<'a>) -> &'v [Value<'a>] {
    value.as_array().map_or(std::slice::from_ref(value), |array| &array.elements)
}

pub(crate) fn text<'v>(value: &'v Value) -> Option<&'v str> {
    value.as_string_lit().map(|literal| &*literal.value)
}

pub(crate) fn text_of<'v>(value: &'v Value, key: &str) -> Option<&'v str> {
    get(value, key).and_then(text)
}

pub(crate) fn texts_of(value: &Value, key: &str) -> Vec<String> {
    get(value, key).into_iter().flat_map(elements).filter_map(text).map(str::to_owned).collect()
}

pub(crate) fn flag_of(value: &Value, key: &str) -> Option<bool> {
    get(value, key)?.as_boolean_lit().map(|literal| literal.value)
}
