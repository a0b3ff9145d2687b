//! A rule for each task and script of the project, by what its body does.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use sayso_policy::Verdict;
use sayso_programs::Class;
use sayso_shell::Arg;
use sayso_tasks::{Location, Request, Runner};

use super::Undecided;
use super::layout::Layout;
use crate::generalise::names;
use crate::tasks::{Standing, Tasks};
use crate::{Origin, Proposed};

const RUNNERS: [Runner; 12] = [
    Runner::Node,
    Runner::Deno,
    Runner::Make,
    Runner::Just,
    Runner::Task,
    Runner::Mise,
    Runner::Cargo,
    Runner::Composer,
    Runner::Rake,
    Runner::Tox,
    Runner::Poe,
    Runner::Pdm,
];
const SCRIPT_FOLDERS: [&str; 3] = ["script", "scripts", "bin"];
const MAX_COMMANDS: usize = 1000;

/// A command for a task. A rule knows no folder, so it is judged wherever a task of that name is defined.
#[derive(Clone)]
pub struct Candidate {
    /// As it is typed.
    pub command: String,
    /// Without what wraps it.
    pub inner: Vec<Arg>,
    pub name: String,
    /// The first speaks for the task; the others can only count against it.
    pub folders: Vec<PathBuf>,
    /// People type it as it stands. Other tasks get a rule only if they publish.
    pub is_typed: bool,
}

pub enum Ruling {
    Rule(Proposed),
    Undecided(Undecided),
}

pub fn candidates(tasks: &Tasks, layout: &Layout) -> Vec<Candidate> {
    let files = &tasks.defined.files;
    let is_near = |folder: &PathBuf| *folder == files.root || tasks.parts.contains(folder);
    let folders = tasks.folders();
    let runners = |folder| if is_near(folder) { &RUNNERS[..] } else { &[Runner::Node] };
    let locations: Vec<Location> =
        folders.iter().flat_map(|at| runners(at).iter().map(|&runner| Location::new(runner, at))).collect();
    let lists: Vec<_> =
        locations.par_iter().filter_map(|at| Some((at, tasks.defined.list_in(at)?))).collect();

    let mut candidates: Vec<Candidate> = Vec::new();
    let mut positions = HashMap::new();
    for (location, list) in &lists {
        for task in list.tasks.iter().filter(|task| !task.hidden && is_bare(&task.name)) {
            let position = *positions.entry((location.runner, &task.name)).or_insert_with(|| {
                let command = layout.command(location.runner, &task.name);
                let words: Vec<Arg> = command.split(' ').map(Arg::from).collect();
                let start = (0..words.len()).rfind(|&at| is_runner(&words[at..], location)).unwrap_or(0);
                let (inner, name) = (words[start..].to_vec(), task.name.clone());
                let is_typed = !task.needs_arguments
                    && name != "default"
                    && (location.folder == files.root || is_basic(&name));
                candidates.push(Candidate { command, inner, name, folders: Vec::new(), is_typed });
                candidates.len() - 1
            });
            candidates[position].folders.push(location.folder.clone());
        }
    }
    // `pnpm test` and `pnpm run test` are both common, and a rule matches only one.
    let short = candidates.iter().filter(|task| is_basic(&task.name) && task.inner.len() == 2);
    let long: Vec<Candidate> = short.filter_map(Candidate::with_run).collect();
    candidates.extend(long);
    let scripts = SCRIPT_FOLDERS.iter().flat_map(|name| files.files_in(&files.root.join(name)));
    candidates.extend(scripts.filter_map(|path| {
        let name = path.file_stem()?.to_str()?.to_owned();
        let command = format!("./{}", files.short(&path).to_str().filter(|path| is_bare(path))?);
        let (inner, folders) = (vec![command.as_str().into()], vec![files.root.clone()]);

        Some(Candidate { is_typed: names::is_routine(&name), command, inner, name, folders })
    }));
    candidates.truncate(MAX_COMMANDS);
    candidates
}

