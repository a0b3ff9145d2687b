//! What commands print, and how the outputs of several combine.

use std::path::Path;

use sayso_programs::{Invocation, Listing, Output};
use sayso_shell::{Arg, Shape, Unknown, decode_escapes};

use super::interpreter::Interpreter;
use super::value::{Stream, Value, any_text, concatenate, shape};
use crate::FileKind;

/// Longer output is taken as unknown, so that joining outputs stays linear.
const MAX_LITERAL: usize = 64 << 10;

/// Any text, from where `stream` came.
pub fn unshaped(stream: &Stream) -> Stream {
    if stream.is_silent() { Stream::default() } else { Value::text().tainted(&stream.value.taint).into() }
}

pub fn either(mut first: Stream, second: &Stream) -> Stream {
    first.value.add(&second.value);
    first.file = None;
    first
}

/// The output of what may never get to print.
pub fn or_nothing(mut stream: Stream) -> Stream {
    if stream.value.choices.iter().any(|choice| !choice.prefix().is_empty()) {
        stream.value.add_choice("".into());
    }
    stream
}

pub fn sequence(first: Stream, second: Stream) -> Stream {
    if first.is_silent() {
        return second;
    }
    if second.is_silent() {
        return first;
    }
    let is_short = |choice: &Arg| choice.literal().is_some_and(|text| text.len() < MAX_LITERAL);
    let (starts, ends) = (&first.value.choices, &second.value.choices);
    let pairs = starts.iter().flat_map(|start| ends.iter().map(move |end| concatenate(start.clone(), end)));
    let joined = if starts.iter().chain(ends).all(is_short) { Value::any_of(pairs) } else { Value::text() };
    joined.tainted(&first.value.taint).tainted(&second.value.taint).into()
}

/// `first || second`, where the first may have printed something before it failed.
pub fn fallback(first: Stream, second: &Stream) -> Stream {
    let both_numbers = first.value.is_number() && second.value.is_number();
    let is_name = first.value.choices.iter().all(|choice| shape(choice) == Some(Shape::Name));
    if first.is_silent() || second.is_silent() || both_numbers || is_name {
        return either(first, second);
    }
    let both = sequence(first.clone(), second.clone());
    either(either(first, second), &both)
}

/// The output of any number of runs.
pub fn repeated(stream: &Stream) -> Stream {
    let keeps_shape =
        |choice: &Arg| matches!(choice, Arg::Unknown(word) if word.splits && word.prefix.is_empty());
    if stream.value.choices.iter().all(keeps_shape) { stream.value.clone().into() } else { unshaped(stream) }
}

pub fn echo(args: &[Arg]) -> Value {
    let is_option = |arg: &&Arg| {
        let letters = arg.literal().and_then(|word| word.strip_prefix('-'));
        letters.is_some_and(|letters| {
            !letters.is_empty() && letters.chars().all(|letter| "neE".contains(letter))
        })
    };
    let (options, words) = args.split_at(args.iter().take_while(is_option).count());
    let ending = if options.iter().any(|option| option.prefix().contains('n')) { "" } else { "\n" };
    match join_words(words) {
        // zsh's and dash's `echo` read escapes unasked, by rules of their own.
        Arg::Literal(text) if text.contains('\\') => {
            Value::any_of([Arg::Literal(decode_escapes(&text)), Arg::Literal(text), any_text()])
        }
        Arg::Literal(text) if text == "-" || text.starts_with("- ") => Value::text(),
        Arg::Unknown(word) if word.prefix.contains('\\') || word.suffix.contains('\\') => Value::text(),
        Arg::Unknown(_) if words.len() > 1 => Value::text(),
        text => concatenate(text, &ending.into()).into(),
    }
}

pub fn join_words(words: &[Arg]) -> Arg {
    let mut words = words.iter();
    let first = words.next().cloned().unwrap_or_else(|| "".into());
    words.fold(first, |text, word| concatenate(concatenate(text, &" ".into()), word))
}

/// `printf`, as far as its format has only `%s`.
pub fn printf(format: &str, args: &[Arg]) -> Value {
    let pieces: Vec<String> = format.split("%s").map(decode_escapes).collect();
    let slots = pieces.len() - 1;
    let is_plain = !pieces.iter().any(|piece| piece.contains(['%', '\0', '\\'])) && !format.contains("\\c");
    if !is_plain || args.iter().any(|arg| arg.literal().is_none()) || format.len() * args.len() > MAX_LITERAL
    {
        return Value::text();
    }
    let mut text = String::new();
    for round in 0..if slots == 0 { 1 } else { args.len().div_ceil(slots).max(1) } {
        text += &pieces[0];
        for (slot, piece) in pieces[1..].iter().enumerate() {
            text += args.get(round * slots + slot).map_or("", Arg::prefix);
            text += piece;
        }
    }
    Value::literal(text)
}

