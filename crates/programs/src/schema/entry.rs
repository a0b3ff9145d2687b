//! An entry as it is written in TOML, and the checks on its words.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{OptionSpec, Prints, Record, Slot, Style, Trait, Variant, clauses};
use crate::class::Class;

/// Named lists of options, which `@name` stands for.
pub type Sets = BTreeMap<String, String>;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Entry {
    pub aliases: String,
    pub subcommands: BTreeMap<String, String>,
    pub means: String,
    pub class: String,
    style: String,
    options: String,
    global: String,
    bsd: String,
    exclude: String,
    reader: String,
    risks: Vec<String>,
    traits: String,
    operands: String,
    effects: String,
    output: String,
    implies: String,
    when: Vec<When>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct When {
    #[serde(rename = "if")]
    condition: String,
    class: String,
    traits: String,
    operands: String,
    effects: String,
    output: String,
    implies: String,
}

impl Entry {
    pub fn of_class(class: &str) -> Self {
        Self { class: class.to_owned(), ..Self::default() }
    }

    /// The packed record, or what is wrong with the entry.
    pub fn encode(&self, sets: &Sets) -> Result<String, String> {
        let Self { class, traits, operands, effects, output, implies, .. } = self;
        let mut variants =
            encode(Variant { condition: "", class, traits, operands, effects, output, implies })?;
        for When { condition, class, traits, operands, effects, output, implies } in &self.when {
            if condition.trim().is_empty() {
                return Err("each `when` needs an `if`".to_owned());
            }
            variants += &encode(Variant { condition, class, traits, operands, effects, output, implies })?;
        }
        check("style", &self.style, |word| Style::parse(word).is_some())?;
        let record = Record {
            means: self.means.trim(),
            style: &self.style,
            options: &expand(&self.options, sets, 0)?,
            global: &expand(&self.global, sets, 0)?,
            bsd: &expand(&self.bsd, sets, 0)?,
            exclude: &self.exclude,
            reader: self.reader.trim(),
            risks: &self.risks.join("\n"),
            variants: &variants,
            verified: "",
        };
        Ok(record.encode())
    }
}

fn encode(variant: Variant) -> Result<String, String> {
    let variant = Variant { class: variant.class.trim(), output: variant.output.trim(), ..variant };
    if !variant.class.is_empty() && Class::from_name(variant.class).is_none() {
        let classes = Class::ALL.map(Class::name).join(", ");
        return Err(format!("unknown class `{}`: the classes are {classes}", variant.class));
    }
    check("condition", variant.condition, |clause| clauses(clause).flatten().all(|atom| atom.is_some()))?;
    check("trait", variant.traits, |word| Trait::parse(word).is_some())?;
    check("role", variant.operands, |word| matches!(word, "none" | "--") || Slot::parse(word).is_some())?;
    check("effect", variant.effects, |word| Slot::parse(word).is_some_and(|slot| slot.default.is_some()))?;
    check("output", variant.output, |word| Prints::parse(word).is_some())?;
    Ok(variant.encode())
}

fn check(what: &str, words: &str, exists: impl Fn(&str) -> bool) -> Result<(), String> {
    match words.split_ascii_whitespace().find(|word| !exists(word)) {
        Some(word) => Err(format!("unknown {what} `{word}`")),
        None => Ok(()),
    }
}

const MAX_SET_DEPTH: usize = 8;
const MAX_OPTIONS_BYTES: usize = 100_000;

fn expand(options: &str, sets: &Sets, depth: usize) -> Result<String, String> {
    let mut expanded = String::new();
    for word in options.split_ascii_whitespace() {
        if let Some(name) = word.strip_prefix('@') {
            let set = sets.get(name).ok_or_else(|| format!("unknown set `{word}`"))?;
            if depth == MAX_SET_DEPTH {
                return Err(format!(
                    "set `{word}` holds itself, or lies more than {MAX_SET_DEPTH} sets deep"
                ));
            }
            expanded += &expand(set, sets, depth + 1)?;
        } else if let Some(unknown) = OptionSpec::new(word).unknown_word() {
            return Err(format!("unknown role or trait `{unknown}` in `{word}`"));
        } else {
            expanded.extend([word, " "]);
        }
        if expanded.len() > MAX_OPTIONS_BYTES {
            return Err(format!("more than {MAX_OPTIONS_BYTES} bytes of options"));
        }
    }
    Ok(expanded)
}
