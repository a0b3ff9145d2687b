//! The answer about one command: its canonical words, its class and its effects.

use sayso_shell::Arg;

use crate::{Class, Effect, Walk};

/// One command as its program would read it. Two spellings of one action give equal `program`,
/// `subcommands`, `options` (in some order) and `operands`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Invocation {
    /// The canonical name: `pip` for `/usr/bin/pip3`. Empty when the first word is unknown.
    pub program: String,
    /// Whether the catalog has the program.
    pub known: bool,
    /// Empty for a program outside the catalog: all its plain words are operands.
    pub subcommands: Vec<String>,
    pub options: Vec<Opt>,
    pub operands: Vec<Arg>,
    /// For a wrapper, its own share only: what it runs is in `effects`.
    pub class: Class,
    /// Every option and subcommand is known, no unknown word can become an option or shift the
    /// others, and no file names further files. Otherwise `effects` may be incomplete.
    pub understood: bool,
    /// It is understood, and `cargo xtask verify` has checked its entry and each of its options against
    /// the real program, or the entry is the user's own. No other command may run without a rule.
    pub verified: bool,
    /// Beyond its [`Effect::Path`]s it would be [`Class::Reads`], as `tee`, `mkdir` and `sed -i` are.
    pub only_files: bool,
    /// It may print credentials or the environment. Such a command is never [`Class::Reads`].
    pub prints_secrets: bool,
    /// It talks to a remote service, so its arguments leave the machine.
    pub remote: bool,
    /// Where it moves before it starts. Relative paths in `effects` and `output` start there.
    pub directory: Option<Arg>,
    /// Patterns for the packages of the workspace in which it runs its tasks. `**` is all of them.
    pub packages: Vec<Arg>,
    pub effects: Vec<Effect>,
    /// Files that it reads by their path from the top of the repository, as in `git show HEAD:a`.
    pub repository_files: Vec<Arg>,
    pub output: Output,
    /// Set if all that it does, beyond writing the paths in `effects`, is to ask for web pages.
    pub get: Option<Get>,
}

/// Requests with `GET` or `HEAD` that carry no body and no file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Get {
    /// Each starts with `http://` or `https://`, and holds nothing that the program would expand.
    pub urls: Vec<String>,
    /// An answer can send it on to any other host.
    pub follows_redirects: bool,
    /// It is told to use no proxy. Otherwise it heeds `http_proxy` and its kin. It never names one itself.
    pub avoids_proxy: bool,
}

/// An option under its canonical name, dashes included. One that takes several values is repeated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Opt {
    pub name: String,
    pub value: Option<Arg>,
}

/// What is known of a command's standard output.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Output {
    #[default]
    Text,
    /// Whole numbers, none negative.
    Number,
    /// See [`sayso_shell::Shape::Name`].
    Name,
    /// The top folder of the repository.
    ProjectRoot,
    /// The folder that it runs in.
    WorkingDirectory,
    /// Some of the lines of its standard input, each whole.
    InputLines,
    Paths(Listing),
}

/// Paths, one a line: some of `roots` and of what `walk` reaches under them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing {
    pub roots: Vec<Arg>,
    pub walk: Option<Walk>,
    /// No `./` is put in front, so a file named `-x` is printed as `-x`.
    pub bare: bool,
}

impl Invocation {
    /// Whether it is proved to do nothing but read the paths in `effects`.
    pub fn reads_only(&self) -> bool {
        self.understood && self.class == Class::Reads && !self.runs_more()
    }

    /// Whether it runs another command, code or task.
    pub fn runs_more(&self) -> bool {
        self.effects.iter().any(|effect| !matches!(effect, Effect::Path { .. } | Effect::MaybePath(_)))
    }

    /// Whether an option takes the standard input as its file, as in `rg -f -`.
    pub fn names_input(&self) -> bool {
        self.options
            .iter()
            .any(|option| option.value.as_ref().is_some_and(|value| value.literal() == Some("-")))
    }

    /// Whether the option with this canonical name is given.
    pub fn has(&self, name: &str) -> bool {
        self.options.iter().any(|option| option.name == name)
    }

    /// The values given to the option with this canonical name.
    pub fn values<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Arg> {
        self.options
            .iter()
            .filter(move |option| option.name == name)
            .filter_map(|option| option.value.as_ref())
    }
}
