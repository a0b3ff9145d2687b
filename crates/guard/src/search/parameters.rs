//! `$name` and `${…}`.

use sayso_rules::name_matches;
use sayso_shell::{Arg, Parameter, Shape, Word};

use super::interpreter::Interpreter;
use super::state::List;
use super::value::{Value, any_text, is_number, single, splits};
use super::{DoubtKind, output};

/// Longer values are not trimmed, since each cut is tried in turn.
const MAX_TRIMMED: usize = 512;

impl<'a> Interpreter<'a> {
    /// The items of a plain `$@` or `${name[@]}`.
    pub fn whole_list(&self, parameter: &Parameter) -> Option<List> {
        if parameter.length || parameter.indirect || parameter.operation.is_some() {
            return None;
        }
        match (parameter.name.as_ref(), &parameter.index) {
            ("@", None) => Some(List::clone(&self.state.arguments)),
            (name, Some(index)) if index.text == "@" => self.variable(name).elements,
            _ => None,
        }
    }

    pub fn parameter(&mut self, parameter: &Parameter<'a>) -> Value {
        let mut value = self.looked_up(parameter);
        let operator = parameter.operation.as_ref().map_or("", |(operator, _)| *operator);
        let is_list =
            parameter.name == "@" || parameter.index.as_ref().is_some_and(|index| index.text == "@");
        let is_defaulted = parameter.name == "@" && self.state.arguments.items.is_empty() && operator == ":-";
        self.joined_lists += usize::from(is_list && !parameter.length && !is_defaulted);
        if parameter.indirect {
            value.choices.clone().iter().for_each(|name| self.evaluate(name));
            value = value.as_literal().map_or_else(Value::text, |name| self.variable(name).value);
        }
        if parameter.name.is_empty() {
            self.doubt(DoubtKind::HiddenCode, "its `${…}` is zsh's own, which can run code");
        }
        let value = match &parameter.operation {
            Some((operator, operand)) => self.operate(&parameter.name, value, operator, operand),
            None => value,
        };
        if parameter.length { Value::number() } else { value }
    }

    fn looked_up(&mut self, parameter: &Parameter<'a>) -> Value {
        let name = parameter.name.as_ref();
        let arguments = List::clone(&self.state.arguments);
        let is_joined = parameter.index.as_ref().is_some_and(|index| index.text == "@" || index.text == "*");
        if let Some(index) = parameter.index.as_ref().filter(|_| !is_joined) {
            self.arithmetic(index);
        }
        if parameter.index.is_some() && !sayso_shell::is_name(name) {
            return Value::text().tainted(&arguments.taint);
        }
        if let Ok(position @ 1..) = name.parse::<usize>() {
            let shifts = arguments.items.iter().take(position).any(splits);
            let value = match arguments.items.get(position - 1) {
                _ if shifts => Value::any_of(arguments.items.iter().map(single).chain(["".into()])),
                item => item.cloned().map_or_else(Value::default, Value::from),
            };
            return value.tainted(&arguments.taint);
        }
        let variable = self.variable(name);
        match (name, &variable.elements, &parameter.index) {
            ("@" | "*", ..) => Value::from(output::join_words(&arguments.items)).tainted(&arguments.taint),
            ("0", ..) if !self.state.variables.contains_key("0") => self
                .open_scripts
                .last()
                .map_or_else(Value::text, |path| Value::literal(path.to_string_lossy())),
            ("BASH_SOURCE", ..) if !self.open_scripts.is_empty() => {
                self.looked_up(&Parameter { name: "0".into(), ..Parameter::default() })
            }
            (_, Some(list), _) if is_joined => {
                Value::from(output::join_words(&list.items)).tainted(&list.taint)
            }
            // An index of plain text gives the text in bash and one letter in zsh.
            (_, None, Some(_)) if !variable.value.is_number() => Value::text().tainted(&variable.value.taint),
            _ => variable.value,
        }
    }

    fn operate(&mut self, name: &str, value: Value, operator: &str, operand: &Word<'a>) -> Value {
        let mut unknown = Value::text().tainted(&value.taint);
        match operator {
            ":-" | "-" | ":=" | "=" | ":?" | "?" | ":+" | "+" => {
                let other = self.maybe(|this| this.value_of(operand));
                self.choose(name, value, operator, other)
            }
            "#" | "##" | "%" | "%%" => match self.maybe(|this| this.pattern_of(operand)) {
                Some(pattern) => value.map(|choice| trim(choice, operator, &pattern)),
                None => unknown,
            },
            ":" => {
                self.maybe(|this| this.arithmetic(operand));
                // A few characters tell which key it is, and no more.
                let length =
                    operand.text.rsplit([':', '-']).next().filter(|_| operand.text.contains([':', '-']));
                if length.is_some_and(|length| length.parse::<u8>().is_ok_and(|length| length <= 12)) {
                    unknown.taint.credential = None;
                }
                unknown
            }
            "@" if operand.text.contains('P') => {
                value.choices.iter().for_each(|choice| self.expand_again(choice));
                unknown
            }
            _ => unknown.tainted(&self.maybe(|this| this.value_of(operand)).taint),
        }
    }

    /// Follows what the shell may or may not expand.
    fn maybe<T>(&mut self, follow: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.state.clone();
        let result = follow(self);
        self.join(&before);
        result
    }

    fn choose(&mut self, name: &str, mut value: Value, operator: &str, other: Value) -> Value {
        let is_filled = value.choices.iter().all(|choice| !choice.prefix().is_empty());
        if other.choices.iter().any(|choice| choice.to_string().contains([' ', '*', '?', '[', '{'])) {
            // How much of the operand was quoted is not kept, so it can't be split as the shell would.
            value.add_choice(any_text());
        }
        match operator.trim_start_matches(':') {
            "?" => return value,
            "+" if is_filled => return other,
            "+" => {
                return Value::any_of(other.choices.iter().cloned().chain(["".into()])).tainted(&other.taint);
            }
            _ if is_filled => return value,
            _ => {}
        }
        if operator.starts_with(':') && value.as_literal() == Some("") {
            value = other;
        } else {
            value.add(&other);
        }
        if operator.ends_with('=') {
            self.assign(name, value.clone());
        }
        value
    }
}

fn trim(value: &Arg, operator: &str, pattern: &str) -> Arg {
    let Some(text) = value.literal().filter(|text| text.len() <= MAX_TRIMMED) else {
        return if is_number(value) { Arg::unknown(Shape::Number, true) } else { any_text() };
    };
    let mut cuts: Vec<_> = (0..=text.len()).filter_map(|at| text.split_at_checked(at)).collect();
    if matches!(operator, "##" | "%") {
        cuts.reverse();
    }
    let rest = cuts.into_iter().find_map(|(start, end)| {
        let (removed, kept) = if operator.starts_with('#') { (start, end) } else { (end, start) };
        name_matches(pattern, removed).then_some(kept)
    });
    rest.unwrap_or(text).into()
}
