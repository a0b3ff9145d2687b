//! The only code that can allow an action.
//!
//! [`lower`] turns a script into the exact commands that it can run, or refuses it. [`prove`] then needs a
//! ground for each command, and each path in bounds. Nothing here guesses, and nothing comes from the search.

mod commands;
mod files;
mod gap;
mod lower;
mod names;
mod runners;
mod settled;
mod tools;
mod trees;

use std::path::{Path, PathBuf};

use sayso_programs::PathUse;
use sayso_rules::Rule;
use sayso_shell::{Arg, spell};

use self::commands::Job;
use self::files::PathJob;
pub use self::gap::{Gap, Lack, Unsupported};
use self::lower::{Hop, Input, Plan, Work, lower};
use self::names::Found;
use crate::walk::Budget;
use crate::{Action, Context, Deed, paths};

/// Commands and paths, counted once for each folder.
const MAX_CHECKS: usize = 50_000;
const MAX_NESTING: usize = 16;

/// That an action may go ahead unasked, and why. Only this module can make one.
#[derive(Debug)]
pub struct Proof<'a>(Vec<Grant<'a>>);

#[derive(Clone, Debug)]
pub struct Grant<'a> {
    pub part: String,
    pub ground: Ground<'a>,
    /// Set for a program.
    pub start: Option<Start>,
}

/// One way in which a program may be started.
#[derive(Clone, Debug, PartialEq)]
pub struct Start {
    pub words: Vec<Arg>,
    /// With its links resolved.
    pub folder: PathBuf,
    /// What the call adds to the environment.
    pub environment: Vec<(String, Arg)>,
}

#[derive(Clone, Copy, Debug)]
pub enum Ground<'a> {
    Reads,
    /// It does nothing but change files, each of which is judged.
    Files,
    /// It only asks this machine for a page.
    Loopback,
    Rule(&'a Rule),
}

impl<'a> Proof<'a> {
    /// At least one.
    pub fn grants(&self) -> &[Grant<'a>] {
        &self.0
    }
}

pub fn action<'a>(context: &Context<'a>, action: &Action) -> Result<Proof<'a>, Gap> {
    match action.deed {
        _ if !context.stance.allows => {
            Err(Gap::new(action.tool, Lack::Withheld("no proof is sought".into())))
        }
        Deed::PowerShell(_) => {
            Err(Gap::new(action.tool, Lack::Withheld("sayso never allows PowerShell".into())))
        }
        Deed::Shell(code) => prove(context, &plan_of(code, context.home.to_str())?),
        _ => {
            let part = action.subject().unwrap_or(action.tool);
            let ground = tools::ground(context, action).ok_or_else(|| Gap::new(action.tool, Lack::NoRule))?;
            Ok(Proof(vec![Grant { part: part.into(), ground, start: None }]))
        }
    }
}

fn plan_of(code: &str, home: Option<&str>) -> Result<Plan, Gap> {
    // Shells use control bytes as their own marks, and differ on a line that goes on within a word.
    let is_plain = !code.contains(|c: char| c.is_ascii_control() && !"\t\n".contains(c))
        && code.matches("\\\n").count() == code.matches(" \\\n").count();
    let lowered = match sayso_shell::parse(code) {
        Ok(script) if is_plain => lower(&script, home),
        _ => Err(Unsupported::ShellsDiffer),
    };
    lowered.map_err(|form| Gap::new(code, Lack::Unsupported(form)))
}

fn prove<'a>(context: &Context<'a>, plan: &Plan) -> Result<Proof<'a>, Gap> {
    let mut prover = Prover {
        context,
        grants: Vec::new(),
        paths: Vec::new(),
        upheavals: Vec::new(),
        found: Vec::new(),
        budget: Budget::for_proof(),
    };
    prover.plan(
        plan,
        &Start { words: Vec::new(), folder: context.cwd.clone(), environment: Vec::new() },
        None,
    )?;
    prover.check_paths()?;
    if prover.grants.is_empty() {
        let builtins = plan
            .steps
            .iter()
            .filter_map(|step| if let Work::Builtin(words) = &step.work { Some(words) } else { None });
        prover.grants.extend(builtins.take(1).map(|words| Grant {
            part: spell(words),
            ground: Ground::Reads,
            start: None,
        }));
    }
    (!prover.grants.is_empty()).then_some(Proof(prover.grants)).ok_or_else(|| Gap::new("", Lack::Nothing))
}

