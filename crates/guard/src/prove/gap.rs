//! What keeps the guard from answering `allow`.

use thiserror::Error;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gap {
    pub part: String,
    pub why: Lack,
}

impl Gap {
    pub fn new(part: impl Into<String>, why: Lack) -> Self {
        Self { part: part.into(), why }
    }
}

/// A path in it is as people like to read it.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum Lack {
    /// No proof was sought. The caller says why.
    #[error("{0}")]
    Withheld(String),
    #[error("sayso does not allow a line with {0}")]
    Unsupported(Unsupported),
    #[error("the guard would stop it, but is paused")]
    Paused,
    #[error("it runs nothing")]
    Nothing,
    #[error("no rule allows it")]
    NoRule,
    #[error("{0} can change what runs")]
    Setting(String),
    #[error("it may print a secret")]
    PrintsSecrets,
    #[error("a word that can't be read could be an option or a path")]
    UnknownWord,
    #[error("it runs code or a command that can't be read")]
    UnknownCode,
    #[error("its folder can't be told")]
    UnknownFolder,
    #[error("it runs outside the working directories")]
    RunsOutside,
    #[error("it runs in another repository, whose configuration can start programs")]
    OtherRepository,
    #[error("where {0} leads can't be told")]
    Unresolved(String),
    #[error("{0} is outside the working directories")]
    Outside(String),
    #[error("{0} may hold secrets")]
    Secret(String),
    #[error("it may print {0}, which a rule protects")]
    Restricted(String),
    #[error("the name {0} could be taken for an option, or be cut in two")]
    OddName(String),
    #[error("{0} has too many files to check")]
    TooLarge(String),
    #[error("the same call may change what {0} is or holds")]
    Unsettled(String),
    #[error("it changes {0}, which needs a yes")]
    Protected(String),
    #[error("no rule allows it to change {0}")]
    Changes(String),
}

/// A form of shell code that is not among those that can be proved.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum Unsupported {
    #[error("syntax that shells read differently")]
    ShellsDiffer,
    #[error("a background job")]
    Background,
    #[error("a function, `case`, arithmetic or this kind of loop")]
    Compound,
    #[error("a `cd` or an assignment in a loop")]
    ChangeInLoop,
    #[error("a command after `exit`")]
    AfterExit,
    #[error("this use of `{0}`")]
    Builtin(String),
    #[error("this kind of test")]
    Test,
    #[error("a program whose name is not plain")]
    ProgramName,
    #[error("this assignment")]
    Assignment,
    #[error("a variable whose value is not known")]
    Variable,
    #[error("this kind of expansion")]
    Expansion,
    #[error("an expansion that is not in double quotes")]
    Unquoted,
    #[error("an unquoted `{0}`")]
    Character(char),
    #[error("this kind of wildcard")]
    Wildcard,
    #[error("this kind of redirect")]
    Redirect,
    #[error("so many commands or folders")]
    Size,
}
