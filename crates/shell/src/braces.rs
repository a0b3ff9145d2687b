//! Brace expansion: `a{b,c}` and `{1..3}`.

use crate::syntax::{Part, Word};

const MAX_WORDS: usize = 1024;
/// The search for a closing brace starts again at each opening one, so the length is bounded too.
const MAX_PIECES: usize = 2048;

/// Each word is a copy of all that is not in the braces.
const MAX_BYTES: usize = 256 << 10;

#[derive(Debug, PartialEq, Eq)]
pub struct TooManyWords;

#[derive(Clone, Copy)]
enum Piece<'w, 'a> {
    Bare(char),
    Other(&'w Part<'a>),
}

/// The words that `word` stands for, or `None` if it has no braces that expand.
pub fn expand_braces<'a>(word: &Word<'a>) -> Result<Option<Vec<Word<'a>>>, TooManyWords> {
    if !word.parts.iter().any(|part| matches!(part, Part::Bare(text) if text.contains('{'))) {
        return Ok(None);
    }
    let mut pieces = Vec::new();
    for part in &word.parts {
        match part {
            Part::Bare(text) => pieces.extend(text.chars().map(Piece::Bare)),
            other => pieces.push(Piece::Other(other)),
        }
    }
    if pieces.len() > MAX_PIECES {
        return Err(TooManyWords);
    }
    if split_first_group(&pieces)?.is_none() {
        return Ok(None);
    }
    let mut words = Vec::new();
    let mut waiting = vec![pieces];
    while let Some(pieces) = waiting.pop() {
        match split_first_group(&pieces)? {
            Some(choices) => waiting.extend(choices.into_iter().rev()),
            None => words.push(Word { text: word.text.clone(), parts: join(&pieces) }),
        }
        let count = words.len() + waiting.len();
        if count > MAX_WORDS || count * word.text.len() > MAX_BYTES {
            return Err(TooManyWords);
        }
    }
    Ok(Some(words))
}

fn split_first_group<'w, 'a>(
    pieces: &[Piece<'w, 'a>],
) -> Result<Option<Vec<Vec<Piece<'w, 'a>>>>, TooManyWords> {
    for open in (0..pieces.len()).filter(|&at| matches!(pieces[at], Piece::Bare('{'))) {
        let Some(edges) = group_edges(pieces, open) else { continue };
        let close = edges[edges.len() - 1];
        let choices: Vec<Vec<Piece>> = if edges.len() > 2 {
            edges.windows(2).map(|pair| pieces[pair[0] + 1..pair[1]].to_vec()).collect()
        } else if let [Part::Bare(text)] = join(&pieces[open + 1..close]).as_slice()
            && let Some(values) = sequence(text)
        {
            values.take(MAX_WORDS + 1).map(|value| value.chars().map(Piece::Bare).collect()).collect()
        } else {
            continue;
        };
        if choices.len() > MAX_WORDS {
            return Err(TooManyWords);
        }
        let whole = |choice: &Vec<_>| [&pieces[..open], choice, &pieces[close + 1..]].concat();
        return Ok(Some(choices.iter().map(whole).collect()));
    }
    Ok(None)
}

/// The positions of a group's opening brace, its own commas and its closing brace.
fn group_edges(pieces: &[Piece], open: usize) -> Option<Vec<usize>> {
    let mut edges = vec![open];
    let mut depth = 0;
    let mut has_dots = false;
    for (at, piece) in pieces.iter().enumerate().skip(open + 1) {
        match piece {
            Piece::Bare('{') => depth += 1,
            Piece::Bare('}') if depth > 0 => depth -= 1,
            Piece::Bare('}') if at == 1 => return None,
            // Bash passes over a closing brace until it has seen a separator: `{a},b}` is `a}` and `b`.
            Piece::Bare('}') if has_dots || edges.len() > 1 => {
                edges.push(at);
                return Some(edges);
            }
            Piece::Bare(',') if depth == 0 => edges.push(at),
            Piece::Bare('.') if depth == 0 => has_dots |= matches!(pieces[at - 1], Piece::Bare('.')),
            _ => {}
        }
    }
    None
}

fn sequence(text: &str) -> Option<impl Iterator<Item = String>> {
    let (first, rest) = text.split_once("..")?;
    let (last, step) = rest.split_once("..").unwrap_or((rest, "1"));
    let step = i64::from(step.parse::<i32>().ok()?).abs().max(1);
    let (from, to, letters) = match (first.as_bytes(), last.as_bytes()) {
        ([from], [to]) if from.is_ascii_alphabetic() && to.is_ascii_alphabetic() => {
            (i64::from(*from), i64::from(*to), true)
        }
        _ => (i64::from(first.parse::<i32>().ok()?), i64::from(last.parse::<i32>().ok()?), false),
    };
    let padded =
        [first, last].iter().any(|end| end.trim_start_matches('-').starts_with('0') && end.len() > 1);
    let width = if padded { first.len().max(last.len()) } else { 0 };
    let values = (0..=(to - from).abs() / step).map(move |index| from + index * step * (to - from).signum());
    Some(values.map(
        move |value| if letters { char::from(value as u8).to_string() } else { format!("{value:0width$}") },
    ))
}

fn join<'a>(pieces: &[Piece<'_, 'a>]) -> Vec<Part<'a>> {
    let mut parts = Vec::new();
    for piece in pieces {
        match (piece, parts.last_mut()) {
            (Piece::Bare(character), Some(Part::Bare(text))) => text.to_mut().push(*character),
            (Piece::Bare(character), _) => parts.push(Part::Bare(character.to_string().into())),
            (Piece::Other(part), _) => parts.push((*part).clone()),
        }
    }
    parts
}
