//! The tree. It keeps what runs and with which values, and drops the rest. Names are in lower case.

use std::rc::Rc;

/// A statement or an expression: in PowerShell either can stand for the other.
#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    /// A word without quotes or a number.
    Bare(String),
    /// Text with its quotes and escapes removed.
    Quoted(String),
    /// Without its scope. One of the environment starts with `env:`.
    Variable(String),
    /// The pieces of one text, as in `"a $b"`.
    Joined(Vec<Node>),
    /// Statements or `a, b`. It gives what each of them gives.
    List(Vec<Node>),
    Table(Vec<(Node, Node)>),
    /// `{ … }`, which runs when something calls it.
    Block(Rc<Node>),
    /// `param(…)`, each with its default.
    Parameters(Vec<(String, Node)>),
    Function(String, Rc<Node>),
    /// Without its namespace.
    Type(String),
    Cast(String, Box<Node>),
    /// A property or, with arguments, a method.
    Member {
        of: Box<Node>,
        name: Box<Node>,
        arguments: Option<Vec<Node>>,
    },
    Index(Box<Node>, Box<Node>),
    /// `a + b`.
    Sum(Vec<Node>),
    /// The operands of any other operators.
    Operation(Vec<Node>),
    Assign {
        target: Box<Node>,
        value: Box<Node>,
    },
    /// At most one of the ways runs.
    Branch {
        conditions: Vec<Node>,
        ways: Vec<Node>,
    },
    /// The body runs any number of times, with the variable set to each item.
    Loop {
        each: Option<(String, Box<Node>)>,
        body: Box<Node>,
    },
    Pipeline(Vec<Node>),
    Command(Box<Command>),
    Redirected {
        text: String,
        node: Box<Node>,
        files: Vec<(Redirect, Node)>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    pub text: String,
    pub name: Node,
    pub arguments: Vec<Argument>,
    /// It is for cmd, which has other commands of its own.
    pub is_cmd: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Argument {
    /// One value, or several with commas between them.
    Values(Vec<Node>),
    /// `-name` or `-name:value`, as typed but for the dash.
    Parameter(String, Option<Vec<Node>>),
    /// `@name`
    Splat(String),
    /// Text that is cut into words once its variables are filled in, as in cmd and after `--%`.
    Words(Node),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Redirect {
    Read,
    Write,
    Append,
}

impl Node {
    pub const NOTHING: Self = Self::List(Vec::new());

    pub(crate) fn maybe(self) -> Self {
        Self::Branch { conditions: Vec::new(), ways: vec![self] }
    }

    /// One node for the pieces of a word.
    pub(crate) fn joined(mut pieces: Vec<Self>) -> Self {
        match pieces.as_slice() {
            [] => Self::Quoted(String::new()),
            [Self::Bare(_) | Self::Quoted(_)] => pieces.remove(0),
            _ => Self::Joined(pieces),
        }
    }

    /// `a && b || c`, in which each link may be the last.
    pub(crate) fn chain(links: Vec<Self>) -> Self {
        let chain = links.into_iter().rev().reduce(|later, link| Self::List(vec![link, later.maybe()]));
        chain.unwrap_or(Self::NOTHING)
    }

    pub(crate) fn pipeline(mut stages: Vec<Self>) -> Self {
        if stages.len() == 1 { stages.remove(0) } else { Self::Pipeline(stages) }
    }

    pub(crate) fn redirected(self, text: &str, files: Vec<(Redirect, Self)>) -> Self {
        if files.is_empty() { self } else { Self::Redirected { text: text.into(), node: self.into(), files } }
    }
}

/// Adds a character to the pieces of a word. A word with any quotes counts as quoted.
pub(crate) fn push_character(pieces: &mut Vec<Node>, character: char, is_quoted: bool) {
    let (mut text, was_quoted) = match pieces.pop() {
        Some(Node::Bare(text)) => (text, false),
        Some(Node::Quoted(text)) => (text, true),
        other => {
            pieces.extend(other);
            (String::new(), false)
        }
    };
    text.push(character);
    pieces.push(if is_quoted || was_quoted { Node::Quoted(text) } else { Node::Bare(text) });
}
