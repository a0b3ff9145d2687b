//! The value that the host gives a word, and the words that it won't give one.

use std::borrow::Cow;

use sayso_shell::{
    CommandKind, Connector, Expansion, Parameter, Part, Quote, RedirectKind, Script, Text, Word,
};

use super::line::{LONE_EQUALS, Reader};
use super::{hazards, variables};

/// Stands in an argument's text for what is only known when the line runs.
pub const UNKNOWN: &str = "\u{2026}";

pub const BRACES: &str = "braces that may expand";
pub const OWN_VARIABLE: &str = "a variable that it sets itself";
const VARIABLE: &str = "a variable";
const EXPANDED_OPTION: &str = "an expansion in an option";
/// With these the host still checks paths, but has not followed the line.
pub const UNFOLLOWED: [&str; 2] = [VARIABLE, EXPANDED_OPTION];

#[derive(Clone, Debug, Default)]
pub struct Argument<'a> {
    /// Without quotes, and with the variables that the host knows filled in.
    pub text: Text<'a>,
    pub raw: Text<'a>,
    /// It has an unquoted `*`, `?` or `[`.
    pub glob: bool,
    /// It holds [`UNKNOWN`].
    pub unknown: bool,
    /// It comes from `"$(cat <<'END' …)"`.
    pub document: bool,
}

impl<'a> Argument<'a> {
    pub fn literal(text: &'a str) -> Self {
        Self { text: text.into(), raw: text.into(), ..Self::default() }
    }

    pub fn is_option(&self) -> bool {
        self.text.starts_with('-')
    }
}

