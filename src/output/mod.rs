//! What every command's output shares: streams, styles, and text that stays text.

pub mod changes;
pub mod count;
pub mod decision;
pub mod findings;
pub mod init;
pub mod learn;
pub mod log;
mod markdown;
pub mod mcp;
pub mod merge;
pub mod page;
mod pipe;
pub mod policy;
pub mod preview;
pub mod profile;
pub mod protection;
pub mod report;
pub mod safeguards;
pub mod sandbox;
pub mod why;

use std::fmt::{self, Display, Write as _};
use std::io::{self, BufWriter, IsTerminal, Write};

use anstyle::{AnsiColor, Style};
use sayso_policy::Verdict;

use self::pipe::Piped;
pub use self::pipe::has_reader_left;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const RED: Style = AnsiColor::Red.on_default();

pub fn verdict_style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Allow => GREEN,
        Verdict::Ask => YELLOW,
        Verdict::Deny => RED,
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    #[value(alias = "table")]
    Text,
    Json,
}

/// Buffered standard output that drops colour unless it is a terminal. Flush it before returning.
pub fn stdout() -> impl Write {
    BufWriter::new(Piped(anstream::stdout().lock()))
}

/// Unbuffered standard output that passes every byte on.
pub fn raw_stdout() -> impl Write {
    Piped(io::stdout().lock())
}

pub fn print_json(value: &impl serde::Serialize) -> io::Result<()> {
    let mut out = BufWriter::new(raw_stdout());
    write_json(&mut out, &serde_json::to_string_pretty(value)?)?;
    writeln!(out)?;
    out.flush()
}

/// Escapes the characters that JSON lets stand in a string, though a terminal obeys them.
pub fn write_json(out: &mut impl Write, json: &str) -> io::Result<()> {
    if json.is_ascii() {
        return out.write_all(json.as_bytes());
    }
    json.chars().try_for_each(|character| match character {
        '\u{80}'.. if drives_terminal(character) => write!(out, "\\u{:04x}", u32::from(character)),
        _ => out.write_all(character.encode_utf8(&mut [0; 4]).as_bytes()),
    })
}

/// A control character, or one that reorders the text around it.
fn drives_terminal(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Shows someone else's text with its control characters escaped, so it can't drive the terminal.
pub struct Inert<T>(pub T);

impl<T: Display> Display for Inert<T> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut text = String::with_capacity(128);
        write!(text, "{}", self.0)?;
        if text.bytes().fold(true, |is_plain, byte| is_plain & matches!(byte, b' '..=b'~')) {
            return out.pad(&text);
        }
        let mut shown = String::with_capacity(text.len() + 16);
        for character in text.chars() {
            if drives_terminal(character) {
                write!(shown, "{}", character.escape_default())?;
            } else {
                shown.push(character);
            }
        }
        out.pad(&shown)
    }
}

/// Someone else's text as [`Inert`] shows it, with `…` for whatever passes `width` characters.
fn clip(text: &str, width: usize) -> String {
    let shown = Inert(text).to_string();
    match shown.char_indices().nth(width) {
        Some((end, _)) => format!("{}…", &shown[..end]),
        None => shown,
    }
}

pub fn error(message: impl Display) {
    to_stderr(format_args!("{RED}error:{RED:#} "), message);
}

pub fn warning(message: impl Display) {
    to_stderr(format_args!("{YELLOW}warning:{YELLOW:#} "), message);
}

pub fn remark(message: impl Display) {
    to_stderr("", message);
}

fn to_stderr(label: impl Display, message: impl Display) {
    let lines: Vec<String> = message.to_string().split('\n').map(|line| Inert(line).to_string()).collect();
    // With stderr gone there is nowhere left to report the failure.
    let _ = writeln!(anstream::stderr(), "{label}{}", lines.join("\n"));
}

pub fn can_ask() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Asks a yes-or-no question. Without a terminal the answer is no.
pub fn confirm(question: &str) -> bool {
    can_ask() && inquire::Confirm::new(question).with_default(false).prompt().unwrap_or(false)
}

/// Writes a unified diff of one file.
pub fn write_diff(out: &mut impl Write, name: impl Display, old: &str, new: &str) -> io::Result<()> {
    let name = Inert(name);
    writeln!(out, "{BOLD}--- {name}\n+++ {name}{BOLD:#}")?;
    let diff = similar::TextDiff::from_lines(old, new);
    for hunk in diff.unified_diff().iter_hunks() {
        writeln!(out, "{DIM}{}{DIM:#}", hunk.header())?;
        for change in hunk.iter_changes() {
            let style = match change.tag() {
                similar::ChangeTag::Delete => RED,
                similar::ChangeTag::Insert => GREEN,
                similar::ChangeTag::Equal => Style::new(),
            };
            let line = change.value().trim_end_matches(['\r', '\n']).replace('\t', "    ");
            writeln!(out, "{style}{}{}{style:#}", change.tag(), Inert(line))?;
        }
    }
    Ok(())
}
