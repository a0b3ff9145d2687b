//! What one `$…`, backquote or `<(…)` puts into a word.

use sayso_shell::{Arg, Command, CommandKind, Expansion, Script, Shape, Unknown, Word};

use super::interpreter::Interpreter;
use super::value::{Stream, Taint, Value, any_text};
use super::words::{Piece, Spellings};

impl<'a> Interpreter<'a> {
    pub fn expand(
        &mut self,
        expansion: &Expansion<'a>,
        splits: bool,
        quoted: bool,
        taint: &mut Taint,
    ) -> Spellings {
        self.expansions += 1;
        let mut value = match expansion {
            Expansion::Parameter(parameter) => match self.whole_list(parameter).filter(|_| splits) {
                Some(list) if quoted || list.items.iter().all(is_one_word) => {
                    taint.add(&list.taint);
                    let pieces = list.items.iter().flat_map(|item| [Piece::Gap, Piece::quoted(item)]);
                    return vec![pieces.skip(1).collect()];
                }
                _ => {
                    let before = self.joined_lists;
                    let value = self.descend(|this| this.parameter(parameter));
                    if splits && self.joined_lists != before {
                        taint.add(&value.taint);
                        return vec![vec![Piece::Unknown(any_text())]];
                    }
                    value
                }
            },
            Expansion::Command { script, .. } => self.substitute(script).value.map(without_final_newlines),
            Expansion::Process { script, writes } => {
                Value::literal(self.process_substitution(script, *writes))
            }
            Expansion::Arithmetic(expression) => {
                self.may_abort(&expression.text);
                self.descend(|this| this.arithmetic(expression));
                Value::number()
            }
        };
        taint.add(&value.taint);
        if value.choices.iter().any(|choice| self.may_be_empty(choice, quoted || !splits)) {
            value.add_choice("".into());
        }
        let is_variable = matches!(expansion, Expansion::Parameter(_));
        let pieces = |choice: &Arg| match choice {
            _ if splits && !quoted => self.split(choice, is_variable),
            Arg::Unknown(word) if splits => {
                vec![Piece::Unknown(Arg::Unknown(Box::new(Unknown { splits: false, ..*word.clone() })))]
            }
            _ => vec![Piece::quoted(choice)],
        };
        value.choices.iter().map(pieces).collect()
    }

    /// A command of a known shape may print nothing. Alone and unquoted, a listing's word says so itself.
    fn may_be_empty(&mut self, choice: &Arg, is_quoted: bool) -> bool {
        let Arg::Unknown(word) = choice else { return false };
        word.splits
            && match word.shape {
                Shape::Number | Shape::Name => true,
                Shape::Listed(index) => is_quoted || self.is_empty_listing(index),
                Shape::Text | Shape::Fed => false,
            }
    }

    fn substitute(&mut self, script: &Script<'a>) -> Stream {
        let before = self.expansions;
        let output = self.in_subshell(|this| this.capturing(true, |this| this.script(script).output));
        self.note_lines();
        let is_exact = |choice: &Arg| choice.literal().is_some();
        if output.value.choices.iter().all(is_exact) && !output.value.is_number() && !prints_plainly(script) {
            self.unproven("what it prints depends on every one of its commands succeeding");
        }
        if self.expansions == before { output } else { super::output::or_nothing(output) }
    }

    /// Returns the name of the pipe, under which its content is kept like that of a file.
    fn process_substitution(&mut self, script: &Script<'a>, writes: bool) -> String {
        let stream = if writes {
            super::output::unshaped(&self.with_input(Value::text().into(), |this| this.substitute(script)))
        } else {
            self.substitute(script)
        };
        if writes && !stream.is_silent() {
            self.unproven("what `>(…)` prints mixes with other output");
        }
        let name = format!("{}{}", super::redirects::PIPES, self.written.len());
        self.written.insert(name.as_str().into(), stream);
        name
    }

    /// The result of an unquoted expansion, cut at blanks.
    fn split(&mut self, value: &Arg, is_variable: bool) -> Vec<Piece> {
        if self.state.variables.contains_key("IFS") {
            return vec![Piece::Unknown(any_text())];
        }
        let mut cut = |text: &str| -> Vec<Piece> {
            if text.contains(['*', '?', '[', '\\']) || (is_variable && text.contains([' ', '\t', '\n'])) {
                self.unproven("bash and zsh split or glob an unquoted expansion differently");
            }
            let word = |text: &str| (!text.is_empty()).then(|| Piece::Text { text: text.into(), wild: true });
            text.split([' ', '\t', '\n'])
                .flat_map(|text| [Some(Piece::Gap), word(text)])
                .skip(1)
                .flatten()
                .collect()
        };
        let Arg::Unknown(word) = value else { return cut(value.prefix()) };
        let (mut pieces, end) = (cut(&word.prefix), cut(&word.suffix));
        self.note_splitting(word.shape);
        pieces.push(Piece::Unknown(Arg::unknown(word.shape, word.splits || word.shape == Shape::Text)));
        pieces.extend(end);
        pieces
    }
}

/// Whether it stays as it is when expanded without quotes.
fn is_one_word(item: &Arg) -> bool {
    item.literal().is_some_and(|text| !text.is_empty() && !text.contains([' ', '\t', '\n', '*', '?', '[']))
}

/// Whether it is one command that prints what its words or its here-document say.
fn prints_plainly(script: &Script) -> bool {
    let [item] = script.items.as_slice() else { return false };
    let [Command { kind: CommandKind::Simple { words, .. }, redirects, .. }] =
        item.pipeline.commands.as_slice()
    else {
        return false;
    };
    match words.first().and_then(Word::bare) {
        Some("cat") => redirects.iter().any(|redirect| redirect.here_document().is_some()),
        name => matches!(name, Some("basename" | "dirname" | "echo" | "git" | "printf" | "pwd")),
    }
}

fn without_final_newlines(output: &Arg) -> Arg {
    let mut output = output.clone();
    let text = match &mut output {
        Arg::Literal(text) => text,
        Arg::Unknown(word) => &mut word.suffix,
    };
    text.truncate(text.trim_end_matches('\n').len());
    output
}
