//! Programs: what the catalog says that they touch and start.

use std::rc::Rc;

use sayso_programs::{
    Class, Code, CodeSource, Effect, Feed, Invocation, Language, Launch, PathUse, PossibleCommand,
};
use sayso_shell::{Arg, Shape, Unknown};

use super::interpreter::{Interpreter, Placement};
use super::simple::Environment;
use super::state::{List, Variable};
use super::value::{MAX_CHOICES, Stream, Taint, Value, any_text, shape, splits};
use super::words::Piece;
use super::{Certainty, DoubtKind, Site, output};

impl Interpreter<'_> {
    /// Follows a program that is no part of the shell, and returns what it prints.
    pub fn program(&mut self, mut words: List, environment: &Environment) -> Stream {
        words.items.iter_mut().for_each(|arg| self.vet(arg));
        let invocation = self.describe(&words.items);
        let (taint, program) = (words.taint.clone(), words.items[0].clone());
        let script = program.literal().filter(|name| name.contains('/')).map(|_| words.items[1..].to_vec());
        let index = self.record(words, Invocation::default(), environment);
        let printed = self.in_subshell(|this| {
            if let Some(args) = script {
                this.run_executable(index, &program, &List { items: args, taint: taint.clone() });
            }
            if let Some(folder) = &invocation.directory {
                this.move_to(folder, index);
                this.found.runs[index].folder = this.state.folder().map(|folder| folder.real.clone());
            }
            if invocation.program == "git" {
                this.follow_git_alias(index, &invocation);
                this.read_repository_files(index, &invocation);
            }
            this.follow_patch(index, &invocation);
            let printed = this.follow_windows_shell(index, &invocation.program, &taint);
            printed.unwrap_or_else(|| {
                this.follow_possible_commands(index, &invocation);
                this.follow_effects(index, &invocation, &taint)
            })
        });
        let printed = self.printed_by(index, printed);
        self.note_written_files(&invocation, &printed);
        self.disk_may_differ |= invocation.class > Class::Builds;
        self.found.runs[index].invocation = invocation;
        printed
    }

    /// Stops must not depend on knowing every runner, so what a program's loose words spell out may run.
    fn follow_possible_commands(&mut self, index: usize, invocation: &Invocation) {
        // The guesses within a guess would be the same words again.
        if self.placement.site >= Site::ScriptBranch {
            return;
        }
        let placement = Placement { site: Site::ScriptBranch, ..self.inner_placement(index, false, false) };
        for possible in self.around.catalog.possible_commands(&self.found.runs[index].argv, invocation) {
            let code = match possible {
                PossibleCommand::Words(words) => Arg::Literal(super::spell(&words)),
                PossibleCommand::Line(line) => Arg::Literal(line),
            };
            self.in_subshell(|this| {
                this.under(placement, |this| this.capturing(true, |this| this.eval(&code)))
            });
        }
    }

    fn describe(&mut self, argv: &[Arg]) -> Invocation {
        let Arg::Unknown(program) = &argv[0] else { return self.around.catalog.describe(argv) };
        let has_known_name = program.suffix.rsplit_once('/').is_some_and(|(_, name)| !name.is_empty());
        if !has_known_name {
            self.doubt(DoubtKind::HiddenCode, "the program is not known");
        }
        self.around.catalog.describe(argv)
    }

    fn move_to(&mut self, folder: &Arg, run: usize) {
        self.touch(folder, PathUse::Names, None, Certainty::Sure, Some(run));
        self.state.folders = Rc::new([folder.literal().and_then(|name| self.folder_at(name, true))]);
    }

    fn follow_effects(&mut self, index: usize, invocation: &Invocation, taint: &Taint) -> Stream {
        let mut inner_outputs = Vec::new();
        for effect in &invocation.effects {
            match effect {
                Effect::Path { walk: Some(walk), .. }
                    if walk.unless_piped && !self.input.is_silent() && !invocation.names_input() => {}
                // Programs such as `rimraf` match a quoted wildcard themselves.
                Effect::Path { arg: Arg::Literal(text), access: PathUse::Delete, walk }
                    if text.contains('*') && invocation.program != "rm" && invocation.only_files =>
                {
                    let names =
                        self.glob(&[Piece::Text { text: text.clone(), wild: true }]).unwrap_or_default();
                    for name in names.iter().chain([&text.as_str().into()]) {
                        self.touch(name, PathUse::Delete, walk.as_ref(), Certainty::Sure, Some(index));
                    }
                }
                Effect::Path { arg, access, walk } => {
                    self.touch(arg, *access, walk.as_ref(), Certainty::Sure, Some(index));
                    if *access == PathUse::Read && !self.written.is_empty() {
                        let origins = self.content_of(arg).value.taint.origins;
                        self.found.runs[index].fed_by.extend(origins);
                    }
                }
                Effect::MaybePath(arg) => {
                    self.touch(arg, PathUse::Read, None, Certainty::Guessed, Some(index))
                }
                Effect::Runs(run) => {
                    inner_outputs.push(self.descend(|this| this.start(index, invocation, run, taint)))
                }
                Effect::Code(code) => {
                    inner_outputs.push(self.descend(|this| this.interpret(index, invocation, code, taint)))
                }
                Effect::Task { .. } => {}
            }
        }
        let passes_output_on = matches!(
            invocation.effects.as_slice(),
            [Effect::Runs(Launch { transparent: true, feed: None | Some(Feed::Stdin), .. })]
                | [Effect::Code(Code { language: Language::Shell, .. })]
        );
        match inner_outputs.as_slice() {
            [] => self.output_of(invocation),
            [only] if passes_output_on && invocation.class == Class::Reads => only.clone(),
            all => all.iter().fold(Value::text(), |value, inner| value.tainted(&inner.value.taint)).into(),
        }
    }

    fn inner_placement(&self, parent: usize, transparent: bool, elsewhere: bool) -> Placement {
        Placement {
            parent: Some(parent),
            transparent,
            site: if elsewhere { Site::Elsewhere } else { self.placement.site },
            is_minimal_shell: false,
        }
    }

    fn start(&mut self, parent: usize, outer: &Invocation, run: &Launch, taint: &Taint) -> Stream {
        let mut taint = taint.clone();
        if run.feed == Some(Feed::Stdin) {
            taint.add(&self.input.value.taint);
        }
        let lists = self.filled(outer, run);
        let placement = self.inner_placement(parent, run.transparent, run.elsewhere);
        let follow = |this: &mut Self, items: Vec<Arg>| {
            if items.is_empty() {
                return Default::default();
            }
            let words = List { items, taint: taint.clone() };
            // `sudo -s`, `busybox echo` and `xargs printf` start programs of the builtins' names.
            let printed = match words.items[0].literal() {
                Some("echo") => this.dispatch(words, &run.environment, false).output,
                _ => this.program(words, &run.environment),
            };
            if run.feed.is_some() { output::repeated(&printed).into() } else { printed.into() }
        };
        self.in_subshell(|this| {
            run.directory
                .iter()
                .for_each(|folder| this.under(placement, |this| this.move_to(folder, parent)));
            if outer.program == "env" && !outer.options.is_empty() {
                this.state.variables = Rc::default();
                this.store("HOME", Variable { value: Value::text(), elements: None, exported: true });
            }
            for (name, value) in &run.environment {
                this.store(name, Variable { value: value.clone().into(), elements: None, exported: true });
            }
            // `xargs` keeps its input to itself.
            let input = if run.feed == Some(Feed::Stdin) { Stream::default() } else { this.input.clone() };
            this.with_input(input, |this| this.under(placement, |this| this.either(lists, follow).output))
        })
    }

    /// The command's words, for each way in which a runner may fill in its `{}` or its input.
    fn filled(&mut self, outer: &Invocation, run: &Launch) -> Vec<Vec<Arg>> {
        let is_fed = |arg: &Arg| shape(arg) == Some(Shape::Fed);
        let one_at_a_time = run.argv.iter().any(|arg| is_fed(arg) && !splits(arg));
        let fillings: Vec<Vec<Arg>> = match &run.feed {
            None => return vec![run.argv.clone()],
            Some(Feed::Listing(listing)) => vec![vec![Arg::unknown(self.list(listing.clone()), true)]],
            Some(Feed::Stdin) => {
                let input = self.input.value.clone();
                input.choices.iter().flat_map(|text| self.words_in(text, outer, one_at_a_time)).collect()
            }
        };
        let fill = |filling: &Vec<Arg>| {
            let one = |arg: &Arg| match arg {
                Arg::Unknown(slot) if is_fed(arg) => filling.iter().map(|word| put(slot, word)).collect(),
                _ => vec![arg.clone()],
            };
            run.argv.iter().flat_map(one).collect()
        };
        fillings.iter().map(fill).collect()
    }

    /// The arguments that `xargs` makes of its input.
    fn words_in(&self, text: &Arg, outer: &Invocation, one_at_a_time: bool) -> Vec<Vec<Arg>> {
        let is_by_lines =
            outer.values("--delimiter").all(|delimiter| matches!(delimiter.literal(), Some("\n" | "\\n")));
        match text {
            Arg::Unknown(word) if is_by_lines && word.prefix.is_empty() && word.suffix.trim().is_empty() => {
                vec![vec![Arg::unknown(word.shape, true)]]
            }
            Arg::Literal(text)
                if is_by_lines && !text.contains(['\'', '"', '\\']) && text.lines().count() < MAX_CHOICES =>
            {
                if one_at_a_time {
                    text.lines().map(|line| vec![line.trim_start().into()]).collect()
                } else {
                    vec![text.split_ascii_whitespace().map(Arg::from).collect()]
                }
            }
            _ => vec![vec![any_text()]],
        }
    }

    fn interpret(&mut self, parent: usize, outer: &Invocation, code: &Code, taint: &Taint) -> Stream {
        let is_plain_shell = code.language == Language::Shell && outer.class == Class::Reads;
        let is_minimal_shell =
            code.language == Language::Shell && !matches!(outer.program.as_str(), "bash" | "zsh");
        let placement =
            Placement { is_minimal_shell, ..self.inner_placement(parent, is_plain_shell, code.elsewhere) };
        let content = match &code.source {
            CodeSource::Inline(text) => Value::from(text.clone()).tainted(taint).into(),
            CodeSource::File(file) => self.content_of(file),
            CodeSource::Stdin if self.around.types_unseen && self.input.is_silent() => Value::text().into(),
            CodeSource::Stdin => self.input.clone(),
        };
        if code.language != Language::Shell {
            self.found.runs[parent].executes.extend(&content.value.taint.origins);
            self.under(placement, |this| {
                this.scan_foreign_code(&content, matches!(code.source, CodeSource::File(_)))
            });
            return Value::text().into();
        }
        let skipped = usize::from(matches!(code.source, CodeSource::Inline(_)));
        let arguments =
            List { items: code.args.get(skipped..).unwrap_or_default().to_vec(), taint: taint.clone() };
        let follow = |this: &mut Self| {
            this.enter_new_shell(arguments);
            if code.args.first().is_some_and(splits) {
                this.state.arguments = List { taint: taint.clone(), ..List::unknown() }.into();
            }
            if let Some(name) = code.args.first().filter(|_| skipped == 1) {
                this.store("0", super::interpreter::scalar(super::value::single(name).into()));
            }
            match &code.source {
                CodeSource::Inline(_) => this.run_shell_code(parent, &content),
                CodeSource::File(file) => this.run_script_file(parent, file, &code.args),
                CodeSource::Stdin => {
                    this.with_input(Value::text().into(), |this| this.run_shell_code(parent, &content))
                }
            }
        };
        self.in_subshell(|this| this.under(placement, follow).output)
    }
}

/// `word` in the place that `slot` keeps for it.
fn put(slot: &Unknown, word: &Arg) -> Arg {
    match word {
        Arg::Literal(text) => Arg::Literal(format!("{}{text}{}", slot.prefix, slot.suffix)),
        Arg::Unknown(word) => Arg::Unknown(Box::new(Unknown { shape: word.shape, ..slot.clone() })),
    }
}
