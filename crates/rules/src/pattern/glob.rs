//! Wildcards within one name, matched straight from their text.

/// Whether a file's name matches one segment of a path rule: `*`, `?`, `[a-z]` and `\` escapes.
///
/// Unlike git, the host takes `!` and `^` in a class for themselves.
pub fn name_matches(pattern: &str, name: &str) -> bool {
    // Most names differ in their last letter, which a star would otherwise take long to find.
    let last = pattern.bytes().next_back().filter(u8::is_ascii_alphanumeric);
    if last.is_some() && name.bytes().next_back() != last {
        return false;
    }
    let (mut pattern, mut name) = (pattern, name);
    let mut after_star: Option<(&str, &str)> = None;
    loop {
        if let Some(rest) = pattern.strip_prefix('*') {
            pattern = rest;
            after_star = Some((pattern, name));
            continue;
        }
        let Some((character, rest_of_name)) = take(name) else { return pattern.is_empty() };
        if let Some(rest) = step(pattern, character) {
            (pattern, name) = (rest, rest_of_name);
            continue;
        }
        let Some((resume, Some((_, later)))) = after_star.map(|(resume, name)| (resume, take(name))) else {
            return false;
        };
        (pattern, name) = (resume, later);
        after_star = Some((pattern, name));
    }
}

fn take(text: &str) -> Option<(char, &str)> {
    let mut characters = text.chars();
    Some((characters.next()?, characters.as_str()))
}

/// The rest of the pattern, if its first element takes `character`.
fn step(pattern: &str, character: char) -> Option<&str> {
    match take(pattern)? {
        ('?', rest) => Some(rest),
        ('[', rest) => {
            rest.split_once(']').filter(|(class, _)| in_class(class, character)).map(|(_, rest)| rest)
        }
        ('\\', rest) => rest.strip_prefix(character),
        (literal, rest) => (literal == character).then_some(rest),
    }
}

fn in_class(mut class: &str, character: char) -> bool {
    while let Some((low, rest)) = take(class) {
        let (high, rest) = rest.strip_prefix('-').and_then(take).unwrap_or((low, rest));
        if (low..=high).contains(&character) {
            return true;
        }
        class = rest;
    }
    false
}
