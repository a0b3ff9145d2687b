//! One profile, and the rules that it may hold.

use std::fmt;
use std::str::FromStr;

use sayso_policy::{Pattern, Verdict, defect};
use serde::{Deserialize, Serialize};

use crate::error::refuse;
use crate::{Error, Lists, Servers};

const LONGEST_NAME: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    pub name: String,
    pub description: String,
    #[serde(rename = "permissions")]
    pub rules: Lists,
}

/// A profile's name, in lower case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name(String);

impl FromStr for Name {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let name = text.trim().to_lowercase();
        let is_plain = name.chars().all(|letter| letter.is_alphanumeric() || "_-.".contains(letter));
        if !is_plain || !name.starts_with(char::is_alphanumeric) || name.chars().count() > LONGEST_NAME {
            return refuse(format!(
                "a profile's name is up to {LONGEST_NAME} letters, digits, `_`, `-` and `.`, and starts with a letter or digit"
            ));
        }
        Ok(Self(name))
    }
}

impl std::ops::Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&self.0)
    }
}

pub(crate) fn takes_back(rule: &str) -> bool {
    Pattern::parse(rule).path().is_some_and(|path| path.negated)
}

/// Why a profile can't hold the rule.
fn objection(verdict: Verdict, rule: &str) -> Option<String> {
    if verdict.restricts() && takes_back(rule) {
        return Some(format!("`{rule}` could take back one of your own {verdict} rules"));
    }
    let sample = Servers::default().expand_rule(verdict, rule).map(|_| rule.replace('*', "x"));
    let defect = defect(sample.as_deref().unwrap_or(rule), verdict)?;
    Some(format!("Claude Code would ignore `{rule}`: {defect}"))
}

impl Lists {
    pub(crate) fn ensure_usable(&self) -> Result<(), Error> {
        let objections: Vec<_> = self.iter().filter_map(|(verdict, rule)| objection(verdict, rule)).collect();
        if objections.is_empty() {
            return Ok(());
        }
        refuse(format!("{}\nNothing was changed.", objections.join("\n")))
    }

    /// The rules that a profile can hold.
    pub fn usable(&self) -> Self {
        self.iter().filter(|&(verdict, rule)| objection(verdict, rule).is_none()).collect()
    }
}
