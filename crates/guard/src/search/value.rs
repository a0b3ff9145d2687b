//! What is known of a piece of text: its possible values, and where it came from.

use std::path::PathBuf;

use sayso_shell::{Arg, Shape};

/// More possible values than this count as unknown.
pub const MAX_CHOICES: usize = 32;
const MAX_ORIGINS: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Value {
    /// Never empty. An unknown choice that `splits` may hold several lines of its shape.
    pub choices: Vec<Arg>,
    pub taint: Taint,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Taint {
    /// The runs whose output went into it.
    pub origins: Vec<usize>,
    /// The name of a variable with a credential that went into it.
    pub credential: Option<std::sync::Arc<str>>,
}

/// What flows through a pipe or a redirect.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stream {
    pub value: Value,
    /// The file on disk whose content it is.
    pub file: Option<PathBuf>,
}

impl Taint {
    pub fn add(&mut self, other: &Self) {
        self.credential = self.credential.take().or_else(|| other.credential.clone());
        for &origin in &other.origins {
            self.add_origin(origin);
        }
    }

    pub fn add_origin(&mut self, run: usize) {
        if self.origins.len() < MAX_ORIGINS && !self.origins.contains(&run) {
            self.origins.push(run);
        }
    }
}

impl Default for Value {
    fn default() -> Self {
        Self::literal("")
    }
}

impl From<Arg> for Value {
    fn from(choice: Arg) -> Self {
        Self { choices: vec![choice], taint: Taint::default() }
    }
}

impl From<Value> for Stream {
    fn from(value: Value) -> Self {
        Self { value, file: None }
    }
}

impl Stream {
    /// Whether it is sure to carry nothing.
    pub fn is_silent(&self) -> bool {
        self.value.as_literal() == Some("")
    }
}

impl Value {
    pub fn literal(text: impl Into<String>) -> Self {
        Arg::Literal(text.into()).into()
    }

    pub fn number() -> Self {
        Arg::unknown(Shape::Number, false).into()
    }

    pub fn text() -> Self {
        any_text().into()
    }

    pub fn any_of(choices: impl IntoIterator<Item = Arg>) -> Self {
        let mut choices = choices.into_iter();
        let mut value = choices.next().map_or_else(Self::default, Self::from);
        choices.for_each(|choice| value.add_choice(choice));
        value
    }

    pub fn tainted(mut self, taint: &Taint) -> Self {
        self.taint.add(taint);
        self
    }

    pub fn as_literal(&self) -> Option<&str> {
        match self.choices.as_slice() {
            [only] => only.literal(),
            _ => None,
        }
    }

    pub fn is_number(&self) -> bool {
        self.choices.iter().all(is_number)
    }

    pub fn add_choice(&mut self, choice: Arg) {
        if !self.choices.contains(&choice) {
            self.choices.push(choice);
        }
        if self.choices.len() > MAX_CHOICES {
            self.forget();
        }
    }

    pub fn add(&mut self, other: &Self) {
        other.choices.iter().for_each(|choice| self.add_choice(choice.clone()));
        self.taint.add(&other.taint);
    }

    /// Keeps only the shape that all choices share.
    pub fn forget(&mut self) {
        self.choices = vec![if self.is_number() { Arg::unknown(Shape::Number, false) } else { any_text() }];
    }

    pub fn map(&self, change: impl Fn(&Arg) -> Arg) -> Self {
        Self::any_of(self.choices.iter().map(change)).tainted(&self.taint)
    }
}

pub fn any_text() -> Arg {
    Arg::unknown(Shape::Text, true)
}

/// Whether arithmetic would take it for a plain number. Empty text counts as 0.
pub fn is_number(arg: &Arg) -> bool {
    let digits = |text: &str| text.trim().trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit());
    match arg {
        Arg::Literal(text) => digits(text),
        Arg::Unknown(word) => word.shape == Shape::Number && digits(&word.prefix) && digits(&word.suffix),
    }
}

pub fn shape(arg: &Arg) -> Option<Shape> {
    match arg {
        Arg::Literal(_) => None,
        Arg::Unknown(word) => Some(word.shape),
    }
}

pub fn splits(arg: &Arg) -> bool {
    matches!(arg, Arg::Unknown(word) if word.splits)
}

/// One of the words or lines that `arg` may stand for.
pub fn single(arg: &Arg) -> Arg {
    match arg {
        Arg::Unknown(word) if word.splits && word.shape == Shape::Text => Arg::unknown(Shape::Text, false),
        Arg::Unknown(word) => Arg::Unknown(Box::new(sayso_shell::Unknown { splits: false, ..*word.clone() })),
        Arg::Literal(_) => arg.clone(),
    }
}

/// `left` directly followed by `right`.
pub fn concatenate(left: Arg, right: &Arg) -> Arg {
    let mut word = match (left, right) {
        (Arg::Literal(text), Arg::Literal(more)) => return Arg::Literal(text + more),
        (Arg::Literal(text), Arg::Unknown(right)) => {
            Box::new(sayso_shell::Unknown { prefix: text + &right.prefix, ..*right.clone() })
        }
        (Arg::Unknown(mut word), Arg::Literal(more)) => {
            word.suffix += more;
            word
        }
        (Arg::Unknown(mut word), Arg::Unknown(right)) => {
            let between = format!("{}{}", word.suffix, right.prefix);
            let is_plain = |shape| matches!(shape, Shape::Number | Shape::Name);
            let between_is_plain =
                between.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-./".contains(&byte));
            let starts_plain = !word.prefix.is_empty() || !between.starts_with(['-', '/']);
            let stays_plain =
                is_plain(word.shape) && is_plain(right.shape) && between_is_plain && starts_plain;
            word.shape = if stays_plain { Shape::Name } else { Shape::Text };
            word.suffix.clone_from(&right.suffix);
            word.splits |= right.splits;
            word
        }
    };
    // A command that fails prints nothing, which leaves what follows at the word's start.
    let may_vanish = matches!(word.shape, Shape::Name | Shape::Number);
    if may_vanish && word.prefix.is_empty() && word.suffix.starts_with(['-', '+', '/']) {
        word.shape = Shape::Text;
    }
    Arg::Unknown(word)
}
