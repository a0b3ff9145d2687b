//! Reads a task runner's command line into the tasks that it asks for.

use std::path::Path;

use sayso_policy::paths::normalize_from as normalize;
use sayso_programs::{Catalog, Effect};
use sayso_shell::Arg;

use crate::sources::{Location, Runner};
use crate::syntax::{self, Syntax, has};

#[derive(Clone, Debug)]
pub struct Request {
    pub location: Location,
    /// Patterns for the workspace's packages. Without any, it is the package at `location`.
    pub packages: Vec<String>,
    pub names: Vec<String>,
    pub arguments: Vec<Arg>,
    /// How many words of the command line it takes to name the tasks.
    pub words: usize,
    /// Further words would be more tasks.
    pub many: bool,
    /// It has an option or a word that can't be read, so it may run other tasks than these.
    pub opaque: bool,
    /// If there is no such task, the word is a program or a subcommand, which the catalog judges.
    pub may_be_other: bool,
}

impl Request {
    pub fn parse(argv: &[Arg], folder: &Path) -> Option<Self> {
        let program = argv.first()?.literal()?.rsplit('/').next()?;
        let syntax = syntax::of(program)?;
        let mut request = Self {
            location: Location::new(syntax.runner, folder),
            packages: syntax.everywhere.then(|| "*".to_owned()).into_iter().collect(),
            names: Vec::new(),
            arguments: Vec::new(),
            words: 1,
            many: syntax.many,
            opaque: false,
            may_be_other: matches!(syntax.runner, Runner::Cargo | Runner::Pdm) || has("yarn bun", program),
        };
        let (mut needs_verb, mut needs_name) = (!syntax.verbs.is_empty(), true);
        let mut next = 1;
        while let Some(arg) = argv.get(next) {
            next += 1;
            let is_argument = !needs_name && !syntax.many;
            let Some(word) = arg.literal() else {
                match arg.prefix().split_once('=') {
                    _ if is_argument => request.arguments.push(arg.clone()),
                    Some((name, _)) if syntax.runner == Runner::Make => {
                        request.set(name, crate::task::UNKNOWN)
                    }
                    _ => request.opaque |= !arg.prefix().starts_with("-j"),
                }
                continue;
            };
            if word == "--" && !needs_name {
                request.arguments.extend_from_slice(&argv[next..]);
                break;
            } else if word == ":::" {
                needs_name = true;
            } else if (needs_name || syntax.late_options) && request.option(&syntax, word, argv, &mut next) {
                needs_name &= request.names.is_empty();
            } else if is_argument {
                request.arguments.push(arg.clone());
            } else if word.starts_with('-') {
                request.opaque = true;
            } else if let Some((name, value)) = word.split_once('=') {
                request.set(name, value);
            } else if needs_verb && has(syntax.verbs, word) {
                needs_verb = false;
            } else {
                if needs_verb && !has(syntax.shortcuts, word) {
                    if !syntax.verb_optional || is_subcommand(program, word) {
                        return None;
                    }
                    request.may_be_other = true;
                }
                request.names.push(word.to_owned());
                (needs_verb, needs_name, request.words) = (false, false, next);
            }
        }
        if request.names.is_empty() {
            // `make --version` and `npm run` run no task.
            let has_default = syntax.many && syntax.runner != Runner::Node;
            if !has_default
                || argv.iter().filter_map(Arg::literal).any(|word| has("--version --help --list -l", word))
            {
                return None;
            }
            request.names.push(String::new());
        }
        if syntax.many {
            request.words = argv.len();
        }
        Some(request)
    }

    /// Takes in one of the runner's own options, with its value, if `word` is one.
    fn option(&mut self, syntax: &Syntax, word: &str, argv: &[Arg], next: &mut usize) -> bool {
        let (name, attached) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
        let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        if has(syntax.all_packages, name) {
            self.packages.push("**".to_owned());
        } else if [syntax.valued, syntax.directory, syntax.file, syntax.filter, syntax.selects]
            .iter()
            .any(|list| has(list, name))
        {
            let value = attached.or_else(|| argv.get(*next)?.literal());
            *next += usize::from(attached.is_none());
            self.words = self.words.max((*next).min(argv.len()));
            let folder = &self.location.folder;
            match value {
                _ if has(syntax.valued, name) => {}
                None => self.opaque = true,
                Some(path) if has(syntax.directory, name) => {
                    self.location.folder = normalize(folder, Path::new(path))
                }
                Some(path) if has(syntax.file, name) => self.location.file = Some(path.into()),
                Some(pattern) if has(syntax.filter, name) => self.packages.push(pattern.to_owned()),
                Some(list) => self.names.extend(list.split(',').map(str::to_owned)),
            }
        } else if syntax.runner == Runner::Make && is_number(word.trim_start_matches("-j")) {
            // The number of jobs.
        } else {
            return has(syntax.flags, name);
        }
        true
    }

    fn set(&mut self, name: &str, value: &str) {
        self.opaque |= self.location.runner != Runner::Make;
        self.location.variables.push((name.to_owned(), value.to_owned()));
    }
}

/// Whether `program word` is one of the program's own commands, which wins over a task of that name.
pub fn is_subcommand(program: &str, word: &str) -> bool {
    let invocation = Catalog::builtin().describe(&[program.into(), word.into()]);
    let runs_it =
        invocation.effects.iter().any(|effect| matches!(effect, Effect::Task { .. } | Effect::Runs(_)));
    !invocation.subcommands.is_empty() && !runs_it || has("exec dlx x", word)
}
