//! Database shells, whose statements can leave for the system's shell.

use sayso_shell::Arg;

use crate::reading::Reading;
use crate::{Code, Effect, Language, Source};

/// sqlite3's, psql's and mysql's.
const ESCAPES: [&str; 4] = [".shell ", ".system ", "\\!", "system "];

pub fn read(reading: &mut Reading) {
    reading.assign_operands();
    let statements = reading.out.effects.iter().filter_map(|effect| match effect {
        Effect::Code(Code { language: Language::Other, source: Source::Inline(text), .. }) => {
            Some(text.prefix())
        }
        _ => None,
    });
    let escaped =
        |line: &str| ESCAPES.iter().find_map(|escape| line.trim_start().strip_prefix(escape)).map(Arg::from);
    for command in statements.flat_map(str::lines).filter_map(escaped).collect::<Vec<_>>() {
        reading.shell_code(command);
    }
}
