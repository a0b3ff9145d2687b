//! The interpreter's memory, its limits, and its way in.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use sayso_programs::Catalog;
use sayso_rules::secrets::is_credential_name;
use sayso_shell::{Arg, Command, Shape, Unknown};
use typed_arena::Arena;

use super::glob::Globbing;
use super::listings::Listed;
use super::state::{Folder, List, State, Variable};
use super::value::{Stream, Taint, Value};
use super::{Analysis, Doubt, DoubtKind, Site, names};
use crate::walk::Budget;
use crate::{Disk, paths};

/// Steps beyond one for each byte of the call: room for loops, functions and scripts on disk.
const SPARE_STEPS: usize = 50_000;
const MAX_NESTING: usize = 100;
const MAX_VARIABLES: usize = 512;

/// All that the analysis takes from outside the text.
#[derive(Clone, Copy)]
pub struct Surroundings<'s> {
    pub disk: &'s dyn Disk,
    pub catalog: &'s Catalog,
    pub budget: &'s Budget,
    pub home: &'s Path,
    pub cwd: &'s Path,
    pub types_unseen: bool,
}

/// Under what a command runs. It is inherited by all that the command starts.
#[derive(Clone, Copy, Default)]
pub struct Placement {
    pub parent: Option<usize>,
    pub transparent: bool,
    /// The shell may be one that has only what POSIX asks for.
    pub is_minimal_shell: bool,
    pub site: Site,
}

pub struct Function<'a> {
    pub name: String,
    pub body: Rc<Command<'a>>,
    pub site: Site,
    pub called: bool,
    pub running: bool,
}

/// A loop or a function, with what holds wherever `break`, `continue` or `return` may leave it.
#[derive(Default)]
pub struct Frame {
    pub escaped: Option<State>,
    /// For a function: its local variables, as its caller has them.
    pub hidden: Option<Vec<(String, Variable)>>,
}

pub struct Interpreter<'a> {
    pub around: Surroundings<'a>,
    /// Keeps the texts of `eval`, `sh -c` and scripts for as long as the functions that they define.
    pub texts: &'a Arena<String>,
    pub found: Analysis,
    pub state: State,
    pub input: Stream,
    pub is_output_shown: bool,
    pub placement: Placement,
    /// The command being followed, for doubts to name.
    pub part: sayso_shell::Text<'a>,
    pub frames: Vec<Frame>,
    /// What holds wherever `return` may leave the script that is being sourced.
    pub left_early: Option<State>,
    pub functions: Vec<Function<'a>>,
    pub aliases: Vec<(String, String)>,
    /// What this call has put into files, and what its process substitutions carry.
    pub written: HashMap<PathBuf, Stream>,
    pub listings: Vec<Listed>,
    pub open_scripts: Vec<PathBuf>,
    /// Something has run that can change the disk, so a folder that is there now may be gone.
    pub disk_may_differ: bool,
    /// The links that this call makes, each with where it leads.
    pub links: Vec<(PathBuf, PathBuf)>,
    /// Each with its run.
    pub traps: Vec<(usize, Stream)>,
    pub globbing: Globbing,
    /// A glob or a listing has taken names from the disk.
    pub uses_names: bool,
    /// Counts the expansions that have joined a list's items, which the shell keeps apart.
    pub joined_lists: usize,
    pub powershell: super::powershell::Memory,
    steps_left: usize,
    pub nesting: usize,
}

pub fn interpret(
    around: Surroundings,
    command: &str,
    follow: for<'a> fn(&mut Interpreter<'a>, &'a str),
) -> Analysis {
    let texts = Arena::with_capacity(1);
    let real = paths::resolve(around.disk, Path::new("/"), around.cwd).unwrap_or_else(|| around.cwd.into());
    let mut interpreter = Interpreter {
        around,
        texts: &texts,
        found: Analysis::default(),
        state: State::new(Folder { logical: around.cwd.into(), real }),
        input: Stream::default(),
        is_output_shown: true,
        placement: Placement::default(),
        part: command.into(),
        frames: Vec::new(),
        left_early: None,
        functions: Vec::new(),
        aliases: Vec::new(),
        written: HashMap::new(),
        listings: Vec::new(),
        open_scripts: Vec::new(),
        disk_may_differ: false,
        links: Vec::new(),
        traps: Vec::new(),
        globbing: Globbing::default(),
        uses_names: false,
        joined_lists: 0,
        powershell: Default::default(),
        steps_left: SPARE_STEPS + command.len(),
        nesting: 0,
    };
    follow(&mut interpreter, command);
    interpreter.finish();
    interpreter.found
}

