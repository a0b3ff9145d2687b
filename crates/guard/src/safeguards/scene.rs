//! One piece of shell code as the safeguards see it, and the questions that several of them ask.

use std::cell::{Cell, OnceCell, RefCell};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use sayso_git::Repository;
use sayso_programs::{Act, ActKind, Acts, Code, CodeSource, Effect, Language, PathUse, Walk};
use sayso_rules::{Access, Safeguard};
use sayso_shell::Arg;

use super::Danger;
use crate::search::{Analysis, Run, Site, Touch};
use crate::walk::Budget;
use crate::{Context, FileKind};

const SCRATCH_FOLDERS: [&str; 7] = [
    "/tmp",
    "/var/tmp",
    "/private/tmp",
    "/private/var/tmp",
    "/var/folders",
    "/private/var/folders",
    "/dev/shm",
];

pub struct Finding {
    pub danger: Danger,
    /// The command that does it, then each that it runs within. For a file tool, the path.
    pub commands: Rc<[String]>,
    /// The use of a file that it is about, which a `Read` or `Edit` rule may allow.
    pub file: Option<(Access, PathBuf)>,
}

/// What lasts for the whole action, through the tasks that it calls.
pub struct Shared<'s> {
    pub context: &'s Context<'s>,
    pub budget: Budget,
    pub task_lines_left: Cell<usize>,
    acts: RefCell<Acts>,
    repositories: RefCell<Vec<Rc<dyn Repository>>>,
}

pub struct Scene<'s> {
    pub shared: &'s Shared<'s>,
    pub context: &'s Context<'s>,
    pub code: &'s str,
    pub analysis: &'s Analysis,
    /// How many tasks deep the code lies.
    pub depth: usize,
    /// Of each run.
    acts: Vec<Vec<Act>>,
    commands: Vec<OnceCell<Rc<[String]>>>,
}

impl Finding {
    pub fn on_file(self, access: Access, path: &Path) -> Self {
        Self { file: Some((access, path.into())), ..self }
    }
}

impl<'s> Shared<'s> {
    pub fn new(context: &'s Context<'s>) -> Self {
        Self {
            context,
            budget: Budget::default(),
            task_lines_left: Cell::new(super::tasks::MAX_LINES),
            acts: RefCell::default(),
            repositories: RefCell::default(),
        }
    }

    /// The innermost repository that holds the path.
    pub fn repository(&self, path: &Path) -> Option<Rc<dyn Repository>> {
        let disk = self.context.disk;
        let root = crate::paths::checkout_around(disk, path)?;
        let mut known = self.repositories.borrow_mut();
        if !known.iter().any(|repository| repository.root() == root) {
            known.push(disk.repository(root)?.into());
        }
        known.iter().find(|repository| repository.root() == root).cloned()
    }

    /// Whether the path lies in a temporary folder, and has nothing to do with the project or the user's home.
    pub fn is_scratch(&self, path: &Path) -> bool {
        let context = self.context;
        let is_users = |own: &Path| own.starts_with(path) || path.starts_with(own) && !is_temporary_root(own);
        SCRATCH_FOLDERS.iter().any(|folder| path.starts_with(folder))
            && !is_users(context.project)
            && !is_users(context.home)
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        self.context.disk.kind(path) == Some(FileKind::Directory)
    }

    pub fn of_tool(&self, path: &Path, access: Access, danger: Danger) -> Finding {
        Finding { danger, commands: [self.context.shorten(path)].into(), file: Some((access, path.into())) }
    }
}

fn is_temporary_root(path: &Path) -> bool {
    SCRATCH_FOLDERS.iter().any(|folder| path == Path::new(folder))
}

impl<'s> Scene<'s> {
    pub fn new(shared: &'s Shared<'s>, code: &'s str, analysis: &'s Analysis, depth: usize) -> Self {
        let mut acts = shared.acts.borrow_mut();
        let acts = analysis.runs.iter().map(|run| acts.of(&run.argv, &run.invocation)).collect();
        Self {
            shared,
            context: shared.context,
            code,
            analysis,
            depth,
            acts,
            commands: vec![OnceCell::new(); analysis.runs.len()],
        }
    }