/// What the team names comes first, then the routine tasks, short names before long.
pub fn in_order(mentioned: Vec<Candidate>, mut defined: Vec<Candidate>) -> Vec<Candidate> {
    // The team's spelling is enough, except for the tasks that are run most.
    let respelled: HashSet<_> = mentioned
        .iter()
        .filter(|task| task.is_typed)
        .map(|task| (task.inner[0].to_string(), &task.name))
        .collect();
    for task in &mut defined {
        task.is_typed &=
            is_basic(&task.name) || !respelled.contains(&(task.inner[0].to_string(), &task.name));
    }
    defined.sort_by_cached_key(|task| {
        (!names::is_routine(&task.name), task.name.matches([':', '-', '_']).count())
    });
    let (typed, others): (Vec<_>, Vec<_>) =
        mentioned.into_iter().chain(defined).partition(|task| task.is_typed);
    let mut seen = HashSet::new();
    typed.into_iter().chain(others).filter(|task| seen.insert(task.command.clone())).collect()
}

/// `test` or `build`, but not `test:slow`.
fn is_basic(name: &str) -> bool {
    names::is_routine(name) && name.chars().all(char::is_alphabetic)
}

fn is_runner(words: &[Arg], location: &Location) -> bool {
    Request::parse(words, &location.folder).is_some_and(|request| request.location.runner == location.runner)
}

/// Whether the word means the same in a rule and in a shell.
pub fn is_bare(word: &str) -> bool {
    !word.starts_with('-') && word.chars().all(|c| c.is_alphanumeric() || "-_./:@+".contains(c))
}

impl Candidate {
    fn with_run(&self) -> Option<Self> {
        let manager =
            self.inner[0].literal().filter(|program| matches!(*program, "npm" | "pnpm" | "yarn"))?;
        let inner = [manager, "run", &self.name].map(Arg::from).into();
        Some(Self { command: format!("{manager} run {}", self.name), inner, ..self.clone() })
    }

    pub fn judge(&self, tasks: &Tasks) -> Option<Ruling> {
        let call_in = |folder: &PathBuf| tasks.call(&self.inner, folder);
        let first = call_in(self.folders.first()?)?;
        let (standing, judgement) = (first.standing()?, first.judgement?);
        let command = &self.command;
        let rule = |verdict, open: bool, file: &Path| {
            Proposed::new(
                verdict,
                format!("Bash({command}{})", if open { " *" } else { "" }),
                Origin::File(file.to_owned()),
            )
        };
        let undecided = |why| {
            Some(Ruling::Undecided(Undecided { command: command.clone(), why, file: judgement.file.clone() }))
        };
        let sounds_grave = names::of_command(&self.name).is_some();
        // An ask rule can't be waived, so a build that first clears its own files gets none.
        let deletes = judgement.class == Class::Deletes
            && !judgement.only_cleans
            && (sounds_grave || (self.is_typed && !judgement.deletes_in_passing));
        if judgement.class == Class::Publishes || deletes {
            // `make *` would ask about every target.
            let ask = rule(Verdict::Ask, !self.name.is_empty(), &judgement.file);
            return Some(Ruling::Rule(ask.because(format!("runs {}", judgement.cause))));
        } else if standing != Standing::Safe && names::is_release(&self.name) {
            return Some(Ruling::Rule(
                rule(Verdict::Ask, true, &judgement.file).because("named as a release"),
            ));
        } else if !self.is_typed {
            return None;
        } else if let Some(grave) = tasks.grave_namesake(&self.inner) {
            let place = if grave.file == judgement.file {
                String::new()
            } else {
                format!(" in {}", grave.file.display())
            };
            return undecided(format!("{}{place}: {}", grave.class, grave.cause));
        } else if let Standing::Unsure(why) | Standing::Harmful(_, why) = standing {
            return undecided(why);
        }
        let open = first.takes_arguments
            && self.folders[1..].par_iter().filter_map(call_in).all(|call| call.takes_arguments);
        let reason = judgement.own_code.as_ref().map(|code| format!("runs {code}"));
        Some(Ruling::Rule(rule(Verdict::Allow, open, &judgement.file).because(reason.unwrap_or_default())))
    }
}