impl Interpreter<'_> {
    /// What can only be told once the whole call is known.
    fn finish(&mut self) {
        self.spring_traps(0);
        self.doubt_new_names();
        self.follow_uncalled_functions();
    }

    pub fn doubt(&mut self, kind: DoubtKind, why: impl Into<String>) {
        // A script is the project's own code: it is searched for what it spells out, and no more.
        let counts = self.placement.site == Site::Call || kind == DoubtKind::Unreadable;
        let has_room = self.found.doubts.iter().filter(|doubt| doubt.kind == kind).count() < 4;
        if counts && has_room {
            self.found.doubts.push(Doubt { kind, part: self.part.to_string(), why: why.into() });
        }
    }

    pub fn spend(&mut self, steps: usize) -> bool {
        self.steps_left = self.steps_left.saturating_sub(steps);
        if self.steps_left == 0 {
            self.doubt(DoubtKind::Unreadable, "it has too many ways to run");
        }
        self.steps_left > 0
    }

    /// Takes one step down, unless a limit is reached.
    pub fn descend<T: Default>(&mut self, follow: impl FnOnce(&mut Self) -> T) -> T {
        if self.nesting == MAX_NESTING {
            self.doubt(DoubtKind::Unreadable, format!("it is nested more than {MAX_NESTING} levels deep"));
            return T::default();
        }
        if !self.spend(1) {
            return T::default();
        }
        self.nesting += 1;
        let result = follow(self);
        self.nesting -= 1;
        result
    }

    pub fn under<T>(&mut self, placement: Placement, follow: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.placement, placement);
        let result = follow(self);
        self.placement = outer;
        result
    }

    /// Follows what runs only if some condition holds.
    pub fn conditionally<T>(&mut self, follow: impl FnOnce(&mut Self) -> T) -> T {
        let site = if self.placement.site == Site::Script { Site::ScriptBranch } else { self.placement.site };
        self.under(Placement { site, ..self.placement }, follow)
    }

    pub fn in_subshell<T>(&mut self, follow: impl FnOnce(&mut Self) -> T) -> T {
        let (state, frames) = (self.state.clone(), std::mem::take(&mut self.frames));
        let outer_traps = self.traps.len();
        let result = follow(self);
        self.spring_traps(outer_traps);
        (self.state, self.frames) = (state, frames);
        result
    }

    /// Follows the traps after the first few again, in the state in which their shell ends.
    fn spring_traps(&mut self, kept: usize) {
        for (run, code) in self.traps.split_off(kept.min(self.traps.len())) {
            self.descend(|this| drop(this.in_subshell(|this| this.run_shell_code(run, &code))));
        }
    }

    pub fn with_input<T>(&mut self, input: Stream, follow: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.input, input);
        let result = follow(self);
        self.input = outer;
        result
    }

    /// Follows commands whose output the caller does not see, if `is_captured`.
    pub fn capturing<T>(&mut self, is_captured: bool, follow: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.is_output_shown;
        self.is_output_shown &= !is_captured;
        let result = follow(self);
        self.is_output_shown = outer;
        result
    }

    pub fn join(&mut self, other: &State) {
        let home = self.around.home;
        self.state.join(other, |name| inherited(home, name));
    }

    pub fn joined(&self, mut state: State, other: &State) -> State {
        state.join(other, |name| inherited(self.around.home, name));
        state
    }

    pub fn variable(&self, name: &str) -> Variable {
        match (self.state.variables.get(name), self.state.folder()) {
            (Some(variable), _) => Variable::clone(variable),
            (None, Some(folder)) if name == "PWD" => scalar(Value::literal(folder.logical.to_string_lossy())),
            (None, _) => inherited(self.around.home, name),
        }
    }

    pub fn assign(&mut self, name: &str, value: Value) {
        self.assign_variable(name, scalar(value));
    }

    pub fn assign_variable(&mut self, name: &str, variable: Variable) {
        let exported = variable.exported || self.state.variables.get(name).is_some_and(|old| old.exported);
        self.store(name, Variable { exported, ..variable });
    }

    pub fn store(&mut self, name: &str, mut variable: Variable) {
        self.follow_setting(name, &variable.value);
        // Such as one that `source .env` sets.
        if self.placement.site == Site::Script && is_credential_name(name) {
            variable.value.taint.credential = Some(name.into());
        }
        self.globbing.matches_hidden |= name == "GLOBIGNORE";
        if self.state.variables.len() < MAX_VARIABLES || self.state.variables.contains_key(name) {
            Rc::make_mut(&mut self.state.variables).insert(name.into(), variable.into());
        }
    }

    /// The state in which another shell starts.
    pub fn enter_new_shell(&mut self, arguments: List) {
        Rc::make_mut(&mut self.state.variables).retain(|_, variable| variable.exported);
        self.state.functions = Rc::default();
        self.state.arguments = arguments.into();
    }
}

pub fn scalar(value: Value) -> Variable {
    Variable { value, elements: None, exported: false }
}

/// A variable that the call has not set.
fn inherited(home: &Path, name: &str) -> Variable {
    scalar(match name {
        "HOME" => Value::literal(home.to_string_lossy()),
        "TMPDIR" => Arg::Unknown(Box::new(Unknown {
            prefix: "/tmp/".into(),
            shape: Shape::Text,
            suffix: "".into(),
            splits: false,
        }))
        .into(),
        "?" | "#" | "$" | "RANDOM" | "SECONDS" => Value::number(),
        // The others are empty in one shell or the other.
        _ if names::holds_number(name) => Arg::unknown(Shape::Number, true).into(),
        _ => {
            let taint =
                Taint { credential: is_credential_name(name).then(|| name.into()), ..Taint::default() };
            Value::from(Arg::unknown(Shape::Text, true)).tainted(&taint)
        }
    })
}
