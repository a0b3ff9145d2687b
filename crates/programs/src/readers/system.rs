//! The formats of `date`, and the many names of a signal.

use sayso_shell::Arg;

use crate::reading::Reading;
use crate::schema::Prints;
use crate::{Class, Opt, words};

/// Conversions that print digits, or digits with `-` or `:` between them.
const DIGIT_CONVERSIONS: &str = "CdFGgHIjMmRSsTUuVWwYy";
const SIGNALS: [(&str, &str); 5] = [("1", "HUP"), ("2", "INT"), ("3", "QUIT"), ("9", "KILL"), ("15", "TERM")];

pub fn date(reading: &mut Reading) {
    // Any other operand sets the clock, unless BSD's -j forbids that.
    if !reading.out.has("-j")
        && reading.out.operands.iter().any(|word| !word.prefix().starts_with('+') || words::splits(word))
    {
        reading.raise(Class::Changes);
    }
    let [Arg::Literal(format)] = reading.out.operands.as_slice() else { return };
    let Some(format) = format.strip_prefix('+').filter(|_| !reading.out.has("--file")) else { return };
    let mut pieces = format.split('%');
    let is_plain = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || "-_:".contains(c));
    let is_name = format.starts_with(|c: char| c == '%' || c.is_ascii_alphanumeric())
        && pieces.next().is_some_and(is_plain)
        && pieces.all(|piece| piece.starts_with(|c| DIGIT_CONVERSIONS.contains(c)) && is_plain(piece));
    // A date before 1970 has a negative count of seconds.
    let may_be_negative =
        format.starts_with("%s") && reading.out.options.iter().any(|option| option.value.is_some());
    if is_name && !may_be_negative {
        reading.prints = if format == "%s" { Prints::Number } else { Prints::Name };
    }
}

/// `-9`, `-KILL`, `-SIGKILL` and `-s kill` all become `--signal=KILL`.
pub fn kill(reading: &mut Reading) {
    for option in &mut reading.out.options {
        let signal = match option.value.as_ref().and_then(Arg::literal) {
            Some(signal) if option.name == "--signal" => signal,
            None if option.name.len() > 2 && !option.name.starts_with("--") => &option.name[1..],
            _ => continue,
        };
        let signal = signal.to_ascii_uppercase();
        let name = SIGNALS
            .iter()
            .find(|(number, _)| *number == signal)
            .map_or(signal.trim_start_matches("SIG"), |(_, name)| name);
        *option = Opt { name: "--signal".to_owned(), value: Some(name.into()) };
    }
    reading.assign_operands();
}
