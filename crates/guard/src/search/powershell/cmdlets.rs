//! Cmdlets, .NET methods and cmd's own commands: what `sayso_powershell` says that they do.

use sayso_powershell::{Binding, Cmdlet, Given, Job, Piece, parse};
use sayso_programs::{Catalog, Class, Effect, Invocation, Opt, PathUse};
use sayso_shell::Arg;

use super::Dialect;
use super::commands::{Arguments, split, words_of};
use super::flow::property;
use super::objects::{Item, Objects};
use super::paths::{folder_of, name_of};
use crate::search::Certainty;
use crate::search::glob::has_wildcard;
use crate::search::interpreter::{Interpreter, Placement};
use crate::search::state::List;

/// The parameters with which any cmdlet sets a variable.
const VARIABLE_SETTERS: [&str; 4] = ["OutVariable", "PipelineVariable", "ErrorVariable", "Variable"];

/// The parameters that leave out some of a listing, in ways that are not followed.
const NARROWERS: [&str; 6] = ["Attributes", "Depth", "Directory", "Exclude", "File", "Hidden"];

/// One spelling for a command of PowerShell's, as [`Catalog::describe`] gives one for a program.
pub fn describe(catalog: &Catalog, words: &[Arg]) -> Invocation {
    match words.first().and_then(Arg::literal).and_then(Cmdlet::find) {
        Some(cmdlet) => describe_cmdlet(cmdlet, &words[1..]),
        None => catalog.describe(words),
    }
}

/// Whether this command of a shell's own is a cmdlet whose output holds what it is given.
pub fn passes_input_on(name: &str) -> bool {
    // Bash's builtins have no dash, and must not load the cmdlets.
    let cmdlet = name.contains('-').then(|| Cmdlet::find(name)).flatten();
    cmdlet.is_some_and(|cmdlet| matches!(cmdlet.job, Some(Job::Filters | Job::Formats)))
}

fn describe_cmdlet(cmdlet: &Cmdlet, words: &[Arg]) -> Invocation {
    let given = |word: &Arg| match word.literal().and_then(|word| word.strip_prefix('-')) {
        Some(name) => Given::Parameter(name.split(':').next().unwrap_or(name).into(), None),
        None => Given::Value(
            word.literal()
                .map_or_else(|| word.clone(), |it| it.to_lowercase().replace('\\', "/").as_str().into()),
        ),
    };
    let mut invocation = Invocation {
        program: cmdlet.name.clone(),
        known: true,
        class: Class::Reads,
        understood: true,
        ..Invocation::default()
    };
    for (name, value) in cmdlet.bind(words.iter().map(given).collect()).parameters {
        match value {
            Some(arg) if name.ends_with("Path") || cmdlet.positions().any(|position| position == name) => {
                let path = Effect::Path { arg: arg.clone(), access: PathUse::Names, walk: None };
                invocation.effects.extend(name.ends_with("Path").then_some(path));
                invocation.operands.push(arg);
            }
            value => invocation.options.push(Opt { name: format!("-{}", name.to_lowercase()), value }),
        }
    }
    invocation
}

fn all_of(binding: &Binding<Objects>, name: &str) -> Objects {
    binding.values(name).cloned().fold(Objects::default(), Objects::then)
}

/// `Name` or `Name=start`, as in `cmdlets.toml`.
fn holds(binding: &Binding<Objects>, condition: &str) -> bool {
    let (name, start) =
        condition.split_once('=').map_or((condition, None), |(name, start)| (name, Some(start)));
    let value = all_of(binding, name);
    match start {
        Some(start) => value.items().any(|item| item.text().prefix().to_lowercase().starts_with(start)),
        None => binding.has(name) && value.ways != Objects::from("False").ways,
    }
}

