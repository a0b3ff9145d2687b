//! Simple commands: assignments, and finding out what a command's name stands for.

use sayso_programs::{Class, Invocation};
use sayso_shell::{Arg, Assignment, Part, Word};

use super::flow::Done;
use super::interpreter::{Interpreter, scalar};
use super::state::{List, Variable};
use super::value::{Stream, Value, concatenate, single};
use super::{Run, builtins, declarations, spell};

/// Variables set for one command.
pub type Environment = [(String, Arg)];

impl<'a> Interpreter<'a> {
    pub fn simple(&mut self, assignments: &[Assignment<'a>], words: &[Word<'a>]) -> Done {
        let Some(first) = words.first() else {
            assignments.iter().for_each(|assignment| self.assignment(assignment));
            // `$(<file)` is the file's content.
            return if assignments.is_empty() {
                super::output::or_nothing(self.input.clone()).into()
            } else {
                Done::default()
            };
        };
        let is_overridden = |name: &str| self.functions.iter().any(|function| function.name == name);
        if let Some(name) = first.bare().filter(|name| declarations::declares(name) && !is_overridden(name)) {
            if !assignments.is_empty() {
                let before = self.state.clone();
                assignments.iter().for_each(|assignment| self.assignment(assignment));
                self.join(&before);
            }
            return self.declare_words(name, &words[1..]);
        }
        let lists = self.lists_of(words);
        let mut environment = Vec::new();
        let mut hidden = Vec::new();
        for assignment in assignments {
            let mut variable = self.assigned(assignment);
            let value = match variable.value.choices.as_slice() {
                [only] if variable.elements.is_none() => only.clone(),
                _ => super::value::any_text(),
            };
            environment.push((assignment.name.to_string(), value));
            hidden.push((
                assignment.name.as_ref(),
                self.state.variables.get(assignment.name.as_ref()).cloned(),
            ));
            variable.exported = true;
            self.store(&assignment.name, variable);
        }
        let mut done = self.either(lists, |this, list| this.dispatch(list, &environment, true));
        for (name, earlier) in hidden.iter().rev() {
            for state in done.failed.iter_mut().chain([&mut self.state]) {
                let variables = std::rc::Rc::make_mut(&mut state.variables);
                match earlier {
                    Some(variable) => variables.insert((*name).into(), variable.clone()),
                    None => variables.remove(*name),
                };
            }
        }
        done
    }

    fn assignment(&mut self, assignment: &Assignment<'a>) {
        let variable = self.assigned(assignment);
        self.assign_variable(&assignment.name, variable);
    }

    fn assigned(&mut self, assignment: &Assignment<'a>) -> Variable {
        let mut new = self.variable_from(&assignment.value);
        let old = self.variable(&assignment.name);
        if let Some(index) = &assignment.index {
            self.arithmetic(index);
        }
        let is_array = old.elements.is_some() || new.elements.is_some() || assignment.index.is_some();
        match (&old.elements, &mut new.elements) {
            (Some(start), Some(end)) if assignment.appends => {
                end.items.splice(..0, start.items.iter().cloned());
                end.taint.add(&start.taint);
                new.value.add(&old.value);
                self.spend(start.items.len());
            }
            (_, Some(_)) if !assignment.appends => {}
            _ if is_array => {
                new.value = Value::text().tainted(&new.value.taint).tainted(&old.value.taint);
                new.elements = Some(List { taint: new.value.taint.clone(), ..List::unknown() });
            }
            _ if assignment.appends => {
                let pairs = old.value.choices.iter().flat_map(|start| {
                    new.value.choices.iter().map(move |end| concatenate(start.clone(), end))
                });
                new.value = Value::any_of(pairs).tainted(&old.value.taint).tainted(&new.value.taint);
                self.spend(new.value.choices.iter().map(|choice| choice.prefix().len() / 64).sum());
            }
            _ => {}
        }
        new
    }

    /// The right side of an assignment: text, or an array.
    pub fn variable_from(&mut self, word: &Word<'a>) -> Variable {
        let [Part::Array(words)] = word.parts.as_slice() else { return scalar(self.value_of(word)) };
        let mut lists = self.lists_of(words);
        let mut list = lists.pop().unwrap_or_default();
        let all = list.items.iter().chain(lists.iter().flat_map(|other| &other.items));
        let value = Value::any_of(all.map(single).chain(["".into()])).tainted(&list.taint);
        if !lists.is_empty() {
            list.items = List::unknown().items;
        }
        Variable { value, elements: Some(list), exported: false }
    }

