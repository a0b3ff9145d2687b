//! Finds the words of a command that name what it does, and so make up its rule.

use std::path::Path;

use sayso_engine::paths;
use sayso_programs::{Class, Code, CodeSource, Effect, Invocation, Language, Launch};
use sayso_shell::Arg;

use super::lesson::BODY_NOT_FOUND;
use super::{Basis, Caution, Generaliser, Lesson, names};
use crate::tasks::{Standing, TaskCall, only_loads_secrets};

const MAX_WRAPPERS: usize = 8;
/// A longer command is a one-off, however often it was tried.
const MAX_EXACT_WORDS: usize = 8;

/// One way to spell a rule.
#[derive(Clone)]
pub struct Form {
    pub words: Vec<String>,
    /// Any further words may follow.
    pub open: bool,
    /// Where the innermost program starts, if the catalog can tell what further words would do.
    pub program_at: Option<usize>,
}

pub struct Named {
    /// The best first.
    pub forms: Vec<Form>,
    pub basis: Basis,
}

/// `Err` is a lesson that needs no spelling.
pub type Naming = Result<Named, Lesson>;

impl Generaliser<'_> {
    pub(super) fn name(&self, argv: &[Arg], folder: &Path, depth: usize) -> Naming {
        let invocation = self.catalog.describe(argv);
        let keep = |why| Err(Lesson::keep(title(&invocation, argv), why));
        if invocation.program.is_empty() || depth > MAX_WRAPPERS {
            return keep(Caution::Unreadable);
        }
        if let Some(named) = self.safeguarded(&invocation).filter(|_| depth == 0) {
            return Ok(named);
        }
        let task = self.tasks.call(argv, folder);
        let script = invocation.effects.iter().find_map(|effect| match effect {
            Effect::Code(code) => Some(code),
            _ => None,
        });
        let runs_file = script.is_some_and(|code| matches!(code.source, CodeSource::File(_)));
        let by_class =
            Caution::of(invocation.class).filter(|&why| !(runs_file && why == Caution::RunsAnything));
        let caution = by_class.or(invocation.prints_secrets.then_some(Caution::Secret));
        if let Some(why) = caution.filter(|_| !only_loads_secrets(&invocation)) {
            return keep(why);
        }
        let mut wrapped = invocation.effects.iter().filter_map(|effect| match effect {
            Effect::Runs(run) => Some(run),
            _ => None,
        });
        match (task, wrapped.next(), script) {
            (Some(task), ..) => self.task(argv, folder, &task),
            (_, Some(run), _) if wrapped.next().is_none() => {
                self.wrapper(argv, folder, run, invocation.verified, depth)
            }
            (_, Some(_), _) => keep(Caution::RunsAnything),
            (_, _, Some(code)) => self.script(argv, folder, code),
            _ if invocation.class == Class::Unknown && self.bare(&invocation).class == Class::Unknown => {
                self.unknown(argv, folder, &invocation, depth)
            }
            _ if invocation.runs_more() => self.unknown(argv, folder, &invocation, depth),
            _ => self.known(argv, folder, &invocation),
        }
    }

    fn task(&self, argv: &[Arg], folder: &Path, task: &TaskCall) -> Naming {
        let what = label(argv, task.words);
        let name = &task.name;
        let basis = match task.standing() {
            Some(Standing::Safe) => Basis::Known,
            Some(Standing::Unsure(why)) => Basis::Review(why),
            Some(Standing::Harmful(why, _)) => return Err(Lesson::keep(what, why)),
            None if self.runs_stranger(&argv[..task.words], folder) => {
                return Err(Lesson::keep(what, Caution::RunsAnything));
            }
            None => match names::of_command(name) {
                Some(why) => return Err(Lesson::keep(what, why)),
                None if names::is_routine(name) => Basis::Routine,
                None => Basis::Review(BODY_NOT_FOUND.into()),
            },
        };
        if let Some(why) =
            self.tasks.grave_namesake(&argv[..task.words]).and_then(|task| Caution::of(task.class))
        {
            return Err(Lesson::keep(what, why));
        }
        if task.judgement.is_none() && basis != Basis::Routine {
            // Its arguments may choose what it does, as with `cargo xtask`.
            let named = self.by_leading_words(argv, task.words, BODY_NOT_FOUND)?;
            let forms = named.forms.into_iter().filter(|form| task.takes_arguments || !form.open).collect();
            return Ok(Named { forms, basis });
        }
        let open = form(&argv[..task.words], task.takes_arguments, None);
        Ok(Named { forms: open.into_iter().collect(), basis })
    }

    fn wrapper(&self, argv: &[Arg], folder: &Path, run: &Launch, is_verified: bool, depth: usize) -> Naming {
        let folder = match run.directory.as_ref().and_then(Arg::literal) {
            Some(directory) => paths::normalize(folder, Path::new(directory)),
            None => folder.to_owned(),
        };
        let inner = match self.name(&run.argv, &folder, depth + 1) {
            Err(Lesson::Nothing) if !run.transparent => {
                return Err(Lesson::keep(label(argv, 2), Caution::TooWide));
            }
            Err(Lesson::Nothing) if !is_verified => {
                self.reading_subcommand(&run.argv).ok_or(Lesson::Nothing)?
            }
            other => other?,
        };
        // The wrapper may rename its command, as `npx tool@1` does, but its arguments are the last words.
        let start =
            argv.len().checked_sub(run.argv.len()).filter(|&start| argv[start + 1..] == run.argv[1..]);
        let mut forms = if run.transparent && is_verified { inner.forms.clone() } else { Vec::new() };
        forms.extend(start.map(|start| wrap(&argv[..start], &inner.forms)).unwrap_or_default());
        Ok(Named { forms, basis: inner.basis })
    }

    fn script(&self, argv: &[Arg], folder: &Path, code: &Code) -> Naming {
        let keep = |words, why| Err(Lesson::keep(label(argv, words), why));
        let file = match &code.source {
            // The commands in it are judged one by one.
            CodeSource::Inline(Arg::Literal(_)) if code.language == Language::Shell => {
                return Err(Lesson::Nothing);
            }
            CodeSource::Inline(_) | CodeSource::Stdin => return keep(1, Caution::RunsAnything),
            CodeSource::File(file) => file,
        };
        let Some(words) = argv.iter().position(|word| word == file).map(|at| at + 1) else {
            return keep(1, Caution::RunsAnything);
        };
        if file.literal().is_none_or(|file| !self.is_the_projects(file, folder)) {
            return keep(1, Caution::RunsAnything);
        }
        self.by_leading_words(argv, words, "the script was not read")
    }

    fn runs_stranger(&self, words: &[Arg], folder: &Path) -> bool {
        words
            .iter()
            .filter_map(Arg::literal)
            .any(|word| word.contains('/') && !self.is_the_projects(word, folder))
    }

    /// Whether a file lies in the project, and not where throw-away scripts go.
    pub(super) fn is_the_projects(&self, file: &str, folder: &Path) -> bool {
        let path = paths::normalize(folder, Path::new(file));
        let inside = path.strip_prefix(&self.session.places.project);
        let is_scratch =
            |name: &std::ffi::OsStr| ["tmp", ".tmp", "temp", "scratch"].iter().any(|word| name == *word);
        !file.starts_with('~') && inside.is_ok_and(|inside| !inside.iter().any(is_scratch))
    }
}

