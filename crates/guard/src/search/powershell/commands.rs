//! Finding out what a command's name stands for, and starting programs.

use sayso_powershell::{Argument, Cmdlet, Command, Given, Node, cmd};
use sayso_shell::{Arg, Unknown};

use super::Dialect;
use super::objects::{Item, Objects};
use crate::search::DoubtKind;
use crate::search::flow::Done;
use crate::search::interpreter::Interpreter;
use crate::search::state::List;
use crate::search::value::any_text;

/// A parameter of this length, spelled out, is no cluster of a POSIX program's options.
const LONG_NAME: usize = 4;
/// Windows finds a program without these.
const PROGRAM_ENDINGS: [&str; 4] = [".exe", ".com", ".cmd", ".bat"];

/// The arguments of a command, as its two kinds of reader get them.
#[derive(Default)]
pub struct Arguments {
    pub for_cmdlet: Vec<Given<Objects>>,
    pub for_program: Objects,
    pub piped: Option<Objects>,
    pub is_cmd: bool,
}

pub fn words_of(given: &Given<Objects>) -> Objects {
    match given {
        Given::Value(value) => value.clone(),
        Given::Parameter(name, None) => Arg::Literal(format!("-{name}")).into(),
        Given::Parameter(name, Some(value)) => {
            Objects::from(Arg::Literal(format!("-{name}:"))).then(value.joined(",")).joined("")
        }
    }
}

/// The words of a command line that a program cuts up by itself.
pub fn split(line: &Objects) -> Objects {
    line.map(|text| match text {
        Arg::Literal(text) => cmd::split_words(text).into_iter().map(Arg::Literal).collect(),
        Arg::Unknown(word) => {
            let (start, prefix) = word.prefix.rsplit_once(' ').unwrap_or(("", &word.prefix));
            let (suffix, end) = word.suffix.split_once(' ').unwrap_or((&word.suffix, ""));
            let middle =
                Unknown { prefix: prefix.into(), suffix: suffix.into(), shape: word.shape, splits: true };
            let words = |text| cmd::split_words(text).into_iter().map(Arg::Literal);
            words(start).chain([Arg::Unknown(middle.into())]).chain(words(end)).collect()
        }
    })
}

