//! Shapes of JSON values, and the check of a value against one.

use std::fmt;

use jsonc_parser::ast::Value;
use jsonc_parser::common::{Range, Ranged};

use crate::json;

pub(super) type Fields = &'static [(&'static str, Shape)];

pub(super) enum Shape {
    Anything,
    Flag,
    Text,
    Number,
    OneOf(&'static [&'static str]),
    List(&'static Shape),
    /// An object with keys of the user's choosing.
    Map(&'static Shape),
    /// An object. Keys that are not listed may hold anything.
    Record(Fields),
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
    fn under(mut self, key: &str) -> Self {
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
            (None, Self::Required(_)) => Err(misfit(object, format!("lacks `{key}`"))),
            (None, _) => Ok(()),
        }
    }

    fn check(&self, value: &Value) -> Result<(), Misfit> {
        match (self, value) {
            (Self::Anything, _)
            | (Self::Flag, Value::BooleanLit(_))
            | (Self::Text, Value::StringLit(_))
            | (Self::Number, Value::NumberLit(_)) => Ok(()),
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
            _ => Err(misfit(value, format!("must be {self}"))),
        }
    }
}

fn misfit(value: &Value, problem: String) -> Misfit {
    Misfit { keys: Vec::new(), problem, range: value.range() }
}

impl fmt::Display for Shape {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Anything => out.write_str("anything"),
            Self::Flag => out.write_str("true or false"),
            Self::Text => out.write_str("a string"),
            Self::Number => out.write_str("a number"),
            Self::OneOf(words) => write!(out, "\"{}\"", words.join("\" or \"")),
            Self::List(Self::Text) => out.write_str("a list of strings"),
            Self::List(_) => out.write_str("a list"),
            Self::Map(_) | Self::Record(_) => out.write_str("an object"),
            Self::Required(shape) => shape.fmt(out),
        }
    }
}