/// What `which NAME` prints: some path that ends in the name.
pub fn located(name: &str) -> Value {
    let word = Unknown { prefix: "/".into(), shape: Shape::Text, suffix: format!("/{name}"), splits: false };
    Arg::Unknown(Box::new(word)).into()
}

/// Whether it is `ls` of some files, which prints their names as they are given.
fn lists_its_operands(invocation: &Invocation, kind: impl Fn(&str) -> Option<FileKind>) -> bool {
    let is_file = |operand: &Arg| {
        operand.literal().is_some_and(|name| matches!(kind(name), None | Some(FileKind::File)))
    };
    invocation.program == "ls"
        && invocation.options.iter().all(|option| matches!(option.name.as_str(), "-1" | "-t" | "--reverse"))
        && !invocation.operands.is_empty()
        && invocation.operands.iter().all(is_file)
}

fn line(path: &Path) -> Value {
    Value::literal(format!("{}\n", path.to_string_lossy()))
}

impl Interpreter<'_> {
    /// What a program prints by itself, in the present folder.
    pub fn output_of(&mut self, invocation: &Invocation) -> Stream {
        let folder = self.state.folder();
        if let Some(stream) = self.computed_output(invocation) {
            return stream;
        }
        match (&invocation.output, folder) {
            _ if !invocation.understood => Value::text(),
            (Output::Number, _) => Arg::unknown(Shape::Number, true).into(),
            (Output::Name, _) => Arg::unknown(Shape::Name, true).into(),
            (Output::WorkingDirectory, Some(folder)) => {
                let mut value = line(&folder.logical);
                value.add(&line(&folder.real));
                value
            }
            (Output::ProjectRoot, Some(folder)) => {
                let is_root = |folder: &&Path| self.around.disk.kind(&folder.join(".git")).is_some();
                folder.real.ancestors().find(is_root).map_or_else(Value::text, line)
            }
            (Output::InputLines, _) => {
                let input = self.input.value.clone();
                Value::any_of(
                    input.choices.iter().map(|choice| self.some_lines_of(choice)).collect::<Vec<_>>(),
                )
            }
            (_, Some(folder))
                if lists_its_operands(invocation, |name| self.around.disk.kind(&folder.real.join(name))) =>
            {
                Arg::unknown(
                    self.list(Listing { roots: invocation.operands.clone(), walk: None, bare: false }),
                    true,
                )
                .into()
            }
            (Output::Paths(listing), _) => Arg::unknown(self.list(listing.clone()), true).into(),
            _ => Value::text(),
        }
        .into()
    }

    /// The few programs whose very text can be told from their words.
    fn computed_output(&self, invocation: &Invocation) -> Option<Stream> {
        let program = invocation.program.as_str();
        let has_options = !invocation.options.is_empty();
        let value = match (program, invocation.operands.as_slice()) {
            _ if !invocation.understood => return None,
            ("sleep" | "mkdir" | "touch", _) if !invocation.has("--verbose") => Value::default(),
            ("tee" | "cat", files) if files.iter().any(|file| file.prefix().starts_with("/dev/")) => {
                return None;
            }
            ("tee", _) => return Some(self.input.clone()),
            ("cat", []) if !has_options => return Some(self.input.clone()),
            ("cat", [file]) if !has_options => return Some(self.content_of(file)),
            ("which", [Arg::Literal(name)]) if !has_options => located(name),
            // The template stands for the name, which is new and so matches no file.
            ("mktemp", [] | [Arg::Literal(_)]) => {
                let template = invocation.operands.first().map_or("tmp.XXXXXXXXXX", Arg::prefix);
                let is_temporary =
                    invocation.operands.is_empty() || invocation.has("-t") || invocation.has("--tmpdir");
                let folder = match invocation.values("-p").chain(invocation.values("--tmpdir")).last() {
                    Some(folder) => folder.literal()?,
                    None if is_temporary => "/tmp",
                    None => "",
                };
                line(&Path::new(folder).join(template))
            }
            ("dirname" | "basename", [Arg::Literal(path)]) if !has_options && !path.ends_with('/') => {
                let (folder, name) = path.rsplit_once('/').unwrap_or((".", path));
                let folder =
                    Some(folder.trim_end_matches('/')).filter(|rest| !rest.is_empty()).unwrap_or("/");
                Value::literal(format!("{}\n", if program == "dirname" { folder } else { name }))
            }
            ("tr", _) if invocation.has("--delete") && self.input.value.is_number() => {
                Arg::unknown(Shape::Number, true).into()
            }
            _ => return None,
        };
        Some(value.into())
    }
}
