//! Filters of jq and yq. They can't write, but they can print the environment and load files.

use sayso_shell::Arg;

use crate::reading::Reading;
use crate::schema::Kind;
use crate::words;

const ENVIRONMENT: [&str; 4] = ["env", "ENV", "strenv", "envsubst"];
/// They read files or evaluate text. Most are yq's, as are all that start with `load` or `xml_load`.
const REACHING: [&str; 8] =
    ["import", "include", "modulemeta", "get_search_list", "eval", "system", "strload", "str_load"];

pub fn read_filter(reading: &mut Reading, filter: &Arg) {
    let text = words::sample_text(filter);
    let is_yq = reading.out.program == "yq";
    // yq's field names may hold quotes, so there is no telling where its strings are.
    let text = if is_yq { text.map(|text| text.replace(['"', '(', ')', '#'], " ")) } else { text };
    let Some(names) = text.as_deref().and_then(names) else {
        return reading.give_up();
    };
    // yq's reader needs no break after a word: it finds `env` in `lengthenv(X)`.
    let is = |name: &str, word: &str| if is_yq { name.contains(word) } else { name == word };
    for name in names {
        reading.out.prints_secrets |= ENVIRONMENT.iter().any(|word| is(name, word));
        if REACHING.iter().any(|word| is(name, word)) || is_yq && name.contains("load") {
            reading.give_up();
        }
    }
}

/// The names of functions and variables, outside strings and other than `.field`.
fn names(filter: &str) -> Option<Vec<&str>> {
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let mut names = Vec::new();
    // For each open parenthesis, whether it is a string's `\(`.
    let mut open = Vec::new();
    let mut in_string = false;
    let mut in_comment = false;
    let mut characters = filter.char_indices().peekable();
    while let Some((at, character)) = characters.next() {
        match character {
            // Versions differ on where a comment ends, so its words count, and these are refused in it.
            '"' | '(' | ')' | '\\' if in_comment => return None,
            '"' => in_string = !in_string,
            '\\' if in_string => {
                in_string = characters.next()?.1 != '(';
                open.extend((!in_string).then_some(true));
            }
            _ if in_string => {}
            '#' => in_comment = true,
            '\n' => in_comment = false,
            '(' => open.push(false),
            ')' => in_string = open.pop()?,
            _ if character.is_ascii_alphabetic() || character == '_' => {
                while characters.next_if(|&(_, next)| is_name(next)).is_some() {}
                let end = characters.peek().map_or(filter.len(), |&(end, _)| end);
                let before = filter[..at].strip_suffix('.');
                // After `..` or `1.` the dot does not start a field.
                let is_field = before.is_some_and(|before| {
                    !before.ends_with('.')
                        && !words::is_number(before.rsplit(|c| !is_name(c)).next().unwrap_or_default())
                });
                names.extend((!is_field).then_some(&filter[at..end]));
            }
            _ => {}
        }
    }
    (!in_string).then_some(names)
}

/// yq takes its first word for a file where one of that name exists, and for the filter otherwise.
pub fn yq(reading: &mut Reading) {
    let mut operands = reading.out.operands.as_slice();
    if operands.first().is_some_and(|word| matches!(word.literal(), Some("e" | "eval" | "ea" | "eval-all"))) {
        operands = &operands[1..];
    }
    let Some((first, files)) = operands.split_first().map(|(first, files)| (first.clone(), files.to_vec()))
    else {
        return;
    };
    let role = if reading.out.has("--inplace") { Kind::Edit } else { Kind::Read };
    read_filter(reading, &first);
    if !first.prefix().contains([' ', '(', '|', '['])
        || first.prefix().starts_with('/')
        || first.prefix().contains("../")
    {
        reading.apply(
            if files.is_empty() && role == Kind::Edit { role } else { Kind::Path }.into(),
            &first,
            false,
        );
    }
    files.iter().for_each(|file| reading.apply(role.into(), file, true));
}