struct Prover<'p, 'a> {
    context: &'p Context<'a>,
    grants: Vec<Grant<'a>>,
    /// They are checked last, when it is known what else the call does to the disk.
    paths: Vec<PathJob>,
    upheavals: Vec<Upheaval>,
    /// What each [`sayso_shell::Shape::Listed`] word stands for.
    found: Vec<Found>,
    budget: Budget,
}

/// A command that may change files of which the catalog knows nothing.
struct Upheaval {
    moment: Moment,
    is_by_git: bool,
    /// It may put the files of another commit in place.
    checks_out: bool,
}

/// When a command runs, by the steps of the outermost plan.
#[derive(Clone, Copy)]
struct Moment {
    step: usize,
    horizon: usize,
    /// The step may run more than once, or is itself several commands.
    repeats: bool,
    depth: usize,
}

impl Moment {
    /// Whether what `other` does may be done before this ends.
    fn follows(self, other: Self) -> bool {
        other.step < self.horizon && (other.step != self.step || self.repeats)
    }
}

impl Prover<'_, '_> {
    /// `shell` is how the plan's shell starts, and `outer` when, if a command starts it.
    fn plan(&mut self, plan: &Plan, shell: &Start, outer: Option<Moment>) -> Result<(), Gap> {
        let mut outputs = Vec::with_capacity(plan.steps.len());
        for (index, step) in plan.steps.iter().enumerate() {
            let own = Moment { step: index, horizon: step.horizon, repeats: step.repeats, depth: 0 };
            let horizon =
                |outer: Moment| if step.horizon == usize::MAX { step.horizon } else { outer.horizon };
            let moment =
                outer.map_or(own, |outer| Moment { repeats: true, horizon: horizon(outer), ..outer });
            let mut output = None;
            for place in &step.places {
                let words = match &step.work {
                    Work::Program { words, .. } | Work::Builtin(words) => words,
                    Work::Path(path, _) => std::slice::from_ref(path),
                };
                let gap = |why| Gap::new(spell(words), why);
                let folder = self.folder(&shell.folder, &place.hops, moment).map_err(gap)?;
                let look_up = |word| self.look_up(word, plan, &folder, moment);
                let words = words.iter().map(look_up).collect::<Result<Vec<_>, _>>().map_err(gap)?;
                match &step.work {
                    Work::Program { environment, input, .. } => {
                        let environment = [&shell.environment[..], &place.exports, environment].concat();
                        let is_piped = *input != Input::Unknown;
                        let input = if let Input::From(step) = *input {
                            outputs.get(step).cloned().flatten()
                        } else {
                            None
                        };
                        output = self.command(
                            Job { start: Start { words, folder, environment }, moment, input, is_piped },
                            None,
                        )?;
                    }
                    Work::Builtin(_) => self.builtin(&words).map_err(gap)?,
                    Work::Path(_, access) => {
                        self.use_path(&words[0], &folder, PathJob::new(spell(&words), moment, *access))
                            .map_err(gap)?;
                    }
                }
            }
            outputs.push(output.filter(|_| step.places.len() == 1));
        }
        Ok(())
    }

    /// Where `cd` leads. A shell goes up by the text of its way, and the system by the disk, so after a link it may not.
    fn folder(&mut self, start: &Path, hops: &[Hop], moment: Moment) -> Result<PathBuf, Lack> {
        let (disk, mut folder, mut is_linked) = (self.context.disk, start.to_owned(), moment.depth > 0);
        for hop in hops {
            let next = match hop {
                Hop::To(name) if is_linked && name.contains("..") => None,
                Hop::To(name) => files::locate(disk, &folder, name).inspect(|real| {
                    is_linked |= *real != paths::normalize(&folder, Path::new(name));
                }),
                Hop::TopOfRepository => paths::checkout_around(disk, &folder).map(Path::to_owned),
            };
            folder = next.ok_or(Lack::UnknownFolder)?;
            self.use_path(&".".into(), &folder, PathJob::new("cd".into(), moment, PathUse::Names))?;
        }
        let has_room = self.grants.len() + self.paths.len() <= MAX_CHECKS && moment.depth <= MAX_NESTING;
        has_room.then_some(folder).ok_or(Lack::Unsupported(Unsupported::Size))
    }
}
