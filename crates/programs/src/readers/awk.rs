//! awk's programs: proof that one only prints, or else the files and commands that it names.

use sayso_shell::{Arg, Shape};

use crate::reading::Reading;
use crate::{Class, PathUse, words};

#[derive(Clone, Debug, PartialEq)]
enum Token<'a> {
    Word(&'a str),
    /// The text between the quotes, escapes and all.
    Text(&'a str),
    /// A number or a regular expression.
    Value,
    Sign(&'a str),
}

use Token::{Sign, Text, Value, Word};

/// A `/` after one of these starts a regular expression.
const BEFORE_EXPRESSION: [&str; 8] = ["print", "printf", "return", "case", "else", "do", "exit", "in"];
/// The awks disagree on a `/` after one of these.
const UNCLEAR_BEFORE_SLASH: [&str; 2] = ["length", "getline"];
const LONG_SIGNS: [&str; 7] = ["||", "&&", ">=", ">>", "|&", "++", "--"];

pub fn read_program(reading: &mut Reading, program: &Arg) {
    let text = words::sample_text(program);
    let Some(tokens) = text.as_deref().and_then(tokenize) else { return reading.give_up() };
    let effects = reading.out.effects.len();
    // The depth of brackets at which a `print` is open: only there does `>` redirect.
    let mut printing = None;
    let mut awaits_input = None;
    let mut depth = 0_usize;
    for (at, token) in tokens.iter().enumerate() {
        let after = &tokens[at + 1..];
        match token {
            Word("print" | "printf") => printing = Some(depth),
            Word("getline") => awaits_input = awaits_input.or(Some(depth)),
            Word("system") => reading.shell_code(operand(after.get(1..).unwrap_or_default())),
            Word("ENVIRON") => reading.out.prints_secrets = true,
            // These choose further files, load code, or reach the other two by name.
            Word("ARGV" | "SYMTAB" | "extension") | Sign("@") => reading.give_up(),
            Sign("(" | "[") => depth += 1,
            Sign(")" | "]") => {
                depth = depth.saturating_sub(1);
                awaits_input = awaits_input.filter(|&open| open <= depth);
            }
            Sign(";" | "{" | "}") => (printing, awaits_input) = (None, None),
            Sign("\n") if ends_statement(&tokens[..at]) && printing.is_none_or(|open| open == depth) => {
                (printing, awaits_input) = (None, None);
            }
            Sign("|" | "|&") if after.first() == Some(&Word("getline")) => {
                reading.shell_code(operand_before(&tokens[..at]))
            }
            // What is printed becomes the command's input, and so its code if it is a shell.
            Sign("|" | "|&") => {
                reading.shell_code(words::concat(&"echo \"$PRINTED\"".into(), " | ", &operand(after)))
            }
            Sign(">" | ">>") if printing.is_some_and(|open| open >= depth) => {
                redirect(reading, after, PathUse::Write)
            }
            Sign(">=") if printing.is_some_and(|open| open >= depth) => reading.give_up(),
            Sign("<") if awaits_input.is_some() => redirect(reading, after, PathUse::Read),
            _ => {}
        }
    }
    if program.literal().is_none() && reading.out.effects.len() > effects {
        reading.give_up();
    }
}

fn redirect(reading: &mut Reading, after: &[Token], access: PathUse) {
    let path = operand(after);
    match path.literal() {
        Some("-" | "/dev/stdin") if access == PathUse::Read => {}
        // gawk opens a network connection for these.
        Some(path) if path.starts_with("/inet") => reading.raise(Class::Fetches),
        Some(_) => reading.touch(path, access, false),
        None => {
            reading.doubt();
            reading.touch(path, access, false);
        }
    }
}

/// Whether a line break after these tokens ends the statement.
fn ends_statement(before: &[Token]) -> bool {
    matches!(before.last(), Some(Word(_) | Text(_) | Value | Sign(")" | "]" | "++" | "--")))
}

/// The expression at the start of the tokens: known where it is one string.
fn operand(tokens: &[Token]) -> Arg {
    match tokens {
        [Text(text)] | [Text(text), Sign(")" | ";" | "}" | "\n"), ..] => unescape(text).map(Arg::Literal),
        [Text(text), ..] => unescape(text)
            .map(|text| words::concat(&Arg::Literal(text), "", &Arg::unknown(Shape::Text, false))),
        _ => None,
    }
    .unwrap_or_else(|| Arg::unknown(Shape::Text, false))
}

fn operand_before(tokens: &[Token]) -> Arg {
    match tokens {
        [.., Sign("(" | "{" | ";" | "\n"), text @ Text(_)] => operand(std::slice::from_ref(text)),
        _ => Arg::unknown(Shape::Text, false),
    }
}

fn unescape(text: &str) -> Option<String> {
    let text = text.replace("\\\"", "\"");
    (!text.contains('\\')).then_some(text)
}

/// `None` where some awk might see other tokens.
fn tokenize(mut rest: &str) -> Option<Vec<Token<'_>>> {
    let mut tokens = Vec::new();
    // For each open parenthesis, whether it holds the condition of `if`, `while` or `for`.
    let mut conditions = Vec::new();
    let mut after_condition = false;
    loop {
        rest = rest.trim_start_matches([' ', '\t']);
        let Some(first) = rest.chars().next() else { return Some(tokens) };
        let run = |test: fn(char) -> bool| rest.find(|c| !test(c)).unwrap_or(rest.len());
        let (token, length) = match first {
            '\\' if rest.starts_with("\\\n") => (None, 2),
            '#' => (None, run(|c| c != '\n')),
            '"' => {
                let length = quoted_length(rest)?;
                (Some(Text(&rest[1..length - 1])), length)
            }
            '/' if starts_regex(tokens.last(), after_condition)? => (Some(Value), regex_length(rest)?),
            '0'..='9' | '.' => {
                // `1system("x")` is two tokens, and the awks split `0x1fsystem` differently.
                let length = run(|c| c.is_ascii_alphanumeric() || c == '.' || c == '_');
                let is_number = rest[..length].chars().all(|c| c.is_ascii_digit() || ".eE".contains(c));
                (Some(is_number.then_some(Value)?), length)
            }
            'a'..='z' | 'A'..='Z' | '_' => {
                let length = run(|c| c.is_ascii_alphanumeric() || c == '_');
                (Some(Word(&rest[..length])), length)
            }
            '\\' | '\'' | '`' => return None,
            _ if first == '\n' || first.is_ascii_punctuation() => {
                let length = if LONG_SIGNS.iter().any(|sign| rest.starts_with(sign)) { 2 } else { 1 };
                (Some(Sign(&rest[..length])), length)
            }
            _ => return None,
        };
        rest = &rest[length..];
        let Some(token) = token else { continue };
        if token == Sign("(") {
            conditions.push(matches!(tokens.last(), Some(Word("if" | "while" | "for"))));
        }
        after_condition = token == Sign(")") && conditions.pop()?;
        tokens.push(token);
    }
}

fn starts_regex(previous: Option<&Token>, after_condition: bool) -> Option<bool> {
    match previous {
        _ if after_condition => None,
        Some(Sign("++" | "--" | "$")) => None,
        Some(Word(word)) if UNCLEAR_BEFORE_SLASH.contains(word) || *word == "case" => None,
        Some(Word(word)) => Some(BEFORE_EXPRESSION.contains(word)),
        Some(Text(_) | Value | Sign(")" | "]")) => Some(false),
        Some(Sign(_)) | None => Some(true),
    }
}

/// The length of the text up to the next unescaped copy of its first character, on one line.
fn quoted_length(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate();
    let (_, quote) = bytes.next()?;
    loop {
        match bytes.next()? {
            (_, b'\n') => return None,
            (_, b'\\') => _ = bytes.next()?,
            (at, byte) if byte == quote => return Some(at + 1),
            _ => {}
        }
    }
}

/// Some awks end the expression at a `/` inside brackets and some don't, so none may be open at its end.
fn regex_length(text: &str) -> Option<usize> {
    let length = quoted_length(text)?;
    let mut rest = &text[1..length - 1];
    while let Some(at) = rest.find(['\\', '[']) {
        let is_escape = rest[at..].starts_with('\\');
        rest = &rest[at + 1..];
        if is_escape {
            rest = &rest[rest.ceil_char_boundary(1)..];
            continue;
        }
        rest = rest.strip_prefix('^').unwrap_or(rest);
        rest = rest.strip_prefix(']').unwrap_or(rest);
        loop {
            let at = rest.find(['\\', '[', ']'])?;
            let (mark, after) = rest[at..].split_at(1);
            rest = match mark {
                "\\" => &after[after.ceil_char_boundary(1)..],
                "[" if after.starts_with([':', '.', '=']) => after.split_once(']')?.1,
                _ => after,
            };
            if mark == "]" {
                break;
            }
        }
    }
    Some(length)
}
