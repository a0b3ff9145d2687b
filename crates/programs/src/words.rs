//! Small questions about words that may be partly unknown.

use sayso_shell::{Arg, Shape, Unknown};

const MAX_PATH_BYTES: usize = 4096;

pub fn splits(arg: &Arg) -> bool {
    matches!(arg, Arg::Unknown(unknown) if unknown.splits)
}

/// Whether the unknown part of the word may hold any character.
pub fn is_free_text(arg: &Arg) -> bool {
    matches!(arg, Arg::Unknown(unknown) if matches!(unknown.shape, Shape::Text | Shape::Fed))
}

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The text that the argument is sure to end with.
pub fn suffix(arg: &Arg) -> &str {
    match arg {
        Arg::Literal(text) => text,
        Arg::Unknown(unknown) => &unknown.suffix,
    }
}

pub fn strip_prefix(arg: &Arg, prefix: &str) -> Option<Arg> {
    arg.prefix().starts_with(prefix).then(|| arg.after(prefix.len()))
}

/// The known text before the first `separator`, and the rest of the word.
pub fn split_once(arg: &Arg, separator: char) -> Option<(&str, Arg)> {
    let (head, _) = arg.prefix().split_once(separator)?;
    Some((head, arg.after(head.len() + separator.len_utf8())))
}

/// `left`, `between` and `right` as one word.
pub fn concat(left: &Arg, between: &str, right: &Arg) -> Arg {
    // Many words may be joined to one, so none longer than a path is copied.
    if [left, right].iter().any(|word| word.prefix().len().max(suffix(word).len()) > MAX_PATH_BYTES) {
        return Arg::unknown(Shape::Text, splits(left) || splits(right));
    }
    let unknown = match (left, right) {
        (Arg::Literal(left), Arg::Literal(right)) => return Arg::Literal(format!("{left}{between}{right}")),
        (Arg::Literal(left), Arg::Unknown(right)) => {
            Unknown { prefix: format!("{left}{between}{}", right.prefix), ..*right.clone() }
        }
        (Arg::Unknown(left), Arg::Literal(right)) => {
            Unknown { suffix: format!("{}{between}{right}", left.suffix), ..*left.clone() }
        }
        (Arg::Unknown(left), Arg::Unknown(right)) => Unknown {
            prefix: left.prefix.clone(),
            shape: Shape::Text,
            suffix: right.suffix.clone(),
            splits: left.splits || right.splits,
        },
    };
    Arg::Unknown(Box::new(unknown))
}

/// The words as one line of shell code, as `ssh` and `watch` make it.
pub fn join(words: &[Arg]) -> Arg {
    let known = |words: &[Arg]| words.iter().filter_map(Arg::literal).collect::<Vec<_>>().join(" ");
    let Some(first) = words.iter().position(|word| word.literal().is_none()) else {
        return Arg::Literal(known(words));
    };
    let prefix = format!("{} {}", known(&words[..first]), words[first].prefix()).trim_start().to_owned();
    Arg::Unknown(Box::new(Unknown { prefix, shape: Shape::Text, suffix: String::new(), splits: false }))
}

/// `path` as seen from outside `folder`.
pub fn under(folder: &Arg, path: &Arg) -> Arg {
    let may_be_absolute = path.prefix().is_empty() && is_free_text(path);
    if may_be_absolute || path.prefix().starts_with('/') {
        return path.clone();
    }
    concat(folder, if suffix(folder).ends_with('/') { "" } else { "/" }, path)
}

/// The word with what a runner fills in where `placeholder` stands.
pub fn fill(word: &Arg, placeholder: &str, splits: bool) -> Arg {
    let Arg::Literal(text) = word else {
        // What is unknown may hold the placeholder too.
        let mentions = word.prefix().contains(placeholder) || suffix(word).contains(placeholder);
        return if mentions { Arg::unknown(Shape::Text, self::splits(word)) } else { word.clone() };
    };
    let Some((prefix, rest)) = text.split_once(placeholder) else { return word.clone() };
    let (shape, suffix) =
        rest.rsplit_once(placeholder).map_or((Shape::Fed, rest), |(_, end)| (Shape::Text, end));
    Arg::Unknown(Box::new(Unknown { prefix: prefix.to_owned(), shape, suffix: suffix.to_owned(), splits }))
}

/// A glob without brackets, made to match in any letter case.
pub fn any_case(glob: &str) -> String {
    let either = |c: char| format!("[{}{}]", c.to_ascii_lowercase(), c.to_ascii_uppercase());
    glob.chars().map(|c| if c.is_ascii_alphabetic() { either(c) } else { c.to_string() }).collect()
}

/// The text of a program in a small language, with `1` for an unknown number: any would parse alike.
pub fn sample_text(arg: &Arg) -> Option<String> {
    match arg {
        Arg::Literal(text) => Some(text.clone()),
        Arg::Unknown(unknown) if unknown.shape == Shape::Number && !unknown.splits => {
            Some(format!("{}1{}", unknown.prefix, unknown.suffix))
        }
        Arg::Unknown(_) => None,
    }
}
