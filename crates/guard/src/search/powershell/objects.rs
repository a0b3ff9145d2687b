//! What PowerShell code may give: lists of objects, and where they came from.

use std::path::PathBuf;
use std::rc::Rc;

use sayso_powershell::Node;
use sayso_shell::{Arg, Shape, Unknown};

use crate::search::value::{MAX_CHOICES, Stream, Taint, Value, any_text, concatenate, shape};

/// A longer list or text counts as unknown.
const MAX_ITEMS: usize = 4096;
const MAX_TEXT: usize = 1 << 20;

#[derive(Clone, Debug)]
pub enum Item {
    Text(Arg),
    /// As `Get-Item` gives. Some cmdlets open a piped file, and search piped text.
    File(Arg),
    Block(Rc<Node>),
    Table(Rc<[(String, Objects)]>),
}

#[derive(Clone, Debug)]
pub struct Objects {
    /// Each list that it may be. Never empty.
    pub ways: Vec<Vec<Item>>,
    pub taint: Taint,
    /// The file on disk whose content it is.
    pub file: Option<PathBuf>,
}

impl PartialEq for Item {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Text(own), Self::Text(other)) | (Self::File(own), Self::File(other)) => own == other,
            (Self::Block(own), Self::Block(other)) => Rc::ptr_eq(own, other),
            (Self::Table(own), Self::Table(other)) => Rc::ptr_eq(own, other),
            _ => false,
        }
    }
}

impl Item {
    /// A block is followed where it is given away, so as text it adds nothing.
    pub fn text(&self) -> Arg {
        match self {
            Self::Text(text) | Self::File(text) => text.clone(),
            Self::Block(_) => "{}".into(),
            Self::Table(_) => Arg::unknown(Shape::Name, false),
        }
    }
}

impl Default for Objects {
    fn default() -> Self {
        Self::any_of([])
    }
}

impl From<Item> for Objects {
    fn from(item: Item) -> Self {
        Self::any_of([vec![item]])
    }
}

impl From<Arg> for Objects {
    fn from(text: Arg) -> Self {
        Item::Text(text).into()
    }
}

impl From<&str> for Objects {
    fn from(text: &str) -> Self {
        Arg::from(text).into()
    }
}

/// A program's output is a list of its lines.
impl From<Stream> for Objects {
    fn from(stream: Stream) -> Self {
        let lines = |text: &Arg| match text {
            Arg::Literal(text) => text.lines().map(|line| Item::Text(line.into())).collect(),
            Arg::Unknown(word) => {
                let word =
                    Arg::Unknown(Unknown { suffix: word.suffix.trim_end().into(), ..*word.clone() }.into());
                vec![if matches!(shape(&word), Some(Shape::Listed(_))) {
                    Item::File(word)
                } else {
                    Item::Text(word)
                }]
            }
        };
        Self {
            file: stream.file,
            ..Self::any_of(stream.value.choices.iter().map(lines)).tainted(&stream.value.taint)
        }
    }
}

impl Objects {
    pub fn unknown() -> Self {
        any_text().into()
    }

    pub fn any_of(lists: impl IntoIterator<Item = Vec<Item>>) -> Self {
        let mut ways = Vec::new();
        for list in lists {
            if list.len() > MAX_ITEMS || ways.len() > MAX_CHOICES {
                return Self::unknown();
            } else if !ways.contains(&list) {
                ways.push(list);
            }
        }
        ways.resize(ways.len().max(1), Vec::new());
        Self { ways, taint: Taint::default(), file: None }
    }

    pub fn tainted(mut self, taint: &Taint) -> Self {
        self.taint.add(taint);
        self
    }

    pub fn is_nothing(&self) -> bool {
        self.ways.iter().all(Vec::is_empty)
    }

    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.ways.iter().flatten()
    }

    /// Any one of its items.
    pub fn each(&self) -> Self {
        let one = |item: &Item| match item {
            Item::Text(text) => vec![Item::Text(whole(text))],
            other => vec![other.clone()],
        };
        Self::any_of(self.items().map(one)).tainted(&self.taint)
    }

    pub fn or(self, other: Self) -> Self {
        Self::any_of(self.ways.into_iter().chain(other.ways)).tainted(&self.taint).tainted(&other.taint)
    }

    /// This list, and then the other.
    pub fn then(mut self, mut other: Self) -> Self {
        if self.is_nothing() {
            return other.tainted(&self.taint);
        }
        let longest = |objects: &Self| objects.ways.iter().map(Vec::len).max().unwrap_or(0);
        let count = self.ways.len() * other.ways.len();
        if count > MAX_CHOICES.max(self.ways.len()) || longest(&self) + longest(&other) > MAX_ITEMS {
            other.ways = Self::unknown().ways;
        }
        self.file = self.file.filter(|_| other.is_nothing());
        self.ways = match other.ways.as_slice() {
            [end] => self.ways.into_iter().map(|mut way| (way.extend_from_slice(end), way).1).collect(),
            ends => {
                self.ways.iter().flat_map(|way| ends.iter().map(|end| [&way[..], end].concat())).collect()
            }
        };
        self.tainted(&other.taint)
    }

    /// Each text or file in turn, changed into any number of others.
    pub fn map(&self, mut change: impl FnMut(&Arg) -> Vec<Arg>) -> Self {
        let mut changed = |item: &Item| match item {
            Item::Text(text) => change(text).into_iter().map(Item::Text).collect(),
            Item::File(path) => change(path).into_iter().map(Item::File).collect(),
            other => vec![other.clone()],
        };
        Self::any_of(self.ways.iter().map(|way| way.iter().flat_map(&mut changed).collect()))
            .tainted(&self.taint)
    }

    /// As one text, with `separator` between its items.
    pub fn joined(&self, separator: &str) -> Self {
        let join = |way: &Vec<Item>| {
            let text = way
                .iter()
                .map(Item::text)
                .reduce(|all, text| concatenate(concatenate(all, &separator.into()), &text));
            let text = text.unwrap_or_else(|| "".into());
            vec![Item::Text(whole(&if text.prefix().len() > MAX_TEXT { any_text() } else { text }))]
        };
        Self::any_of(self.ways.iter().map(join)).tainted(&self.taint)
    }

    pub fn to_stream(&self) -> Stream {
        let lines = |way: &Vec<Item>| match way.as_slice() {
            [] => "".into(),
            [Item::Text(word @ Arg::Unknown(_)) | Item::File(word @ Arg::Unknown(_))] => word.clone(),
            _ => way
                .iter()
                .fold("".into(), |all, line| concatenate(concatenate(all, &line.text()), &"\n".into())),
        };
        let value = Value::any_of(self.ways.iter().map(lines)).tainted(&self.taint);
        Stream { file: self.file.clone(), ..value.into() }
    }
}

/// The text as one argument. PowerShell cuts none at its blanks.
pub fn whole(text: &Arg) -> Arg {
    match text {
        Arg::Unknown(word) => Arg::Unknown(Unknown { splits: false, ..*word.clone() }.into()),
        Arg::Literal(_) => text.clone(),
    }
}
