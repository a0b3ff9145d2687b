//! sed's scripts: proof that one only edits its stream, or else the files and commands that it names.

use sayso_shell::{Arg, Shape};

use crate::reading::Reading;
use crate::schema::Kind;
use crate::{PathUse, words};

#[derive(Debug, PartialEq)]
enum Reach<'a> {
    Reads(&'a str),
    Writes(&'a str),
    /// An empty command runs the line at hand.
    Runs(&'a str),
}

pub fn read(reading: &mut Reading) {
    let mut operands = reading.out.operands.as_slice();
    let in_place = reading.out.has("--in-place");
    let mut backup = reading.out.values("--in-place").last().cloned();
    // BSD's -i takes the next word as the suffix. No script starts with a dot.
    let is_suffix = |word: &Arg| {
        word.literal().is_some_and(|text| text.is_empty() || text.starts_with('.') && !text.contains('/'))
    };
    let has_script = reading.out.has("--expression") || reading.out.has("--file");
    if in_place
        && backup.is_none()
        && operands.len() > 1
        && is_suffix(&operands[0])
        && (!has_script || operands[0].prefix().is_empty())
    {
        backup = operands.split_off_first().cloned();
    }
    // BSD's options end at the first operand, which is then the script even if -e follows.
    let may_swap_script =
        has_script && reading.scan.permuted && backup.as_ref().and_then(Arg::literal) != Some("");
    let mut pieces: Vec<Arg> = reading.out.values("--expression").cloned().collect();
    if !has_script {
        pieces.extend(operands.split_off_first().cloned());
    }
    let files = operands.to_vec();
    // sed joins the pieces with line breaks, so one can continue another.
    let joined: Option<Vec<&str>> = pieces.iter().map(Arg::literal).collect();
    match joined {
        Some(joined) => read_script(reading, &Arg::Literal(joined.join("\n"))),
        None if pieces.iter().any(|piece| words::suffix(piece).ends_with('\\')) => {
            read_script(reading, &Arg::unknown(Shape::Text, false));
        }
        None => pieces.iter().for_each(|piece| read_script(reading, piece)),
    }
    for file in &files {
        reading.apply(if in_place { Kind::Edit } else { Kind::Read }.into(), file, true);
        match backup.as_ref().filter(|suffix| suffix.literal() != Some("")) {
            Some(suffix) if words::is_free_text(suffix) || suffix.to_string().contains(['*', '/']) => {
                reading.doubt()
            }
            Some(suffix) => reading.touch(words::concat(file, "", suffix), PathUse::Write, false),
            None => {}
        }
    }
    // On BSD a bare -i swallows the script, and the first file is run as one.
    let first_file =
        files.first().and_then(Arg::literal).filter(|_| in_place && backup.is_none() && files.len() > 1);
    if may_swap_script || first_file.and_then(parse).is_some_and(|reaches| !reaches.is_empty()) {
        reading.doubt();
    }
}

fn read_script(reading: &mut Reading, script: &Arg) {
    let text = words::sample_text(script);
    let Some(reaches) = text.as_deref().and_then(parse) else {
        return reading.give_up();
    };
    for reach in reaches {
        match reach {
            _ if script.literal().is_none() => {
                reading.give_up();
            }
            Reach::Reads("/dev/stdin") => {}
            Reach::Reads(path) => reading.touch(path.into(), PathUse::Read, false),
            Reach::Writes(path) => reading.touch(path.into(), PathUse::Write, false),
            Reach::Runs("") => reading.shell_code(Arg::unknown(Shape::Text, false)),
            Reach::Runs(command) => reading.shell_code(command.into()),
        }
    }
}

/// What the script reaches beyond its stream; `None` unless GNU and BSD sed surely read it alike.
fn parse(script: &str) -> Option<Vec<Reach<'_>>> {
    let has_continued_line = script.contains("\\\n");
    let mut script = Script { rest: script };
    let mut reaches = Vec::new();
    loop {
        script.skip(|c| c.is_ascii_whitespace() || c == ';');
        if script.rest.is_empty() {
            return Some(reaches);
        }
        script.addresses()?;
        match script.next()? {
            '{' => continue,
            '}' | '=' | 'd' | 'D' | 'g' | 'G' | 'h' | 'H' | 'n' | 'N' | 'p' | 'P' | 'x' | 'z' | 'F' => {}
            'l' | 'q' | 'Q' => script.skip(|c| c == ' ' || c.is_ascii_digit()),
            '#' => _ = script.line(),
            // GNU ends a label at a blank or `;`, BSD at the line's end: GNU sees the most commands.
            ':' | 'b' | 't' | 'T' => {
                script.skip(|c| c == ' ');
                script.skip(|c| c.is_ascii_alphanumeric() || c == '_');
                // Unless a line is continued: to BSD the next one would be a command.
                if script.rest.starts_with('#') || has_continued_line && !script.rest.starts_with('\n') {
                    return None;
                }
            }
            'a' | 'i' | 'c' => {
                while script.line().bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1
                    && script.next().is_some()
                {}
            }
            'r' | 'R' => reaches.push(Reach::Reads(script.line())),
            'w' | 'W' => reaches.push(Reach::Writes(script.line())),
            'e' => reaches.push(Reach::Runs(script.line())),
            'y' => {
                let delimiter = script.delimiter()?;
                script.replacement(delimiter)?;
                script.replacement(delimiter)?;
            }
            's' => script.substitution(&mut reaches)?,
            _ => return None,
        }
        script.skip(|c| c == ' ' || c == '\t');
        if !script.rest.is_empty() && !script.rest.starts_with([';', '\n', '}', '#']) {
            return None;
        }
    }
}

struct Script<'a> {
    rest: &'a str,
}