impl Interpreter<'_> {
    pub(super) fn invoke(&mut self, command: &Command) -> Objects {
        let mut arguments =
            Arguments { piped: self.powershell.piped.take(), is_cmd: command.is_cmd, ..Arguments::default() };
        let names = self.captured(&command.name);
        command.arguments.iter().for_each(|argument| self.add_argument(argument, &mut arguments));
        self.part = command.text.clone().into();
        // cmd fills in its variables before it looks for the name.
        if command.is_cmd
            && matches!(&command.name, Node::Joined(pieces) if !pieces.iter().any(|it| matches!(it, Node::Quoted(_))))
        {
            return self.start_line(&split(&names).then(arguments.for_program), true);
        }
        self.invoke_any(&names, &arguments)
    }

    fn add_argument(&mut self, argument: &Argument, all: &mut Arguments) {
        let (given, words) = match argument {
            Argument::Values(nodes) => {
                let value = self.listed(nodes);
                let words = match nodes.as_slice() {
                    [Node::Bare(_) | Node::Joined(_)] => self.as_words(&value, true),
                    [_] => self.as_words(&value, false),
                    _ => self.as_words(&value, false).joined(","),
                };
                (vec![Given::Value(value)], words)
            }
            Argument::Parameter(name, nodes) => {
                let given = Given::Parameter(name.clone(), nodes.as_ref().map(|nodes| self.listed(nodes)));
                let words = words_of(&given);
                (vec![given], words)
            }
            Argument::Words(node) => {
                let words = split(&self.captured(node));
                (vec![Given::Value(words.clone())], self.as_words(&words, true))
            }
            Argument::Splat(name) => {
                let value = self.object_in(name);
                (splatted(&value), self.as_words(&value, false))
            }
        };
        all.for_cmdlet.extend(given);
        all.for_program = std::mem::take(&mut all.for_program).then(words);
    }

    fn listed(&mut self, nodes: &[Node]) -> Objects {
        nodes.iter().fold(Objects::default(), |all, node| all.then(self.captured(node)))
    }

    /// Runs the command that the first word names, with the others as its arguments.
    pub(super) fn start_line(&mut self, words: &Objects, is_cmd: bool) -> Objects {
        let mut output = Objects::default();
        for (name, rest) in words.ways.iter().filter_map(|way| way.split_first()) {
            let for_cmdlet = rest.iter().map(|word| Given::Value(word.clone().into())).collect();
            let for_program = self.as_words(&Objects::any_of([rest.to_vec()]).tainted(&words.taint), false);
            let arguments = Arguments { for_cmdlet, for_program, piped: None, is_cmd };
            output = output.then(self.invoke_any(&name.clone().into(), &arguments));
        }
        output
    }

    pub(super) fn invoke_any(&mut self, names: &Objects, arguments: &Arguments) -> Objects {
        let follow = |this: &mut Self, name: &Item| match name {
            Item::Block(block) => this.call_with(block, arguments),
            name => this.descend(|this| this.invoke_named(&name.text(), arguments)),
        };
        let output = match &names.items().collect::<Vec<_>>()[..] {
            [only] => follow(self, only),
            all => all
                .iter()
                .map(|name| self.perhaps(|this| follow(this, name)))
                .reduce(Objects::or)
                .unwrap_or_default(),
        };
        output.tainted(&names.taint)
    }

    fn call_with(&mut self, block: &std::rc::Rc<Node>, arguments: &Arguments) -> Objects {
        let Some(piped) = &arguments.piped else { return self.call_block(block, &arguments.for_cmdlet) };
        self.set_object("input", piped.clone());
        self.with_item(piped.each(), |this| this.call_block(block, &arguments.for_cmdlet))
    }

    fn invoke_named(&mut self, name: &Arg, arguments: &Arguments) -> Objects {
        let lower = name.literal().unwrap_or_default().to_lowercase();
        // An alias is not looked up again within itself.
        if let Some(index) = self.powershell.aliases.iter().position(|(alias, _)| *alias == lower) {
            let alias = self.powershell.aliases.remove(index);
            let output = self.invoke_any(&alias.1, arguments).or(self.invoke_named(name, arguments));
            self.powershell.aliases.push(alias);
            return output;
        }
        self.spend(self.powershell.functions.len() / 16);
        let bodies: Vec<_> =
            self.powershell.functions.iter().filter(|it| it.0 == lower).map(|it| it.1.clone()).collect();
        let mut output = Objects::default();
        for body in &bodies {
            output = output.then(self.call_with(body, arguments));
        }
        let own = if arguments.is_cmd { Cmdlet::find_in_cmd(&lower) } else { Cmdlet::find(&lower) };
        let Some(cmdlet) = own else {
            // What a function hides may still run, if the function's definition does not.
            let is_hidden =
                !bodies.is_empty() && !self.around.catalog.describe(std::slice::from_ref(name)).known;
            return if is_hidden { output } else { output.then(self.start_program(name, arguments)) };
        };
        let binding = cmdlet.bind(if arguments.is_cmd {
            with_switches(cmdlet, arguments)
        } else {
            arguments.for_cmdlet.clone()
        });
        let is_long =
            |given: &Given<Objects>| matches!(given, Given::Parameter(name, _) if name.len() >= LONG_NAME);
        let may_be_program =
            cmdlet.is_also_program(&lower) && !(binding.is_exact && arguments.for_cmdlet.iter().any(is_long));
        let run = self.record_cmdlet(cmdlet, arguments);
        if binding.is_exact || !may_be_program {
            output = output.then(self.follow_cmdlet(cmdlet, binding, arguments.piped.as_ref(), Some(run)));
        }
        if may_be_program {
            let printed = self.start_program(name, arguments);
            output = if output.is_nothing() { printed } else { output };
        }
        output
    }

    fn start_program(&mut self, name: &Arg, arguments: &Arguments) -> Objects {
        self.run_blocks(&arguments.for_program, arguments.piped.as_ref());
        let mut name = self.as_path(name).unwrap_or_else(any_text);
        if let Arg::Literal(text) = &mut name {
            let lower = text.to_ascii_lowercase();
            if let Some(dialect) = Dialect::of_script(&lower) {
                let file = Arg::Literal(text.clone());
                self.follow_script(dialect, &file, &arguments.for_cmdlet);
            }
            let ending = PROGRAM_ENDINGS.iter().find(|ending| lower.ends_with(*ending));
            text.truncate(text.len() - ending.map_or(0, |ending| ending.len()));
            if !text.contains('/') {
                text.make_ascii_lowercase();
            }
        }
        // `cd..` and `cd\` need no blank.
        if let Some(folder) =
            name.literal().and_then(|name| name.strip_prefix("cd")).filter(|it| matches!(*it, ".." | "/"))
        {
            return self.run_posix(&Objects::from("cd").then(folder.into()));
        }
        let words = Objects::from(name).then(arguments.for_program.clone());
        self.run_each(&words, |this, list| this.program(list, &[]).into())
    }

    /// Runs words as bash would, so `cd` moves the shell.
    pub(super) fn run_posix(&mut self, words: &Objects) -> Objects {
        self.run_each(words, |this, list| this.dispatch(list, &[], false))
    }

    fn run_each(&mut self, words: &Objects, run: impl Fn(&mut Self, List) -> Done) -> Objects {
        let list = |way: &Vec<Item>| List {
            items: way.iter().map(Item::text).collect(),
            taint: words.taint.clone(),
        };
        let done = self.either(words.ways.iter().filter(|way| !way.is_empty()).map(list), run);
        self.settle(done).into()
    }

    /// Follows the blocks that a command is given, each for any item of its input.
    pub(super) fn run_blocks(&mut self, given: &Objects, input: Option<&Objects>) -> Objects {
        let mut output = Objects::default();
        for item in given.items() {
            let Item::Block(block) = item else { continue };
            let item = input.map_or_else(Objects::unknown, Objects::each);
            output =
                output.then(self.with_item(item, |this| this.repeatedly(|this| this.call_block(block, &[]))));
        }
        output
    }

    pub(super) fn hides_code(&mut self, why: &str) -> Objects {
        self.doubt(DoubtKind::HiddenCode, why);
        Objects::unknown()
    }
}