#[derive(Clone, Debug)]
pub enum Value<'a> {
    /// By `name=text`. The host follows it for deny rules, but allows nothing that uses it.
    Assigned(Text<'a>),
    /// By `export name=text` and its kin.
    Declared(Text<'a>),
    /// A command's output.
    Unknown,
    /// A loop's variable.
    Lost,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Argument,
    AfterOption,
    /// In `[ ]` or `[[ ]]`, or after `<<<`.
    Test,
    /// The value of an assignment, or a word of a `for` list.
    Value,
    /// A redirect's file.
    Target,
}

impl<'a> Reader<'a, '_> {
    pub fn word(&mut self, word: &Word<'a>, place: Place) -> Argument<'a> {
        let mut argument = Argument { raw: word.text.clone(), ..Argument::default() };
        // Within double quotes: how much literal text there is, and whether anything unknown.
        let (mut literal, mut unknown) = (0, false);
        for (position, part) in word.parts.iter().enumerate() {
            let piece = match part {
                Part::Bare(text) => {
                    argument.glob |= text.bytes().any(|byte| matches!(byte, b'*' | b'?' | b'['));
                    self.check_bare(text, word, place);
                    Some(text.clone())
                }
                Part::Quoted(text, quote) => {
                    if matches!(quote, Quote::AnsiC | Quote::Locale) {
                        self.give_up("`$'…'` or `$\"…\"`");
                    }
                    Some(if *quote == Quote::AnsiC { word.text.clone() } else { text.clone() })
                }
                Part::Expansion { expansion: Expansion::Command { script, .. }, quoted: true }
                    if let Some(body) = document(script) =>
                {
                    argument.document = true;
                    self.line.has_document = true;
                    self.check_document(&body, word, place);
                    Some(body)
                }
                Part::Expansion { expansion, quoted } => {
                    let alone = place == Place::Value && word.parts.len() == 1;
                    if place == Place::Target && !quoted {
                        self.give_up("an expansion in a redirect");
                    }
                    self.expand(expansion, *quoted, alone)
                }
                Part::Array(words) => {
                    self.give_up("an array");
                    words.iter().for_each(|word| self.visit(word));
                    None
                }
            };
            argument.unknown |= piece.is_none();
            if is_double_quoted(part) {
                literal += piece.as_ref().map_or(0, |piece| piece.len());
                unknown |= piece.is_none();
                if !word.parts.get(position + 1).is_some_and(is_double_quoted) {
                    if unknown && literal < 2 {
                        self.give_up("a quoted expansion with next to no text around it");
                    }
                    (literal, unknown) = (0, false);
                }
            }
            let piece = piece.unwrap_or(UNKNOWN.into());
            if argument.text.is_empty() {
                argument.text = piece;
            } else {
                argument.text.to_mut().push_str(&piece);
            }
        }
        if word.text.contains('{') && may_expand_braces(word) {
            self.give_up(BRACES);
        }
        if argument.unknown && argument.is_option() && place != Place::Value {
            self.object(EXPANDED_OPTION);
        }
        argument
    }

    /// Collects the commands in a word whose value does not matter.
    pub fn visit(&mut self, word: &Word<'a>) {
        for part in &word.parts {
            if let Part::Expansion { expansion, quoted } = part {
                self.expand(expansion, *quoted, false);
            }
        }
    }

    fn check_bare(&mut self, text: &str, word: &Word, place: Place) {
        if text.contains('$') && place != Place::Test {
            self.give_up("a stray `$`");
        } else if word.text == "=" && matches!(place, Place::Argument | Place::AfterOption) {
            self.give_up(LONE_EQUALS);
        }
    }

    fn check_document(&mut self, body: &str, word: &Word, place: Place) {
        let alone = word.text.starts_with("\"$(") && word.text.ends_with(")\"");
        let like_option = body.strip_prefix('-').is_some_and(|rest| !rest.starts_with([' ', '\n']));
        let is_value =
            word.text.split_once("$(").is_some_and(|(start, _)| start.trim_end_matches('"').ends_with('='));
        let fits = match body.contains('\n') {
            true => alone || (is_value && !word.text.starts_with('-')),
            false => is_value || (alone && place == Place::AfterOption),
        };
        if hazards::may_run_in_awk(body) || variables::names_environment_file(body) || like_option {
            self.give_up("a here-document that looks like an option or like code");
        } else if !fits {
            self.object("a here-document as part of an argument");
        }
    }

    /// `None` is a value that only running the line tells. `alone`: it is all of an assigned value.
    fn expand(&mut self, expansion: &Expansion<'a>, quoted: bool, alone: bool) -> Option<Text<'a>> {
        match expansion {
            Expansion::Parameter(parameter) => return self.parameter(parameter, quoted || alone),
            Expansion::Command { script, .. } => {
                let items = &script.items[..script.items.len().saturating_sub(1)];
                if !quoted && !alone {
                    self.give_up("an unquoted command substitution");
                } else if items.iter().any(|item| item.then == Connector::Sequence) {
                    self.give_up("several commands in a substitution");
                }
                self.nested(script);
            }
            Expansion::Process { script, .. } => {
                self.give_up("a process substitution");
                self.nested(script);
            }
            Expansion::Arithmetic(expression) => {
                let is_constant = |byte: u8| byte.is_ascii_digit() || b" +-*/%()<>=!&|^~?:,".contains(&byte);
                if !expression.text.bytes().all(is_constant) {
                    self.give_up("a variable in arithmetic");
                }
                self.visit(expression);
            }
        }
        None
    }

    fn parameter(&mut self, parameter: &Parameter<'a>, unsplit: bool) -> Option<Text<'a>> {
        if parameter.braced {
            self.give_up("a variable in braces");
            let operand = parameter.operation.as_ref().map(|(_, word)| word);
            parameter.index.iter().chain(operand).for_each(|word| self.visit(word));
        }
        let name = &*parameter.name;
        match self.variables.get(name).cloned() {
            Some(Value::Declared(value)) if !value.contains([' ', '*', '?', '[']) || unsplit => Some(value),
            Some(Value::Assigned(value)) => {
                self.object(OWN_VARIABLE);
                Some(value)
            }
            Some(Value::Unknown) if unsplit => None,
            None if name == "HOME" => Some(self.home.to_owned().into()),
            None if variables::is_always_set(name) && (unsplit || name == "PWD") => {
                if !unsplit {
                    self.object(VARIABLE);
                }
                None
            }
            _ => {
                self.give_up(VARIABLE);
                None
            }
        }
    }
}

fn is_double_quoted(part: &Part) -> bool {
    matches!(part, Part::Quoted(_, Quote::Double) | Part::Expansion { quoted: true, .. })
}

/// The text of `cat <<'END'`, if the script is nothing else.
fn document<'a>(script: &Script<'a>) -> Option<Text<'a>> {
    let [item] = &script.items[..] else { return None };
    let [command] = &item.pipeline.commands[..] else { return None };
    let (CommandKind::Simple { words, .. }, [redirect]) = (&command.kind, &command.redirects[..]) else {
        return None;
    };
    let is_plain = redirect.kind == RedirectKind::HereDocument { quoted: true }
        && redirect.target.text.starts_with(['\'', '"'])
        && !redirect.text.starts_with("<<-");
    (is_plain && matches!(&words[..], [word] if word.text == "cat")).then_some(())?;
    Some(match &redirect.here_document()?.text {
        Cow::Borrowed(body) => body.trim_end_matches('\n').into(),
        Cow::Owned(body) => body.trim_end_matches('\n').to_owned().into(),
    })
}

/// A word that is one quoted string is safe. In any other the host looks at quoted braces too.
fn may_expand_braces(word: &Word) -> bool {
    let has_list = |text: &str| text.contains(',') || text.contains("..");
    if word.parts.iter().all(is_double_quoted) || matches!(word.parts[..], [Part::Quoted(_, Quote::Single)]) {
        return false;
    }
    let opens_bare = word.parts.iter().any(|part| matches!(part, Part::Bare(text) if text.contains('{')));
    let mut bodies = word.text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    (opens_bare && has_list(&word.text))
        || bodies.any(|body| (has_list(body) && !body.contains(char::is_whitespace)) || body.ends_with('\\'))
}