impl Interpreter<'_> {
    /// Records it once for each way to spell it, and returns the last of those runs.
    pub(super) fn record_cmdlet(&mut self, cmdlet: &Cmdlet, arguments: &Arguments) -> usize {
        let words =
            arguments.for_cmdlet.iter().map(words_of).fold(cmdlet.name.as_str().into(), Objects::then);
        for way in &words.ways {
            let items: Vec<Arg> = way.iter().map(Item::text).collect();
            let invocation = describe_cmdlet(cmdlet, &items[1..]);
            let run = self.record(List { items, taint: words.taint.clone() }, invocation, &[]);
            self.found.runs[run].builtin = true;
        }
        self.found.runs.len() - 1
    }

    /// `name` is `type::method`, or `.method` with the object as the first argument.
    pub(super) fn method(&mut self, name: &str, arguments: Vec<Objects>) -> Objects {
        if let Some(method) = Cmdlet::find_method(name) {
            return self.follow_cmdlet(
                method,
                method.bind(arguments.into_iter().map(Given::Value).collect()),
                None,
                None,
            );
        }
        let all = arguments.into_iter().fold(Objects::default(), Objects::then);
        if ["file", "zipfile", "directory"].iter().any(|kind| name.starts_with(kind))
            && !name.ends_with("exists")
        {
            for path in self.paths_in(&all, false).items().map(Item::text) {
                self.touch(&path, PathUse::Read, None, Certainty::Guessed, None);
            }
        }
        self.run_blocks(&all, None);
        Objects::unknown().tainted(&all.taint)
    }

    pub(super) fn follow_cmdlet(
        &mut self,
        cmdlet: &Cmdlet,
        mut binding: Binding<Objects>,
        piped: Option<&Objects>,
        run: Option<usize>,
    ) -> Objects {
        let has_files = piped.is_some_and(|piped| piped.items().any(|item| matches!(item, Item::File(_))));
        let taker = cmdlet.piped.as_ref().or(cmdlet.piped_files.as_ref().filter(|_| has_files));
        if let Some((name, piped)) = taker.filter(|name| !binding.has(name)).zip(piped) {
            binding.parameters.push((name.clone(), Some(piped.clone())));
        }
        let paths = all_of(&binding, "Path")
            .map(|path| path.literal().map(|it| Arg::Literal(it.replace('\\', "/"))).into_iter().collect());
        if paths.items().any(|path| has_wildcard(name_of(&path.text())[0].prefix())) {
            let parts = [("PathFolder", paths.map(folder_of)), ("PathPattern", paths.map(name_of))];
            binding.parameters.extend(parts.map(|(name, value)| (name.into(), Some(value))));
        }
        let input = piped.cloned().unwrap_or_else(|| all_of(&binding, "InputObject"));
        let given =
            binding.parameters.iter().filter_map(|it| it.1.clone()).fold(Objects::default(), Objects::then);
        let placement =
            Placement { parent: run.or(self.placement.parent), transparent: false, ..self.placement };
        let mut output = self.under(placement, |this| {
            let passes_blocks = matches!(cmdlet.job, Some(Job::Starts | Job::Passes));
            let of_blocks =
                if passes_blocks { Objects::default() } else { this.run_blocks(&given, Some(&input)) };
            let printed =
                if holds(&binding, "WhatIf") { None } else { this.follow_likeness(cmdlet, &binding) };
            match cmdlet.job {
                Some(Job::Maps) if given.items().any(|item| matches!(item, Item::Block(_))) => of_blocks,
                Some(job) => this.do_job(job, &binding, &input),
                None => {
                    printed.unwrap_or_else(|| Objects::unknown().tainted(&given.taint).tainted(&input.taint))
                }
            }
        });
        if NARROWERS.iter().any(|name| binding.has(name)) {
            output = self.some_of(&output);
        }
        if VARIABLE_SETTERS.iter().any(|name| binding.has(name)) {
            self.forget_objects();
        }
        run.into_iter().for_each(|run| output.taint.add_origin(run));
        output
    }

    /// Follows the POSIX command that does the same, if there is one.
    fn follow_likeness(&mut self, cmdlet: &Cmdlet, binding: &Binding<Objects>) -> Option<Objects> {
        let pieces = cmdlet.like(|condition| holds(binding, condition))?;
        let words =
            pieces.iter().fold(Objects::default(), |all, &piece| all.then(self.piece(piece, binding)));
        let Piece::Word(redirect @ (">" | ">>")) = pieces[0] else {
            let lacks_path =
                |piece: &Piece| matches!(piece, Piece::Values { is_path: true, parameter: "Path", .. });
            // With only such paths as `HKCU:\Software` it does nothing to files.
            let is_elsewhere = binding.has("Path")
                && pieces.iter().any(lacks_path)
                && self.paths_for(binding, "Path").is_nothing();
            return (!is_elsewhere).then(|| self.run_posix(&words));
        };
        let content =
            if binding.has("Value") { all_of(binding, "Value").to_stream() } else { self.input.clone() };
        for path in words.ways.iter().flat_map(|way| way.iter().skip(1)).map(Item::text) {
            self.write_file(&path, redirect == ">", self.placement.parent);
            self.fill(&path, &content, redirect == ">>");
        }
        Some(Objects::default())
    }

    fn piece(&mut self, piece: Piece, binding: &Binding<Objects>) -> Objects {
        let (before, values, after) = match piece {
            Piece::Word(word) => return word.into(),
            Piece::Values { before, parameter, after, is_path: true } => {
                (before, self.paths_for(binding, parameter), after)
            }
            Piece::Values { before: "", parameter, after, .. } => {
                ("", all_of(binding, parameter).each(), after)
            }
            Piece::Values { before, parameter, after, .. } => (before, all_of(binding, parameter), after),
        };
        values.map(|value| {
            // `Env:NAME` is for `printenv`, and a wildcard there stands for the whole environment.
            let name = value.prefix().to_lowercase().starts_with("env:").then(|| value.after(4));
            let name = name.map(|name| name.prefix().trim_start_matches(['/', '\\']).to_uppercase());
            match name {
                Some(name) if name.is_empty() || name.contains('*') => Vec::new(),
                Some(name) => vec![Arg::Literal(name)],
                None => vec![
                    [value, &after.into()].into_iter().fold(before.into(), crate::search::value::concatenate),
                ],
            }
        })
    }

    fn paths_for(&mut self, binding: &Binding<Objects>, parameter: &str) -> Objects {
        let mut value = all_of(binding, parameter);
        // `NewName` is in the folder of `Path`, and `Name` is under it.
        let inside = |folder: Objects, name: Objects| folder.each().then(name).joined("/");
        match (parameter, all_of(binding, "Name")) {
            ("NewName", _) => value = inside(self.paths_for(binding, "Path").map(folder_of), value),
            ("Path", name) if !name.is_nothing() => value = inside(value, name),
            _ => {}
        }
        self.paths_in(&value, parameter == "Path" && !binding.has("LiteralPath"))
    }

    fn do_job(&mut self, job: Job, binding: &Binding<Objects>, input: &Objects) -> Objects {
        let values = |names: &[&str]| {
            names.iter().fold(Objects::default(), |all, name| all.then(all_of(binding, name)))
        };
        match job {
            Job::Passes => values(&["InputObject"]),
            Job::Filters => self.some_of(input),
            Job::Formats => Objects::unknown().tainted(&input.taint),
            Job::Maps => {
                let names = values(&["MemberName", "Process"]);
                let name =
                    names.items().next().map(|name| name.text().prefix().to_lowercase()).unwrap_or_default();
                self.method(&format!(".{name}"), vec![input.clone(), values(&["ArgumentList"])]);
                property(input, &name)
            }
            Job::Locates => {
                let paths = self.paths_for(binding, "Path");
                let file = |way: &Vec<Item>| way.iter().map(|path| Item::File(path.text())).collect();
                if paths.is_nothing() {
                    Objects::unknown()
                } else {
                    Objects::any_of(paths.ways.iter().map(file))
                }
            }
            Job::JoinsPaths => {
                values(&["Path"]).each().then(values(&["ChildPath", "AdditionalChildPath"])).joined("/")
            }
            Job::Evaluates => self.follow_code(Dialect::PowerShell, &values(&["Command"]).to_stream()),
            Job::Compiles => {
                let code = values(&["Command"]);
                let block = |text: &Arg| Some(vec![Item::Block(parse(text.literal()?).ok()?.into())]);
                match code.to_stream().value.choices.iter().map(block).collect::<Option<Vec<_>>>() {
                    Some(blocks) => Objects::any_of(blocks),
                    None => self.follow_code(Dialect::PowerShell, &code.to_stream()),
                }
            }
            Job::Starts => self.in_subshell(|this| this.start_given(binding)),
            Job::Constructs => {
                let kinds = values(&["TypeName"]);
                let kind =
                    kinds.items().next().map(|it| it.text().prefix().to_lowercase()).unwrap_or_default();
                let arguments = values(&["ArgumentList"]).items().map(|item| item.clone().into()).collect();
                self.method(&format!("{}::new", kind.rsplit('.').next().unwrap_or_default()), arguments)
            }
            Job::Aliases => {
                for name in values(&["Name"]).items().map(Item::text) {
                    match name.literal() {
                        Some(name) => self.powershell.aliases.push((name.to_lowercase(), values(&["Value"]))),
                        None => drop(self.hides_code("it changes what commands mean")),
                    }
                }
                Objects::default()
            }
            Job::SetsVariables => {
                self.forget_objects();
                Objects::default()
            }
            Job::Obscures if binding.has("AssemblyName") => Objects::default(),
            Job::Obscures => self.hides_code("it runs code that can't be read"),
        }
    }

    fn start_given(&mut self, binding: &Binding<Objects>) -> Objects {
        if binding.has("WorkingDirectory") {
            let folder = self.paths_for(binding, "WorkingDirectory");
            self.run_posix(&Objects::from("cd").then(folder));
        }
        for module in all_of(binding, "Name")
            .items()
            .map(Item::text)
            .filter(|it| Dialect::of_script(it.prefix()).is_some())
        {
            self.follow_script(Dialect::PowerShell, &module, &[]);
        }
        let (list, names) = (
            all_of(binding, "ArgumentList"),
            all_of(binding, "FilePath").then(all_of(binding, "ScriptBlock")),
        );
        let for_cmdlet = list.items().map(|item| Given::Value(item.clone().into())).collect();
        let for_program = self.as_words(&split(&list.joined(" ")), false);
        if !names.is_nothing() {
            return self.invoke_any(&names, &Arguments { for_cmdlet, for_program, ..Arguments::default() });
        }
        // The first word of cmd's `start` may be the window's title.
        let untitled = list.ways.iter().filter_map(|way| way.split_first()).filter(|(first, rest)| {
            !rest.is_empty() && first.text().literal().is_some_and(|it| it.is_empty() || it.contains(' '))
        });
        let untitled = Objects::any_of(untitled.map(|(_, rest)| rest.to_vec()));
        self.start_line(&split(&list).or(untitled), true)
    }
}