/// `@name`: a table gives parameters, and a list gives plain arguments.
fn splatted(value: &Objects) -> Vec<Given<Objects>> {
    let given = |item: &Item| match item {
        Item::Table(entries) => {
            entries.iter().map(|(name, it)| Given::Parameter(name.clone(), Some(it.clone()))).collect()
        }
        Item::Text(Arg::Literal(word)) if word.starts_with('-') => {
            vec![Given::Parameter(word[1..].into(), None)]
        }
        other => vec![Given::Value(Objects::from(other.clone()).tainted(&value.taint))],
    };
    value.items().flat_map(given).collect()
}

/// The arguments of one of cmd's commands, in which `/s/q` and `/c:text` are parameters.
fn with_switches(command: &Cmdlet, arguments: &Arguments) -> Vec<Given<Objects>> {
    let mut all: Vec<Given<Objects>> = Vec::new();
    for value in arguments.for_cmdlet.iter().map(words_of) {
        // The words after the program that `start` names are that program's.
        let is_over = command.job.is_some()
            && all.iter().any(|it| matches!(it, Given::Value(value) if value.ways != Objects::from("").ways));
        let switches = match value.ways.as_slice() {
            [way] if !is_over && let [Item::Text(Arg::Literal(word))] = &way[..] => word.strip_prefix('/'),
            _ => None,
        };
        match switches.map(|text| (text, text.split_once(':'))) {
            Some((_, Some((name, value)))) => all.push(Given::Parameter(name.into(), Some(value.into()))),
            Some((text, None))
                if !text.is_empty() && (!text.contains('/') || text.split('/').all(|it| it.len() == 1)) =>
            {
                all.extend(text.split('/').map(|name| Given::Parameter(name.into(), None)));
            }
            _ => all.push(Given::Value(value)),
        }
    }
    all
}