/// The inner command's forms behind the words of its wrapper.
pub fn wrap(wrapper: &[Arg], inner: &[Form]) -> Vec<Form> {
    let Some(outer) = form(wrapper, false, None) else { return Vec::new() };
    let behind = |inner: &Form| Form {
        words: [&outer.words[..], &inner.words].concat(),
        open: inner.open,
        program_at: inner.program_at.map(|at| at + wrapper.len()),
    };
    inner.iter().map(behind).collect()
}

/// `None` unless every word can stand in a rule without quotes, and will mean the same next week.
pub fn form(words: &[Arg], open: bool, program_at: Option<usize>) -> Option<Form> {
    let is_bare = |word: &&str| {
        !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_./:@=+,%".contains(c))
    };
    let words: Vec<String> =
        words.iter().map(|word| word.literal().filter(is_bare).map(str::to_owned)).collect::<Option<_>>()?;
    let is_lasting = !words.iter().skip(1).any(|word| names::is_passing(word));
    is_lasting.then_some(Form { words, open, program_at })
}

pub fn exact(argv: &[Arg]) -> Option<Form> {
    form(argv, false, None).filter(|_| argv.len() <= MAX_EXACT_WORDS)
}

pub fn label(argv: &[Arg], words: usize) -> String {
    argv.iter().take(words).map(Arg::to_string).collect::<Vec<_>>().join(" ")
}

pub fn title(invocation: &Invocation, argv: &[Arg]) -> String {
    match invocation.program.as_str() {
        "" => label(argv, 1),
        program => [program]
            .into_iter()
            .chain(invocation.subcommands.iter().map(String::as_str))
            .collect::<Vec<_>>()
            .join(" "),
    }
}
