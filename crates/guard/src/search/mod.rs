//! What a shell text does, found by following it with sets of possible values instead of running it.
//!
//! The result is an upper bound: whatever can run or be touched is in it, or a [`Doubt`] says what
//! could not be followed. No rule plays a part here.

mod arithmetic;
mod builtins;
mod declarations;
mod effects;
mod expansions;
mod flow;
mod functions;
mod git_aliases;
mod glob;
mod inline;
mod interpreter;
mod listings;
mod loops;
mod names;
mod output;
mod parameters;
mod powershell;
mod redirects;
mod scripts;
mod simple;
mod state;
mod value;
mod words;
mod written;

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use sayso_programs::{Invocation, PathUse, Walk};
pub(crate) use sayso_shell::spell;
use sayso_shell::{Arg, Unknown};

use self::interpreter::{Surroundings, interpret};
pub(crate) use self::powershell::{describe as describe_powershell, passes_input_on};
use crate::Context;
pub(crate) use crate::variables::is_public as is_public_name;
use crate::walk::Budget;

pub fn analyze(context: &Context, code: &str) -> Analysis {
    analyze_within(context, code, &Budget::default())
}

pub(crate) fn analyze_within(context: &Context, code: &str, budget: &Budget) -> Analysis {
    interpret(surroundings(context, budget), code, |this, code| drop(this.source_text(code)))
}

pub(crate) fn analyze_powershell(context: &Context, code: &str, budget: &Budget) -> Analysis {
    interpret(surroundings(context, budget), code, |this, code| this.powershell_text(code))
}

fn surroundings<'s>(context: &'s Context, budget: &'s Budget) -> Surroundings<'s> {
    let (disk, catalog) = (context.disk, &context.config.catalog);
    let types_unseen = context.stance.types_unseen;
    Surroundings { disk, catalog, budget, home: context.home, cwd: &context.cwd, types_unseen }
}

#[derive(Debug, Default)]
pub struct Analysis {
    /// In the order met. A command with several possible spellings or folders is here once for each.
    pub runs: Vec<Run>,
    pub accesses: Vec<Touch>,
    pub doubts: Vec<Doubt>,
    /// The runs that PowerShell starts, by their index.
    pub in_powershell: Vec<Range<usize>>,
}

/// One command that can run.
#[derive(Debug)]
pub struct Run {
    pub argv: Vec<Arg>,
    pub invocation: Invocation,
    /// The shell's own: its consequences are among the other runs, the accesses and the doubts.
    pub builtin: bool,
    /// Variables set for this command alone.
    pub environment: Vec<(String, Arg)>,
    /// Where it works, links resolved, if that is known.
    pub folder: Option<PathBuf>,
    /// The index of the run that starts this one.
    pub parent: Option<usize>,
    /// The parent adds nothing of its own, as with `timeout` or `bash -c`.
    pub transparent: bool,
    pub site: Site,
    /// The runs whose output reaches this one, as input, in a word, or through a file.
    pub fed_by: Vec<usize>,
    /// The runs whose output this one executes as code.
    pub executes: Vec<usize>,
    /// Where the shell stands when it starts. `folder` differs if an option moves the program.
    pub start: Option<PathBuf>,
    /// What its standard input may be. Empty if it gets none.
    pub input: Vec<Arg>,
    /// The file whose content that is.
    pub input_file: Option<PathBuf>,
    /// Its output goes to the caller, and not into a pipe, a word or a file.
    pub is_shown: bool,
    /// A variable with a credential, whose value is in its words or its input.
    pub credential: Option<Arc<str>>,
}

/// Where a command is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Site {
    /// In the call's own shell text.
    #[default]
    Call,
    /// Spelled out in a script that the call runs, or in another language's code.
    Script,
    /// The same, under a condition that may never hold. Or among the words of a program that may run them.
    ScriptBranch,
    /// In text that runs on another machine or in a container.
    Elsewhere,
}

/// One use of a path.
#[derive(Debug)]
pub struct Touch {
    pub target: Target,
    pub access: PathUse,
    /// Which files under it are used too, if it is a folder.
    pub walk: Option<Arc<Walk>>,
    pub certainty: Certainty,
    /// The index of the run, or `None` for a redirect.
    pub run: Option<usize>,
    /// The command as typed, where there is no run.
    pub part: Option<Arc<str>>,
    /// How many runs were met before it. Its own is among them, but not the one that a redirect belongs to.
    pub runs_before: usize,
    /// The shell or inline code empties the file first, as with `>`.
    pub replaces: bool,
    pub site: Site,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// Absolute: as written, and with its links resolved.
    Path { written: PathBuf, real: PathBuf },
    /// A word that is not wholly known, and the folder that it starts from, if that is.
    Unknown { word: Unknown, folder: Option<PathBuf> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Certainty {
    Sure,
    /// One of a listing that something unreadable narrows.
    Possible,
    /// The same, and only if git tracks it.
    IfTracked,
    /// A word of unknown role, which may be no path at all, and may be read or written.
    Guessed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Doubt {
    pub kind: DoubtKind,
    /// The command that it is about.
    pub part: String,
    pub why: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DoubtKind {
    /// Code runs that can't be read, so it could be any command.
    HiddenCode,
    /// The call does not parse, or passes a limit.
    Unreadable,
}

impl Run {
    /// The words, quoted where a shell would need it. Unknown text shows as `…`.
    pub fn text(&self) -> String {
        spell(&self.argv)
    }
}