    /// Runs a name as the shell would: as an alias, a function, a builtin or a program.
    pub fn dispatch(&mut self, words: List, environment: &Environment, finds_functions: bool) -> Done {
        let Some(first) = words.items.first() else {
            return Done::default();
        };
        let name = first.literal().unwrap_or("").to_owned();
        if !finds_functions {
            return self.builtin_or_program(&name, words, environment);
        }
        if let Some(index) = self.aliases.iter().rposition(|(alias, _)| *alias == name) {
            // An alias is not expanded again within itself.
            let alias = self.aliases.remove(index);
            self.in_subshell(|this| {
                this.eval(&Arg::Literal(format!("{} {}", alias.1, spell(&words.items[1..]))))
            });
            self.aliases.push(alias);
        }
        self.spend(self.functions.len() / 16);
        let defined = (0..self.functions.len()).filter(|&index| self.functions[index].name == name).map(Some);
        let mut ways: Vec<_> = defined.collect();
        if ways.is_empty() {
            return self.builtin_or_program(&name, words, environment);
        }
        if !self.state.functions.contains(&name) {
            ways.push(None);
        }
        self.either(ways, |this, way| match way {
            Some(function) => {
                this.call(function, List { items: words.items[1..].to_vec(), taint: words.taint.clone() })
            }
            None => this.builtin_or_program(&name, words.clone(), environment),
        })
    }

    fn builtin_or_program(&mut self, name: &str, words: List, environment: &Environment) -> Done {
        let Some(builtin) = builtins::find(name) else {
            // zsh reads `=name` as that program, and `{name` as the start of a group.
            if let Some(rest) = name.strip_prefix(['=', '{']).filter(|rest| !rest.is_empty()) {
                let items = [&[rest.into()], &words.items[1..]].concat();
                self.in_subshell(|this| {
                    this.program(List { items, taint: words.taint.clone() }, environment)
                });
            }
            return self.program(words, environment).into();
        };
        let index = self.record_builtin(&words, environment);
        builtin(
            self,
            builtins::BuiltinUse { name, args: &words.items[1..], taint: &words.taint, environment, index },
        )
    }

    pub fn record_builtin(&mut self, words: &List, environment: &Environment) -> usize {
        let is_option = |arg: &&Arg| arg.literal().is_some_and(|word| word.starts_with('-'));
        let (options, operands): (Vec<&Arg>, _) = words.items[1..].iter().partition(is_option);
        let invocation = Invocation {
            program: words.items[0].prefix().into(),
            known: true,
            options: options
                .iter()
                .map(|name| sayso_programs::Opt { name: name.prefix().into(), value: None })
                .collect(),
            operands: operands.into_iter().cloned().collect(),
            class: Class::Reads,
            understood: true,
            ..Invocation::default()
        };
        let index = self.record(words.clone(), invocation, environment);
        self.found.runs[index].builtin = true;
        index
    }

    pub fn record(&mut self, words: List, invocation: Invocation, environment: &Environment) -> usize {
        // Each wrapper keeps a copy of the words within it.
        self.spend(words.items.len() * self.nesting / 32);
        self.spend(self.input.value.choices.iter().map(|text| text.prefix().len() / 4096).sum());
        let mut fed_by = words.taint;
        fed_by.add(&self.input.value.taint);
        self.found.runs.push(Run {
            argv: words.items,
            invocation,
            builtin: false,
            environment: environment.to_vec(),
            folder: self.state.folder().map(|folder| folder.real.clone()),
            parent: self.placement.parent,
            transparent: self.placement.transparent,
            site: self.placement.site,
            start: self.state.folder().map(|folder| folder.real.clone()),
            input: if self.input.is_silent() { Vec::new() } else { self.input.value.choices.clone() },
            input_file: self.input.file.clone(),
            is_shown: self.is_output_shown,
            credential: fed_by.credential,
            fed_by: fed_by.origins,
            executes: Vec::new(),
        });
        self.found.runs.len() - 1
    }

    /// `stream`, marked as coming from a run and from all that reached the run.
    pub fn printed_by(&self, run: usize, mut stream: Stream) -> Stream {
        stream.value.taint.add_origin(run);
        self.found.runs[run].fed_by.iter().for_each(|&origin| stream.value.taint.add_origin(origin));
        stream
    }
}