    pub fn run(&self, index: usize) -> &'s Run {
        &self.analysis.runs[index]
    }

    /// The runs that count. A script does many things under conditions that this call does not meet.
    pub fn runs(&self) -> impl Iterator<Item = (usize, &'s Run)> {
        self.analysis.runs.iter().enumerate().filter(|(_, run)| run.site != Site::ScriptBranch)
    }

    pub fn touches(&self) -> impl Iterator<Item = &'s Touch> {
        self.analysis.accesses.iter().filter(|touch| touch.site != Site::ScriptBranch)
    }

    /// The paths that programs use on another machine or in a lasting container, each with its run.
    pub fn uses_elsewhere(&self) -> impl Iterator<Item = (usize, &'s Arg, PathUse, Option<&'s Walk>)> {
        let runs =
            self.runs().filter(|&(index, run)| run.site == Site::Elsewhere && !self.is_in_throwaway(index));
        runs.flat_map(|(index, run)| {
            run.invocation.effects.iter().filter_map(move |effect| match effect {
                Effect::Path { arg, access, walk } => Some((index, arg, *access, walk.as_ref())),
                _ => None,
            })
        })
    }

    /// The runs before this one that do the given thing with git.
    pub fn earlier_git(
        &self,
        before: usize,
        subcommands: &'s [&str],
    ) -> impl DoubleEndedIterator<Item = &'s Run> {
        let is_named = |run: &&Run| git_subcommand(run).is_some_and(|name| subcommands.contains(&name));
        self.analysis.runs[..before].iter().filter(is_named)
    }

    /// The branch that is checked out when the run starts. `Err` if an earlier command makes that unknown.
    pub fn branch_at(&self, index: usize, repository: Option<&dyn Repository>) -> Result<Option<String>, ()> {
        let switched_to = |run: &'s Run| {
            let creates = ["-b", "-B", "--create", "--force-create", "--orphan"];
            let created = creates.into_iter().find_map(|option| run.invocation.values(option).next());
            let is_file = |name: &Arg| {
                let path = run.folder.as_ref().zip(name.literal()).map(|(folder, name)| folder.join(name));
                git_subcommand(run) == Some("checkout")
                    && (run.argv.contains(&"--".into())
                        || path.is_some_and(|path| self.context.disk.kind(&path).is_some()))
            };
            match run.invocation.operands.as_slice() {
                [only] if created.is_none() && !is_file(only) => Some(only),
                _ => created,
            }
        };
        match self.earlier_git(index, &["checkout", "switch"]).rev().find_map(switched_to) {
            Some(Arg::Literal(name)) if name != "-" => Ok(Some(name.clone())),
            // A name with a known start, such as `fix/$ID`, is no default branch.
            Some(name) if name.prefix().len() > 1 => Ok(Some(name.to_string())),
            Some(_) => Err(()),
            None => Ok(repository.and_then(Repository::branch)),
        }
    }

    pub fn act(&self, index: usize, kind: ActKind) -> Option<Act> {
        self.acts[index].iter().copied().find(|act| act.kind == kind)
    }

    pub fn does(&self, index: usize, kind: ActKind) -> bool {
        self.act(index, kind).is_some()
    }

    /// A finding for each run that does an act of this kind.
    pub fn acts(&self, kind: ActKind, safeguard: Safeguard) -> impl Iterator<Item = Finding> {
        self.runs().filter_map(move |(index, _)| {
            Some(self.at(index, Danger::new(safeguard, self.act(index, kind)?.does)))
        })
    }

    /// The run, then each that it runs within.
    pub fn lineage(&self, index: usize) -> impl Iterator<Item = &'s Run> {
        std::iter::successors(Some(self.run(index)), |run| run.parent.map(|parent| self.run(parent)))
    }

    /// Whether the agent wrote the command, and not the project in a script or a task.
    pub fn is_typed(&self, index: usize) -> bool {
        let run = self.run(index);
        let is_spelled_by_parent = |parent: usize| {
            let outer = self.run(parent);
            let is_inline =
                |code: &Code| code.language != Language::Shell && !matches!(code.source, CodeSource::File(_));
            (outer.invocation.program == "git" || codes(outer).any(is_inline)) && self.is_typed(parent)
        };
        self.depth == 0
            && (matches!(run.site, Site::Call | Site::Elsewhere)
                || run.parent.is_some_and(is_spelled_by_parent))
    }

    pub fn is_touch_typed(&self, touch: &Touch) -> bool {
        touch.run.map_or(self.depth == 0 && touch.site == Site::Call, |run| self.is_typed(run))
    }

    /// Whether it runs in a new container that has none of this machine's files.
    pub fn is_in_throwaway(&self, index: usize) -> bool {
        self.lineage(index).skip(1).map(|run| &run.invocation).any(|outer| {
            outer.subcommands == ["run"]
                && ["docker", "podman", "nerdctl"].contains(&outer.program.as_str())
                && !["--volume", "--mount", "--volumes-from", "--privileged"]
                    .iter()
                    .any(|name| outer.has(name))
        })
    }

    pub fn at(&self, index: usize, danger: Danger) -> Finding {
        let commands = self.commands[index].get_or_init(|| self.lineage(index).map(Run::text).collect());
        Finding { danger, commands: commands.clone(), file: None }
    }

    pub fn at_touch(&self, touch: &Touch, danger: Danger) -> Finding {
        match touch.run {
            Some(run) => self.at(run, danger),
            None => Finding {
                danger,
                commands: touch.part.iter().map(|part| part.to_string()).collect(),
                file: None,
            },
        }
    }
}

pub fn git_subcommand(run: &Run) -> Option<&str> {
    run.invocation.subcommands.first().filter(|_| run.invocation.program == "git").map(String::as_str)
}

/// The code that a run hands to an interpreter.
pub fn codes(run: &Run) -> impl Iterator<Item = &Code> {
    run.invocation.effects.iter().filter_map(|effect| match effect {
        Effect::Code(code) => Some(code),
        _ => None,
    })
}

/// The text of that code, where the call spells it out.
pub fn inline_code(run: &Run) -> impl Iterator<Item = &Arg> {
    codes(run).flat_map(|code| match &code.source {
        CodeSource::Inline(text) => std::slice::from_ref(text),
        CodeSource::Stdin => run.input.as_slice(),
        CodeSource::File(_) => &[],
    })
}

/// Whether a list of globs, parted by blanks, has one that matches the name.
pub fn is_among(globs: &str, name: &str) -> bool {
    globs.split_ascii_whitespace().any(|glob| sayso_rules::stars_match(glob, name))
}

pub fn file_name(path: &Path) -> std::borrow::Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}
