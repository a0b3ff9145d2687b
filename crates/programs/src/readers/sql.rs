//! Database shells, whose statements can name files and leave for the system's shell.

use sayso_shell::Arg;

use crate::reading::Reading;
use crate::{Code, CodeSource, Effect, Language, PathUse};

/// The shells' own commands: sqlite3's, which may be cut short, then psql's and mysql's.
const ESCAPES: &str = ".shell .system \\! system";
const READERS: &str = ".read .import .restore .open .load \\i \\ir \\include \\include_relative \\. source";
const WRITERS: &str = ".output .once .save .backup .clone .log \\o \\out \\w \\write \\g tee";

/// In a statement, a quoted path follows these words.
const BEFORE_READ: &str = "readfile fsdir attach database infile load_file from read_text read_blob read_csv read_csv_auto read_json read_json_auto read_parquet";
const BEFORE_WRITTEN: &str = "writefile outfile dumpfile into";

/// Redis commands whose second word is part of the name.
const REDIS_GROUPS: &str = "ACL CLIENT CLUSTER CONFIG DEBUG FUNCTION MEMORY MODULE SCRIPT SLOWLOG XGROUP";

pub fn read(reading: &mut Reading) {
    reading.assign_operands();
    let statements = reading.out.effects.iter().filter_map(|effect| match effect {
        Effect::Code(Code { language: Language::Other, source: CodeSource::Inline(text), .. }) => {
            Some(text.prefix().to_owned())
        }
        _ => None,
    });
    for statement in statements.collect::<Vec<_>>() {
        statement.lines().for_each(|line| read_command(reading, line.trim_start()));
        read_quoted_paths(reading, &statement);
    }
}

/// Redis reads its commands in any letter case.
pub fn redis(reading: &mut Reading) {
    reading.assign_operands();
    for word in reading.out.operands.iter_mut().take(2) {
        let Arg::Literal(name) = word else { break };
        name.make_ascii_uppercase();
        if !REDIS_GROUPS.split(' ').any(|group| group == name) {
            break;
        }
    }
}

fn read_command(reading: &mut Reading, line: &str) {
    let Some((name, rest)) = line.split_once([' ', '\t']) else { return };
    let is_among = |names: &str| {
        names
            .split(' ')
            .any(|known| known == name || known.starts_with('.') && name.len() > 2 && known.starts_with(name))
    };
    if is_among(ESCAPES) {
        return reading.shell_code(rest.into());
    }
    let access = match (is_among(READERS), is_among(WRITERS)) {
        (true, _) => PathUse::Read,
        (_, true) => PathUse::Write,
        _ => return,
    };
    let rest = rest.trim().trim_end_matches(';');
    if let Some(command) = rest.trim_matches(['\'', '"']).strip_prefix('|') {
        return reading.shell_code(command.into());
    }
    let words = shlex::split(rest).unwrap_or_default();
    // `.import` ends with a table; the others end with the file.
    let file =
        words.iter().rev().filter(|word| !word.starts_with('-')).nth(usize::from(name.starts_with(".i")));
    file.into_iter().for_each(|file| reading.touch(file.as_str().into(), access, false));
}

fn read_quoted_paths(reading: &mut Reading, statement: &str) {
    let mut pieces = statement.split('\'');
    while let (Some(code), Some(quoted)) = (pieces.next(), pieces.next()) {
        let mut words = code.rsplit(|c: char| !c.is_alphanumeric() && c != '_');
        let word = words.find(|word| !word.is_empty()).unwrap_or_default();
        for (known, access) in [(BEFORE_READ, PathUse::Read), (BEFORE_WRITTEN, PathUse::Write)] {
            if !quoted.is_empty() && known.split(' ').any(|known| known.eq_ignore_ascii_case(word)) {
                reading.touch(quoted.into(), access, false);
            }
        }
    }
}
