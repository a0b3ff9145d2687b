//! Reads a task runner's command line into the tasks that it asks for.

use std::path::Path;

use sayso_programs::{Catalog, Class, Effect, Invocation, Opt};
use sayso_rules::paths::normalize_from as normalize;
use sayso_shell::Arg;

use crate::sources::{Location, Runner};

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

/// How far into a command line the words that name its task are looked for.
const MAX_NAMING_WORDS: usize = 32;

impl Request {
    pub fn parse(argv: &[Arg], folder: &Path) -> Option<Self> {
        let program = argv.first()?.literal()?.rsplit('/').next()?;
        let runner = runner_of(program)?;
        let everywhere = matches!(program, "turbo" | "lerna");
        let many = everywhere
            || matches!(program, "npm-run-all" | "run-s" | "run-p")
            || matches!(runner, Runner::Make | Runner::Just | Runner::Task | Runner::Rake | Runner::Tox);

        let call = describe(argv);
        let mut names = task_names(&call, runner);
        let picks_the_same = |words: &usize| {
            let head = describe(&argv[..*words]);
            task_names(&head, runner) == names
                && (head.directory, head.packages) == (call.directory.clone(), call.packages.clone())
        };
        let words = (1..argv.len().min(MAX_NAMING_WORDS))
            .take_while(|_| !many)
            .find(picks_the_same)
            .unwrap_or(argv.len());
        // Only some runners have a default task, and none runs it when asked for a list.
        let has_default = many && runner != Runner::Node && !call.has("--list");
        names.retain(|name| {
            !matches!(name.literal(), Some(":::")) && (has_default || name.literal() != Some(""))
        });
        if names.is_empty() {
            return None;
        }

        let mut request = Self {
            location: Location::new(runner, folder),
            packages: everywhere.then(|| "*".to_owned()).into_iter().collect(),
            names: Vec::new(),
            arguments: arguments(&call, argv, words, many),
            words,
            many,
            opaque: !is_plain(&call, &argv[..words], runner),
            may_be_other: matches!(runner, Runner::Cargo | Runner::Pdm)
                || matches!(program, "yarn" | "bun")
                || call.subcommands.is_empty()
                    && matches!(program, "pnpm" | "turbo" | "mise" | "composer")
                    && !(program == "pnpm" && matches!(names[0].literal(), Some("test" | "start"))),
        };
        for name in &names {
            let name = request.known(name).into_iter();
            request.names.extend(
                name.flat_map(|name| name.split(|c| c == ',' && runner == Runner::Tox)).map(str::to_owned),
            );
        }
        for pattern in call.packages.iter().chain(call.values("--workspace").filter(|_| program == "yarn")) {
            let pattern = request.known(pattern);
            request.packages.extend(pattern.map(str::to_owned));
        }
        if let Some(path) = call.directory.as_ref().and_then(|path| request.known(path)) {
            request.location.folder = normalize(folder, Path::new(path));
        }
        if runner == Runner::Make {
            request.opaque |= call.values("--file").count() > 1;
            request.location.file =
                call.values("--file").last().and_then(|path| request.known(path)).map(Into::into);
        }
        for operand in call.operands.iter().filter(|_| many && runner != Runner::Node) {
            let Some((name, value)) = operand.prefix().split_once('=') else { continue };
            let value = if operand.literal().is_some() { value } else { crate::task::UNKNOWN };
            request.opaque |= runner != Runner::Make;
            request.location.variables.push((name.to_owned(), value.to_owned()));
        }
        Some(request)
    }

    fn known<'w>(&mut self, word: &'w Arg) -> Option<&'w str> {
        self.opaque |= word.literal().is_none();
        word.literal()
    }
}

fn runner_of(program: &str) -> Option<Runner> {
    Some(match program {
        "npm" | "pnpm" | "yarn" | "bun" | "turbo" | "lerna" | "npm-run-all" | "run-s" | "run-p" => {
            Runner::Node
        }
        "deno" => Runner::Deno,
        "make" | "gmake" => Runner::Make,
        "just" => Runner::Just,
        "task" | "go-task" => Runner::Task,
        "mise" => Runner::Mise,
        "cargo" => Runner::Cargo,
        "composer" => Runner::Composer,
        "rake" => Runner::Rake,
        "tox" => Runner::Tox,
        "poe" => Runner::Poe,
        "pdm" => Runner::Pdm,
        _ => return None,
    })
}

/// `yarn workspaces foreach run a` is described by the call that it makes in each package.
fn describe(argv: &[Arg]) -> Invocation {
    let call = Catalog::builtin().describe(argv);
    match call.effects.as_slice() {
        [Effect::Runs(inner)] if call.subcommands.first().is_some_and(|name| name == "workspaces") => {
            let inner = Catalog::builtin().describe(&inner.argv);
            Invocation { understood: call.understood && inner.understood, ..inner }
        }
        _ => call,
    }
}

/// Any of cargo's subcommands may be an alias, and any program that pdm is to run may be a script.
fn task_names(call: &Invocation, runner: Runner) -> Vec<Arg> {
    if runner == Runner::Cargo {
        return call.subcommands.iter().take(1).map(|name| name.as_str().into()).collect();
    }
    let name = |effect: &Effect| match effect {
        Effect::Task { name, .. } => Some(name.clone()),
        Effect::Runs(inner) if runner == Runner::Pdm => inner.argv.first().cloned(),
        _ => None,
    };
    call.effects.iter().filter_map(name).collect()
}

/// What the runner hands to the task.
fn arguments(call: &Invocation, argv: &[Arg], words: usize, many: bool) -> Vec<Arg> {
    let is_dashes = |word: &Arg| word.literal() == Some("--");
    let mut rest = match call.program.as_str() {
        _ if many => return argv.iter().skip_while(|word| !is_dashes(word)).skip(1).cloned().collect(),
        // It keeps all options before `--` for itself, wherever they stand.
        "npm" => call.operands[usize::from(call.subcommands == ["run"]).min(call.operands.len())..].to_vec(),
        _ => argv[words..].to_vec(),
    };
    if let Some(dashes) = rest.iter().position(is_dashes) {
        rest.remove(dashes);
    }
    rest
}

/// Whether the catalog knows each of the runner's options, and none of them brings in other code.
fn is_plain(call: &Invocation, naming_words: &[Arg], runner: Runner) -> bool {
    let is_tame = |call: &Invocation| call.understood && call.class <= Class::Builds;
    match runner {
        Runner::Cargo => is_tame(&describe(&naming_words[..naming_words.len() - 1])),
        // The catalog doubts another makefile and a variable, but both are followed here.
        Runner::Make => {
            let others = call.options.iter().filter(|option| !matches!(&*option.name, "--file" | "--jobs"));
            let words = others.map(|Opt { name, value }| match value {
                Some(value) => Arg::Literal(format!("{name}={value}")),
                None => name.as_str().into(),
            });
            call.class <= Class::Builds
                && is_tame(&describe(&["make".into()].into_iter().chain(words).collect::<Vec<_>>()))
        }
        _ => is_tame(call),
    }
}

/// Whether `program word` is one of the program's own commands, which wins over a task of that name.
pub fn is_subcommand(program: &str, word: &str) -> bool {
    let invocation = Catalog::builtin().describe(&[program.into(), word.into()]);
    let runs_it =
        invocation.effects.iter().any(|effect| matches!(effect, Effect::Task { .. } | Effect::Runs(_)));
    !invocation.subcommands.is_empty() && !runs_it || matches!(word, "exec" | "dlx" | "x")
}
