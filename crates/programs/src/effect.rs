//! What a command touches and what it runs.

use sayso_shell::Arg;

use crate::Listing;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    /// With `walk`, also what lies under the path when it is a folder.
    Path {
        arg: Arg,
        access: PathUse,
        walk: Option<Walk>,
    },
    /// A word whose role is unknown: it may name a file, which may be read or written.
    MaybePath(Arg),
    Runs(Launch),
    Code(Code),
    /// A task of the project, such as `npm run NAME`. An empty name is the default task.
    Task {
        runner: String,
        name: Arg,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PathUse {
    /// Names and metadata, not content.
    Names,
    /// The program takes the file in for its own use, as a key or as its environment, and does not show it.
    Load,
    /// The content may be shown, copied or sent.
    Read,
    Write,
    /// It gets another name. Nothing is read or lost, and the new name has a [`PathUse::Write`].
    Move,
    Delete,
}

impl PathUse {
    pub fn changes(self) -> bool {
        self >= Self::Write
    }

    /// Whether the path is gone afterwards.
    pub fn removes(self) -> bool {
        self >= Self::Move
    }
}

/// Which files under a folder a recursive command reaches. The default is all of them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Walk {
    pub skips_hidden: bool,
    /// It leaves out what `.gitignore` names.
    pub skips_ignored: bool,
    /// It reaches only the files that git tracks.
    pub tracked_only: bool,
    pub follows_links: bool,
    /// If any, only files that match one. As in `.gitignore`, a glob without `/` matches a file's
    /// name at any depth, and any other starts at the folder that is walked. `{a,b}` is already expanded, and file types are given as their globs.
    pub include: Vec<String>,
    /// A file that matches `include` is reached even if it is hidden or ignored, as with `rg -g`.
    pub include_overrides: bool,
    /// Files and folders that are left out. A glob that ends in `/` matches only folders.
    pub exclude: Vec<String>,
    /// Names of files that are left out. A folder of such a name is still entered.
    pub exclude_files: Vec<String>,
    /// Some filter was not understood, so the command may reach fewer files than this walk does.
    pub approximate: bool,
    /// 1 is the folder's own entries.
    pub max_depth: Option<usize>,
    /// It reads its standard input instead where that is a pipe or a file, as `rg PATTERN` does.
    pub unless_piped: bool,
    /// There is no walk if one of these exists in the folder: to `git diff a`, `a` is then no branch.
    pub unless_exists: Vec<String>,
    /// It reaches the rest of the folder's repository too, where only the globs without `/` hold.
    pub whole_repository: bool,
    /// The words that would leave a file out, with `{}` for its name: `--exclude={}`.
    pub exclude_option: Option<String>,
}

/// Another command that this one starts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Launch {
    pub argv: Vec<Arg>,
    /// Where it starts, if not where the outer command works.
    pub directory: Option<Arg>,
    pub environment: Vec<(String, Arg)>,
    /// The wrapper adds nothing, so allowing the inner command is enough.
    pub transparent: bool,
    /// On another machine or in a container: its paths are not this machine's.
    pub elsewhere: bool,
    /// What fills the [`sayso_shell::Shape::Fed`] arguments in `argv`.
    pub feed: Option<Feed>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Feed {
    /// The outer command's standard input.
    Stdin,
    /// The paths that the outer command finds.
    Listing(Listing),
}

/// Code that this command hands to an interpreter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Code {
    pub language: Language,
    pub source: CodeSource,
    /// The words after the code. For inline shell code the first is `$0`.
    pub args: Vec<Arg>,
    /// As [`Launch::elsewhere`].
    pub elsewhere: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Shell,
    Python,
    JavaScript,
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CodeSource {
    Inline(Arg),
    /// The file also has an [`Effect::Path`] that reads it.
    File(Arg),
    Stdin,
}
