//! Arithmetic and tests. Bash evaluates a variable's text as an expression, and a subscript in it runs commands.

use sayso_shell::{Arg, Word, is_name};

use super::interpreter::Interpreter;
use super::value::{Value, is_number};

const COMPARISONS: [&str; 6] = ["-eq", "-ne", "-lt", "-le", "-gt", "-ge"];

impl<'a> Interpreter<'a> {
    pub fn arithmetic(&mut self, expression: &Word<'a>) {
        let text = self.expression_text(expression);
        self.evaluate(&Arg::Literal(text));
    }

    pub fn expression_text(&mut self, expression: &Word<'a>) -> String {
        // Each expansion is taken alone, since text between two unknown ones would be lost in one value.
        let mut text = String::new();
        for part in &expression.parts {
            let value = self.value_of(&Word { text: "".into(), parts: vec![part.clone()] });
            match value.as_literal() {
                Some(literal) => text += literal,
                None => {
                    value.choices.iter().filter(|choice| !is_number(choice)).for_each(|choice| {
                        self.evaluate(choice);
                    });
                    // Joined to a name, it would name another variable.
                    text += "0_";
                }
            }
        }
        text
    }

    /// Follows text that the shell evaluates as arithmetic.
    pub fn evaluate(&mut self, expression: &Arg) {
        if is_number(expression) {
            return;
        }
        let is_plain = |text: &&str| {
            text.chars().all(|c| c.is_ascii_alphanumeric() || " \t\n_+-*/%()<>=!&|^~?:;,.".contains(c))
        };
        let Some(text) = expression.literal().filter(is_plain) else {
            return if expression.literal().is_some() {
                self.expand_again(expression)
            };
        };
        let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let mut rest = text;
        while let Some(start) = rest.find(is_word) {
            let (before, word) = rest.split_at(start);
            let (name, after) = word.split_at(word.find(|c| !is_word(c)).unwrap_or(word.len()));
            rest = after;
            if is_name(name) {
                // Only a plain number at the very start is assigned before anything is read or can fail.
                let value =
                    after.trim_start().strip_prefix('=').and_then(|rest| rest.split([';', ',']).next());
                let is_first = text.trim_start().len() == word.len();
                let is_sure = is_first
                    && value.is_some_and(|value| {
                        value.trim().parse::<u32>().is_ok_and(|number| number.to_string() == value.trim())
                    });
                self.use_in_arithmetic(name, before.trim_end(), after.trim_start(), !is_sure);
            }
        }
    }

    fn use_in_arithmetic(&mut self, name: &str, before: &str, after: &str, may_be_skipped: bool) {
        let old = self.variable(name).value;
        let is_set = after.starts_with('=') && !after.starts_with("==");
        if !is_set && !old.is_number() {
            let is_other_name = |choice: &&Arg| choice.literal() != Some(name);
            old.choices
                .iter()
                .filter(is_other_name)
                .for_each(|choice| self.descend(|this| this.evaluate(choice)));
        }
        let updates = ["+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "**=", "++", "--"];
        if is_set
            || updates.iter().any(|update| after.starts_with(update))
            || before.ends_with("++")
            || before.ends_with("--")
        {
            let mut value = Value::number();
            if may_be_skipped && !old.is_number() {
                value.add(&old);
            }
            self.assign(name, value);
        }
    }

    /// Follows the substitutions in text that the shell expands once more.
    pub fn expand_again(&mut self, text: &Arg) {
        match text.literal() {
            Some(text) if text.contains(['$', '`']) => {
                self.in_subshell(|this| {
                    this.eval(&Arg::Literal(format!(": <<END_OF_VALUE\n{text}\nEND_OF_VALUE")))
                });
            }
            Some(_) => {}
            None => self.doubt(super::DoubtKind::HiddenCode, "it expands text that is not known"),
        }
    }

    /// A word that names a variable to a builtin, which evaluates any subscript in it.
    pub fn variable_name<'w>(&mut self, word: &'w Arg) -> Option<&'w str> {
        let name = word.literal().filter(|name| is_name(name));
        if name.is_none() {
            self.evaluate(word);
        }
        name
    }

    pub fn double_bracket_test(&mut self, words: &[Word<'a>]) {
        let before = self.state.clone();
        let is_comparison = |index: usize| {
            words.get(index).and_then(Word::bare).is_some_and(|word| COMPARISONS.contains(&word))
        };
        for (index, word) in words.iter().enumerate() {
            let previous = index.checked_sub(1);
            if is_comparison(index + 1) || previous.is_some_and(is_comparison) {
                self.arithmetic(word);
                continue;
            }
            let value = self.value_of(word);
            let operator = previous.and_then(|index| words[index].bare()).unwrap_or("");
            value.choices.iter().for_each(|operand| self.tested(operator, operand));
            if operator == "=~" {
                for name in ["BASH_REMATCH", "MATCH", "match"] {
                    self.store(name, super::interpreter::scalar(self.variable("").value));
                }
            }
        }
        self.join(&before);
    }

    /// `test` and `[`.
    pub fn test(&mut self, args: &[Arg]) {
        for pair in args.windows(2) {
            self.tested(pair[0].prefix(), &pair[1]);
        }
    }

    fn tested(&mut self, operator: &str, operand: &Arg) {
        match operator.as_bytes() {
            b"-v" | b"-R" => drop(self.variable_name(operand)),
            b"-t" => self.evaluate(operand),
            [b'-', letter] if b"bcdefghkprsuwxGLNOS".contains(letter) => {
                self.touch(operand, sayso_programs::PathUse::Names, None, super::Certainty::Sure, None);
            }
            _ => {}
        }
    }
}
