//! The builtins that set variables.

use std::rc::Rc;

use sayso_shell::{Arg, Part, Shape, Word, is_name};

use super::builtins::BuiltinUse;
use super::flow::Done;
use super::interpreter::{Interpreter, scalar};
use super::state::{List, Variable};
use super::value::{Stream, Value, any_text, single};

pub fn declares(name: &str) -> bool {
    matches!(name, "export" | "local" | "declare" | "typeset" | "readonly")
}

/// `name` and `value` of a word that is written `name=value`.
fn split_assignment<'a>(word: &Word<'a>) -> Option<(String, Word<'a>)> {
    let (Part::Bare(first), rest) = word.parts.split_first()? else { return None };
    let (name, start) = first.split_once('=').filter(|(name, _)| is_name(name))?;
    let start = (!start.is_empty()).then(|| Part::Bare(start.to_owned().into()));
    Some((
        name.into(),
        Word { text: word.text.clone(), parts: start.into_iter().chain(rest.iter().cloned()).collect() },
    ))
}

impl<'a> Interpreter<'a> {
    /// A declaration as typed, whose `name=value` words the shell neither splits nor globs.
    pub fn declare_words(&mut self, builtin: &str, words: &[Word<'a>]) -> Done {
        let mut argv = List { items: vec![builtin.into()], ..List::default() };
        let mut declared = Vec::new();
        for word in words {
            if let Some((name, value)) = split_assignment(word) {
                let variable = self.variable_from(&value);
                argv.items.push(super::value::concatenate(
                    Arg::Literal(format!("{name}=")),
                    &variable.value.choices[0],
                ));
                declared.push((Arg::Literal(name), Some(variable)));
            } else {
                let args: Vec<Arg> = self
                    .lists_of(std::slice::from_ref(word))
                    .into_iter()
                    .flat_map(|list| list.items)
                    .collect();
                declared.extend(args.iter().map(expanded_declaration));
                argv.items.extend(args);
            }
        }
        self.record_builtin(&argv, &[]);
        self.declare_all(builtin, declared)
    }

    fn declare_all(&mut self, builtin: &str, declared: Vec<(Arg, Option<Variable>)>) -> Done {
        let (options, declared): (Vec<_>, Vec<_>) =
            declared.into_iter().partition(|(name, _)| name.prefix().starts_with(['-', '+']));
        let has = |letter| options.iter().any(|(option, _)| option.prefix().contains(letter));
        // Given just a name, zsh prints the variable.
        let prints = declared.is_empty()
            || declared.iter().any(|(name, value)| {
                value.is_none() && (builtin != "local" || self.state.variables.contains_key(name.prefix()))
            });
        for (name, variable) in &declared {
            let Some(name) = self.variable_name(name) else { continue };
            let old = self.variable(name);
            let hidden = self.frames.iter_mut().rev().find_map(|frame| frame.hidden.as_mut());
            let is_local = builtin != "export" && hidden.is_some();
            hidden
                .filter(|_| is_local)
                .into_iter()
                .for_each(|hidden| hidden.push((name.into(), old.clone())));
            let mut variable =
                variable.clone().unwrap_or_else(|| if is_local { scalar(Value::text()) } else { old });
            if has('i') {
                variable.value.choices.iter().for_each(|value| self.evaluate(value));
            }
            if let Some(target) = variable.value.as_literal().filter(|_| has('n')) {
                self.store(target, scalar(Value::text()));
            }
            if has('n') || has('l') || has('u') {
                variable.value.add_choice(any_text());
            }
            variable.exported |= builtin == "export" || has('x');
            self.assign_variable(name, variable);
        }
        if prints { Stream::from(Value::text()).into() } else { Done::default() }
    }
}

fn expanded_declaration(word: &Arg) -> (Arg, Option<Variable>) {
    match word.prefix().split_once('=') {
        Some((name, _)) if !super::value::splits(word) => {
            (name.into(), Some(scalar(word.after(name.len() + 1).into())))
        }
        _ => (word.clone(), None),
    }
}

/// A declaration whose name came out of an expansion or after `command`.
pub fn declare(this: &mut Interpreter, call: BuiltinUse) -> Done {
    this.declare_all(call.name, call.args.iter().map(expanded_declaration).collect())
}

/// `unset` and `let`.
pub fn change(this: &mut Interpreter, call: BuiltinUse) -> Done {
    if call.name == "let" {
        call.args.iter().for_each(|expression| this.evaluate(expression));
        return Done::default();
    }
    let (_, names) = call.split_options();
    for name in names {
        if let Some(name) = this.variable_name(name) {
            Rc::make_mut(&mut this.state.functions).remove(name);
            // It may have been a local one, which uncovers another.
            let in_function = this.frames.iter().any(|frame| frame.hidden.is_some());
            this.assign(name, if in_function { this.variable("").value } else { Value::default() });
        }
    }
    Done::default()
}

/// `read`, and the others that take a variable's value from the input.
pub fn read(this: &mut Interpreter, call: BuiltinUse) -> Done {
    let flags =
        call.args.iter().take_while(|arg| matches!(arg.literal(), Some("-r" | "-d" | "-rd" | ""))).count();
    let (flags, names) = call.args.split_at(flags);
    let takes_delimiter = flags.iter().filter(|flag| flag.prefix().ends_with('d')).count();
    let is_plain = call.name == "read"
        && takes_delimiter == flags.iter().filter(|flag| flag.prefix().is_empty()).count()
        && names.iter().all(|name| name.literal().is_some_and(is_name));
    if !is_plain {
        names.iter().filter(|name| name.prefix().contains('[')).for_each(|name| this.evaluate(name));
    }
    this.follow_callback(call.args);
    let ifs = this.state.variables.get("IFS").map(|ifs| ifs.value.as_literal() == Some(""));
    let input = this.input.value.clone();
    let mut value = if is_plain && names.len() <= 1 && ifs != Some(false) {
        Value::any_of(input.choices.iter().flat_map(|text| lines(text, takes_delimiter > 0)))
    } else {
        Arg::unknown(Shape::Text, false).into()
    };
    value.taint = input.taint;
    let names: Vec<&str> = names.iter().filter_map(Arg::literal).filter(|name| is_name(name)).collect();
    let names = if names.is_empty() { vec!["REPLY"] } else { names };
    let mut assign_all = |value: &Value| {
        for name in &names {
            let elements = (!is_plain).then(List::unknown);
            this.assign_variable(name, Variable { value: value.clone(), elements, exported: false });
        }
        this.state.clone()
    };
    let mut at_end = value.clone();
    at_end.add_choice("".into());
    let failed = assign_all(&at_end);
    assign_all(&value);
    Done { failed: Some(failed), output: Stream::default() }
}

fn lines(text: &Arg, is_delimited: bool) -> Vec<Arg> {
    match text {
        Arg::Literal(text)
            if !is_delimited && !text.contains('\\') && text.lines().all(|line| line.trim() == line) =>
        {
            text.split_terminator('\n').map(Arg::from).collect()
        }
        Arg::Unknown(word) if word.prefix.is_empty() && word.suffix.trim().is_empty() => {
            vec![single(&Arg::unknown(word.shape, true))]
        }
        _ => vec![Arg::unknown(Shape::Text, false)],
    }
}
