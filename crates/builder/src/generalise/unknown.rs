//! Rules for commands that the catalog can't explain: by their exact name and subcommand, for review.

use std::path::Path;

use sayso_programs::Invocation;
use sayso_shell::Arg;

use super::command::{Named, Naming, exact, form, label, wrap};
use super::{Basis, Caution, Generaliser, Lesson, names};

const MAX_SUBCOMMANDS: usize = 3;
/// How far into a command a wrapped one is looked for.
const MAX_WRAPPER_WORDS: usize = 8;
/// After these comes the name of what is run.
const RUNNING_WORDS: [&str; 7] = ["x", "run", "do", "call", "with", "task", "invoke"];

impl Generaliser<'_> {
    pub(super) fn unknown(
        &self,
        argv: &[Arg],
        folder: &Path,
        invocation: &Invocation,
        depth: usize,
    ) -> Naming {
        let program = argv[0].to_string();
        if program.contains('/') && !self.is_the_projects(&program, folder) {
            return Err(Lesson::keep(program, Caution::RunsAnything));
        }
        let why = match invocation.known {
            true => "the catalog does not know this subcommand",
            false => "the catalog does not know this program",
        };
        // It may be a wrapper. Then what it wraps counts, and the rule has to name that too.
        let first = 1 + invocation.subcommands.len();
        for start in first..argv.len().min(MAX_WRAPPER_WORDS) {
            let is_program = self.catalog.describe(&argv[start..=start]).known;
            if is_program && !argv[start].prefix().contains('/') {
                let forms = match self.name(&argv[start..], folder, depth + 1) {
                    Ok(inner) => wrap(&argv[..start], &inner.forms),
                    Err(Lesson::Nothing) => exact(argv).into_iter().collect(),
                    Err(lesson) => return Err(lesson),
                };
                return match names::of_command(&label(argv, start)) {
                    Some(why) => Err(Lesson::keep(label(argv, start), why)),
                    None => Ok(Named { forms, basis: Basis::Review(why.into()) }),
                };
            }
        }
        self.by_leading_words(argv, 1, why)
    }

    /// A rule of the first `named` words, which name a program or a script, and the subcommands after them.
    pub(super) fn by_leading_words(&self, argv: &[Arg], named: usize, why: &str) -> Naming {
        let is_subcommand = |word: &&Arg| {
            let is_part = |c: char| c.is_ascii_alphabetic() || "-_:".contains(c);
            word.literal()
                .is_some_and(|text| text.starts_with(char::is_lowercase) && text.chars().all(is_part))
        };
        let words = named + argv[named..].iter().take(MAX_SUBCOMMANDS).take_while(is_subcommand).count();
        let what = label(argv, words);
        let later =
            argv[words..].iter().filter(|word| is_subcommand(word) || word.prefix().starts_with("--"));
        let told = argv[named - 1..words]
            .iter()
            .chain(later)
            .filter_map(|word| names::of_command(stem(word.prefix())));
        if let Some(why) = told.min() {
            return Err(Lesson::keep(what, why));
        }
        // Without a subcommand, or with nothing after it, a wildcard could stand for another subcommand.
        let ends_name = words > named && !RUNNING_WORDS.contains(&argv[words - 1].prefix());
        let open = form(&argv[..words], true, None).filter(|_| ends_name && words < argv.len());
        let is_routine_script = named > 1 && names::is_routine(stem(argv[named - 1].prefix()));
        let open = open.or_else(|| form(&argv[..words], true, None).filter(|_| is_routine_script));
        let exact =
            exact(argv).filter(|_| !argv[named..].iter().any(|word| names::is_one_thing(word.prefix())));
        Ok(Named { forms: open.into_iter().chain(exact).collect(), basis: Basis::Review(why.into()) })
    }
}

/// A file's name without its folder and ending, or an option's without its value.
fn stem(word: &str) -> &str {
    let name = word.split('=').next().unwrap_or(word);
    Path::new(name).file_stem().and_then(|stem| stem.to_str()).unwrap_or(name)
}
