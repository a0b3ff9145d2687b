//! Shapes of JSON values, and the check of a value against one.

use std::fmt;
use std::ops::RangeInclusive;

use jsonc_parser::ast::Value;
use jsonc_parser::common::{Range, Ranged};

use crate::json;

pub(super) type Fields = &'static [(&'static str, Shape)];

pub(super) enum Shape {
    Anything,
    Flag,
    Text,
    Url,
    Null,
    Number,
    /// A whole number from 1.
    Count,
    /// A number in this range, which the text describes.
    Within(RangeInclusive<f64>, &'static str),
    OneOf(&'static [&'static str]),
    List(&'static Shape),
    /// An object with keys of the user's choosing.
    Map(&'static Shape),
    /// An object. Keys that are not listed may hold anything.
    Record(Fields),
    /// An object whose `type` picks its shape.
    ByType(Fields),
    /// A misfit is reported against the first.
    Either(&'static Shape, &'static Shape),
    Both(&'static Shape, &'static Shape),
    /// A field of a record that must be there.
    Required(&'static Shape),
}

/// A value that does not have its shape.
pub(super) struct Misfit {
    /// The keys that lead to it, innermost first.
    keys: Vec<String>,
    problem: String,
    pub range: Range,
}

impl Misfit {
    pub fn new(value: &Value, problem: String) -> Self {
        Self { keys: Vec::new(), problem, range: value.range() }
    }

    pub fn under(mut self, key: &str) -> Self {
        self.keys.push(key.to_owned());
        self
    }
}

impl fmt::Display for Misfit {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let keys: Vec<&str> = self.keys.iter().rev().map(String::as_str).collect();
        write!(out, "`{}` {}", keys.join("."), self.problem)
    }
}

impl Shape {
    /// Checks the value of `key` in `object`, if it is there.
    pub fn check_field(&self, object: &Value, key: &str) -> Result<(), Misfit> {
        match (json::get(object, key), self) {
            (Some(value), _) => self.check(value).map_err(|misfit| misfit.under(key)),
            (None, Self::Required(_)) => Err(Misfit::new(object, format!("lacks `{key}`"))),
            (None, _) => Ok(()),
        }
    }

    fn check(&self, value: &Value) -> Result<(), Misfit> {
        match (self, value) {
            (Self::Anything, _)
            | (Self::Flag, Value::BooleanLit(_))
            | (Self::Null, Value::NullKeyword(_))
            | (Self::Text, Value::StringLit(_))
            | (Self::Number, Value::NumberLit(_)) => Ok(()),
            (Self::Url, Value::StringLit(text)) if url::Url::parse(&text.value).is_ok() => Ok(()),
            (Self::Count, _) if number(value).is_some_and(|count| count >= 1.0 && count.fract() == 0.0) => {
                Ok(())
            }
            (Self::Within(range, _), _) if number(value).is_some_and(|number| range.contains(&number)) => {
                Ok(())
            }
            (Self::ByType(shapes), _) => {
                let chosen = shapes.iter().find(|(name, _)| json::text_of(value, "type") == Some(name));
                chosen.map_or(Ok(()), |(_, shape)| shape.check(value))
            }
            (Self::Either(usual, other), _) => {
                usual.check(value).or_else(|misfit| other.check(value).or(Err(misfit)))
            }
            (Self::Both(first, second), _) => first.check(value).and_then(|()| second.check(value)),
            (Self::OneOf(words), Value::StringLit(word)) if words.contains(&&*word.value) => Ok(()),
            (Self::List(shape), Value::Array(list)) => {
                list.elements.iter().try_for_each(|entry| shape.check(entry))
            }
            (Self::Map(shape), Value::Object(_)) => json::entries(value)
                .try_for_each(|(key, entry)| shape.check(entry).map_err(|misfit| misfit.under(key))),
            (Self::Record(fields), Value::Object(_)) => {
                fields.iter().try_for_each(|(key, shape)| shape.check_field(value, key))
            }
            (Self::Required(shape), _) => shape.check(value),
            _ => Err(Misfit::new(value, format!("must be {self}"))),
        }
    }
}

fn number(value: &Value) -> Option<f64> {
    value.as_number_lit()?.value.parse().ok()
}

impl fmt::Display for Shape {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Anything => out.write_str("anything"),
            Self::Flag => out.write_str("true or false"),
            Self::Text => out.write_str("a string"),
            Self::Number => out.write_str("a number"),
            Self::Url => out.write_str("a URL"),
            Self::Null => out.write_str("null"),
            Self::Count => out.write_str("a whole number from 1"),
            Self::Within(_, range) => write!(out, "a number {range}"),
            Self::OneOf(words) => write!(out, "\"{}\"", words.join("\" or \"")),
            Self::List(Self::Text) => out.write_str("a list of strings"),
            Self::List(_) => out.write_str("a list"),
            Self::Map(_) | Self::Record(_) | Self::ByType(_) => out.write_str("an object"),
            Self::Required(shape) | Self::Either(shape, _) | Self::Both(shape, _) => shape.fmt(out),
        }
    }
}
