//! Changes to the text of the user's file. Each touches only what it adds or removes, and the text must
//! parse before and after.

use std::ops::Range;
use std::path::Path;

use toml::de::{DeTable, DeValue};
use toml::{Spanned, Value};

use super::{Config, ConfigError, Exception, invalid};

pub fn add_exception(path: &Path, text: &str, new: &Exception) -> Result<String, ConfigError> {
    if Config::parse(path, text)?.exceptions.contains(new) {
        return Ok(text.into());
    }
    let mut fields = vec![field("rule", &*new.rule), field("command", new.command())];
    fields.extend(new.only_reads.then(|| field("only_reads", true)));
    fields.extend(new.project.as_ref().map(|folder| field("project", &*folder.to_string_lossy())));
    let (end, mut changed) = (line_end(text), text.to_owned());
    match value_of(path, text, "exceptions")?.filter(|list| is_inline(text, list)) {
        Some(list) => changed.insert_str(list.span().start + 1, &format!("{{ {} }}, ", fields.join(", "))),
        None => {
            let breaks = if text.is_empty() { 0 } else { 1 + usize::from(!text.ends_with('\n')) };
            changed += &format!("{}[[exceptions]]{end}{}{end}", end.repeat(breaks), fields.join(end));
        }
    }
    checked(path, changed)
}

pub fn remove_exceptions(
    path: &Path,
    text: &str,
    is_unwanted: impl Fn(&Exception) -> bool,
) -> Result<String, ConfigError> {
    let exceptions = Config::parse(path, text)?.exceptions;
    let Some(list) = value_of(path, text, "exceptions")? else { return Ok(text.into()) };
    let items: &[_] = list.get_ref().as_array().map_or(&[], |items| items);
    let mut changed = text.to_owned();
    for (item, _) in items.iter().zip(&exceptions).rev().filter(|(_, exception)| is_unwanted(exception)) {
        let span = if is_inline(text, &list) { with_comma(text, item.span()) } else { lines_of(text, item) };
        changed.replace_range(span, "");
    }
    checked(path, changed)
}

pub fn set_log(path: &Path, text: &str, logs: bool) -> Result<String, ConfigError> {
    let mut changed = text.to_owned();
    match value_of(path, text, "log")? {
        Some(value) => changed.replace_range(value.span(), &logs.to_string()),
        None if logs => {}
        // After a table's header it would belong to that table.
        None => {
            let start = text.len() - text.trim_start_matches('\u{feff}').len();
            changed.insert_str(start, &(field("log", false) + line_end(text)));
        }
    }
    checked(path, changed)
}

fn field(key: &str, value: impl Into<Value>) -> String {
    format!("{key} = {}", value.into())
}

fn line_end(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

fn checked(path: &Path, text: String) -> Result<String, ConfigError> {
    Config::parse(path, &text).map(|_| text)
}

fn value_of<'t>(path: &Path, text: &'t str, key: &str) -> Result<Option<Spanned<DeValue<'t>>>, ConfigError> {
    Ok(DeTable::parse(text).map_err(|error| invalid(path, text, &error))?.into_inner().remove(key))
}

/// Whether the list is written `exceptions = [...]`.
fn is_inline(text: &str, list: &Spanned<DeValue>) -> bool {
    !text[list.span()].starts_with("[[")
}

fn with_comma(text: &str, span: Range<usize>) -> Range<usize> {
    let after = text[span.end..].trim_start().strip_prefix(',');
    span.start..after.map_or(span.end, |after| text.len() - after.trim_start_matches(' ').len())
}

/// A table from its header to the end of its last value's line, with the blank line before it.
fn lines_of(text: &str, table: &Spanned<DeValue>) -> Range<usize> {
    let values = table.get_ref().as_table().into_iter().flat_map(|table| table.values());
    let last = values.map(|value| value.span().end).max().unwrap_or(table.span().end);
    let end = text[last..].find('\n').map_or(text.len(), |offset| last + offset + 1);
    let before = text[..table.span().start].trim_end_matches([' ', '\t']);
    let without_blank = before.strip_suffix(line_end(text)).filter(|before| before.ends_with('\n'));
    without_blank.unwrap_or(before).len()..end
}

#[cfg(test)]
mod tests {
    use super::*;

    const LAYOUTS: [&str; 6] = [
        "",
        "# mine\n[[exceptions]]\nrule = 'Read(.env)' # why\ncommand = 'peek *'\n\n[programs.peek]\nclass = 'reads'\n",
        "\u{feff}[[exceptions]]\r\nrule = 'Read(.env)'\r\ncommand = 'peek *'\r\n",
        "exceptions = [{ rule = 'Read(.env)', command = 'peek *' }]\n",
        "exceptions = [\n]\n",
        "log = true\n",
    ];

    #[test]
    fn removing_an_added_exception_gives_every_byte_back() {
        let (path, mut new) =
            (Path::new("guard.toml"), Exception::new(r"Bash(^a\s)", "a 'b' \"c\" *").unwrap());
        (new.only_reads, new.project) = (true, Some("/work/app".into()));
        for text in LAYOUTS {
            let added = add_exception(path, text, &new).unwrap();
            assert!(Config::parse(path, &added).unwrap().exceptions.contains(&new), "{added}");
            assert_eq!(add_exception(path, &added, &new).unwrap(), added);
            assert_eq!(remove_exceptions(path, &added, |old| *old == new).unwrap(), text);
        }
    }

    #[test]
    fn the_log_is_switched_in_any_layout() {
        let path = Path::new("guard.toml");
        for text in LAYOUTS {
            let off = set_log(path, text, false).unwrap();
            assert!(!Config::parse(path, &off).unwrap().logs);
            assert!(Config::parse(path, &set_log(path, &off, true).unwrap()).unwrap().logs);
        }
    }

    #[test]
    fn an_exception_knows_its_line() {
        assert_eq!(Config::parse(Path::new(""), LAYOUTS[1]).unwrap().exceptions[0].line, 2);
    }
}