impl<'a> Script<'a> {
    fn next(&mut self) -> Option<char> {
        let character = self.rest.chars().next()?;
        self.rest = &self.rest[character.len_utf8()..];
        Some(character)
    }

    fn eat(&mut self, character: char) -> bool {
        self.rest.starts_with(character) && self.next().is_some()
    }

    fn skip(&mut self, test: impl Fn(char) -> bool) {
        self.rest = self.rest.trim_start_matches(test);
    }

    /// The rest of the line, without the blanks before it.
    fn line(&mut self) -> &'a str {
        let (line, rest) = self.rest.split_at(self.rest.find('\n').unwrap_or(self.rest.len()));
        self.rest = rest;
        line.trim_start_matches([' ', '\t'])
    }

    fn delimiter(&mut self) -> Option<char> {
        self.next().filter(|c| c.is_ascii_punctuation() && !matches!(c, '\\' | '[' | ']'))
    }

    fn addresses(&mut self) -> Option<()> {
        loop {
            self.skip(|c| c.is_ascii_digit() || " \t$,~+!".contains(c));
            let delimiter = if self.eat('/') {
                '/'
            } else if self.eat('\\') {
                self.delimiter()?
            } else {
                return Some(());
            };
            self.regex(delimiter)?;
            self.skip(|c| c == 'I' || c == 'M');
        }
    }

    /// GNU and BSD sed both let a bracket expression hold the delimiter, as in `s/[^/]*//`.
    fn regex(&mut self, delimiter: char) -> Option<()> {
        loop {
            match self.next().filter(|&c| c != '\n')? {
                character if character == delimiter => return Some(()),
                '\\' => _ = self.next()?,
                '[' => self.bracket()?,
                _ => {}
            }
        }
    }

    fn bracket(&mut self) -> Option<()> {
        self.eat('^');
        self.eat(']');
        loop {
            match self.next().filter(|&c| c != '\n')? {
                ']' => return Some(()),
                '[' if self.rest.starts_with(['.', '=']) => return None,
                '[' if self.eat(':') => {
                    self.skip(|c| c.is_ascii_lowercase());
                    self.rest = self.rest.strip_prefix(":]")?;
                }
                _ => {}
            }
        }
    }

    fn replacement(&mut self, delimiter: char) -> Option<()> {
        loop {
            match self.next().filter(|&c| c != '\n')? {
                character if character == delimiter => return Some(()),
                '\\' => _ = self.next()?,
                _ => {}
            }
        }
    }

    fn substitution(&mut self, reaches: &mut Vec<Reach<'a>>) -> Option<()> {
        let delimiter = self.delimiter()?;
        self.regex(delimiter)?;
        self.replacement(delimiter)?;
        loop {
            self.skip(|c| c.is_ascii_digit() || " \tgpiImM".contains(c));
            if !self.eat('e') {
                break;
            }
            reaches.push(Reach::Runs(""));
        }
        if self.eat('w') {
            reaches.push(Reach::Writes(self.line()));
        }
        Some(())
    }
}
