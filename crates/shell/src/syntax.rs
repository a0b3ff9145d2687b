//! The syntax tree. Every `text` is the node's own source, borrowed where the source allows it.

use std::borrow::Cow;

pub type Text<'a> = Cow<'a, str>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Script<'a> {
    pub items: Vec<Item<'a>>,
    /// Somewhere in it zsh would split the text otherwise than bash. Set on the outermost script only.
    pub bash_only: bool,
}

/// A pipeline and the operator that follows it.
#[derive(Clone, Debug, PartialEq)]
pub struct Item<'a> {
    pub pipeline: Pipeline<'a>,
    pub then: Connector,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connector {
    /// `;`, a line break, or the end.
    Sequence,
    And,
    Or,
    /// `&`, which sends the whole `&&`/`||` chain before it to the background.
    Background,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pipeline<'a> {
    pub text: Text<'a>,
    pub negated: bool,
    /// Opened by the reserved word `time`.
    pub timed: bool,
    pub commands: Vec<Command<'a>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Command<'a> {
    /// With its redirects, without the bodies of its here-documents.
    pub text: Text<'a>,
    pub kind: CommandKind<'a>,
    pub redirects: Vec<Redirect<'a>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum CommandKind<'a> {
    Simple {
        assignments: Vec<Assignment<'a>>,
        words: Vec<Word<'a>>,
    },
    Subshell(Script<'a>),
    Group(Script<'a>),
    /// Each branch is a condition and its body.
    If {
        branches: Vec<(Script<'a>, Script<'a>)>,
        otherwise: Option<Script<'a>>,
    },
    While {
        until: bool,
        condition: Script<'a>,
        body: Script<'a>,
    },
    /// `for` or `select`. Without `words` it goes through `"$@"`.
    For {
        select: bool,
        name: Text<'a>,
        words: Option<Vec<Word<'a>>>,
        body: Script<'a>,
    },
    ArithmeticFor {
        header: Word<'a>,
        body: Script<'a>,
    },
    Case {
        subject: Word<'a>,
        arms: Vec<CaseArm<'a>>,
    },
    /// `[[ … ]]`, as its words and operators in order.
    Test(Vec<Word<'a>>),
    /// `(( … ))`.
    Arithmetic(Word<'a>),
    Function {
        name: Text<'a>,
        body: Box<Command<'a>>,
    },
    Coprocess(Box<Command<'a>>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct CaseArm<'a> {
    pub patterns: Vec<Word<'a>>,
    pub body: Script<'a>,
    /// Ended by `;&` or `;;&`, so a later arm may run too.
    pub falls_through: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Assignment<'a> {
    pub text: Text<'a>,
    pub name: Text<'a>,
    pub index: Option<Word<'a>>,
    pub appends: bool,
    pub value: Word<'a>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Redirect<'a> {
    pub text: Text<'a>,
    pub descriptor: Option<Descriptor<'a>>,
    pub kind: RedirectKind,
    /// For a here-document, its delimiter.
    pub target: Word<'a>,
    /// A here-document's body, all of it quoted. See [`Redirect::here_document`].
    pub(crate) body: Option<std::rc::Rc<std::cell::OnceCell<Word<'a>>>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Descriptor<'a> {
    Number(u32),
    /// `{name}>file`, which assigns to `name`.
    Variable(Text<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RedirectKind {
    /// `<`
    Read,
    /// `>`
    Write,
    /// `>|`
    Clobber,
    /// `>>`
    Append,
    /// `<>`
    ReadWrite,
    /// `&>`
    WriteBoth,
    /// `&>>`
    AppendBoth,
    /// `<&`
    DuplicateInput,
    /// `>&`, which writes a file when its target is no descriptor.
    DuplicateOutput,
    /// `<<` or `<<-`. With a quoted delimiter the body is not expanded.
    HereDocument { quoted: bool },
    /// `<<<`
    HereString,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Word<'a> {
    pub text: Text<'a>,
    pub parts: Vec<Part<'a>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Part<'a> {
    /// Unquoted text, in which `*?[`, `{,}` and `~` still have their meaning.
    Bare(Text<'a>),
    /// Text with its quotes and escapes already removed.
    Quoted(Text<'a>, Quote),
    /// `quoted`: within double quotes or a here-document, so its result is not split or globbed.
    Expansion { expansion: Expansion<'a>, quoted: bool },
    /// The `(a b)` of `name=(a b)`.
    Array(Vec<Word<'a>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quote {
    Backslash,
    Single,
    /// Double quotes, or the body of a here-document.
    Double,
    /// `$'…'`
    AnsiC,
    /// `$"…"`
    Locale,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expansion<'a> {
    Parameter(Box<Parameter<'a>>),
    /// `$(…)` or backquotes.
    Command {
        script: Script<'a>,
        backquoted: bool,
    },
    /// `<(…)`, or `>(…)` when the command `writes` to it.
    Process {
        script: Script<'a>,
        writes: bool,
    },
    /// `$((…))` or `$[…]`.
    Arithmetic(Word<'a>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Parameter<'a> {
    /// A variable, a number, or one of `@*#?-$!`. Empty for a form that bash rejects, such as zsh's `${(e)x}`.
    pub name: Text<'a>,
    pub braced: bool,
    /// `${#name}`
    pub length: bool,
    /// `${!name}`
    pub indirect: bool,
    pub index: Option<Word<'a>>,
    /// Such as `:-`, `##`, `//`, `:` or `@`, and what follows it. Empty for an operator that bash lacks.
    pub operation: Option<(&'static str, Word<'a>)>,
}

impl<'a> Redirect<'a> {
    pub fn here_document(&self) -> Option<&Word<'a>> {
        self.body.as_ref()?.get()
    }
}

impl Word<'_> {
    /// The word without its quotes, if it holds no expansion. Wildcards, braces and `~` stay as typed.
    pub fn unquoted(&self) -> Option<Cow<'_, str>> {
        let mut pieces = self.parts.iter().map(|part| match part {
            Part::Bare(text) | Part::Quoted(text, _) => Some(text.as_ref()),
            Part::Expansion { .. } | Part::Array(_) => None,
        });
        match self.parts.len() {
            1 => pieces.next()?.map(Cow::Borrowed),
            _ => pieces.collect::<Option<String>>().map(Cow::Owned),
        }
    }

    /// The word, if all of it is unquoted text.
    pub fn bare(&self) -> Option<&str> {
        match self.parts.as_slice() {
            [Part::Bare(text)] => Some(text),
            _ => None,
        }
    }
}
