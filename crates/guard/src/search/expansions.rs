//! What one `$…`, backquote or `<(…)` puts into a word.

use sayso_shell::{Arg, Expansion, Script, Shape, Unknown};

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
                self.descend(|this| this.arithmetic(expression));
                Value::number()
            }
        };
        taint.add(&value.taint);
        if value.choices.iter().any(|choice| self.may_be_empty(choice, quoted || !splits)) {
            value.add_choice("".into());
        }
        let pieces = |choice: &Arg| match choice {
            _ if splits && !quoted => self.split(choice),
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
        self.in_subshell(|this| this.capturing(true, |this| this.script(script).output))
    }

    /// Returns the name of the pipe, under which its content is kept like that of a file.
    fn process_substitution(&mut self, script: &Script<'a>, writes: bool) -> String {
        let stream = if writes {
            super::output::unshaped(&self.with_input(Value::text().into(), |this| this.substitute(script)))
        } else {
            self.substitute(script)
        };
        let name = format!("{}{}", super::redirects::PIPES, self.written.len());
        self.written.insert(name.as_str().into(), stream);
        name
    }

    /// The result of an unquoted expansion, cut at blanks.
    fn split(&self, value: &Arg) -> Vec<Piece> {
        if self.state.variables.contains_key("IFS") {
            return vec![Piece::Unknown(any_text())];
        }
        let cut = |text: &str| -> Vec<Piece> {
            let word = |text: &str| (!text.is_empty()).then(|| Piece::Text { text: text.into(), wild: true });
            text.split([' ', '\t', '\n'])
                .flat_map(|text| [Some(Piece::Gap), word(text)])
                .skip(1)
                .flatten()
                .collect()
        };
        let Arg::Unknown(word) = value else { return cut(value.prefix()) };
        let (mut pieces, end) = (cut(&word.prefix), cut(&word.suffix));
        pieces.push(Piece::Unknown(Arg::unknown(word.shape, word.splits || word.shape == Shape::Text)));
        pieces.extend(end);
        pieces
    }
}

/// Whether it stays as it is when expanded without quotes.
fn is_one_word(item: &Arg) -> bool {
    item.literal().is_some_and(|text| !text.is_empty() && !text.contains([' ', '\t', '\n', '*', '?', '[']))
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
