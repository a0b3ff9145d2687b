//! Splits a justfile into items: the tokens of a top-level line, and the indented text below it.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    Name(&'a str),
    Text(&'a str),
    Backtick(&'a str),
    /// `:=`
    Assign,
    Mark(char),
}

#[derive(Debug, Default)]
pub struct Item<'a> {
    pub tokens: Vec<Token<'a>>,
    pub body: Vec<&'a str>,
}

pub fn items(mut text: &str) -> Vec<Item<'_>> {
    let mut items: Vec<Item> = Vec::new();
    while !text.is_empty() {
        if text.starts_with([' ', '\t', '\n']) {
            let (line, rest) = text.split_once('\n').unwrap_or((text, ""));
            items.last_mut().into_iter().for_each(|item| item.body.push(line));
            text = rest;
        } else {
            let tokens = tokens(&mut text);
            items.extend((!tokens.is_empty()).then(|| Item { tokens, body: Vec::new() }));
        }
    }
    items
}

/// Takes one line's tokens. Strings, brackets and `\` carry a line on.
pub fn tokens<'a>(text: &mut &'a str) -> Vec<Token<'a>> {
    let (mut tokens, mut depth) = (Vec::new(), 0_usize);
    let is_name = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    while let Some(first) = text.chars().next() {
        let mut length = first.len_utf8();
        match first {
            '\n' if depth == 0 => {
                *text = &text[1..];
                break;
            }
            '#' => length = text.find('\n').unwrap_or(text.len()),
            '\\' if text.starts_with("\\\n") => length = 2,
            '\'' | '"' | '`' => {
                let inside;
                (inside, length) = quoted(text, first);
                tokens.push(if first == '`' { Token::Backtick(inside) } else { Token::Text(inside) });
            }
            ':' if text.starts_with(":=") => {
                length = 2;
                tokens.push(Token::Assign);
            }
            _ if is_name(first) => {
                let mut rest = text.trim_start_matches(is_name);
                while let Some(in_module) = rest.strip_prefix("::") {
                    rest = in_module.trim_start_matches(is_name);
                }
                length = text.len() - rest.len();
                tokens.push(Token::Name(&text[..length]));
            }
            _ if first.is_whitespace() => {}
            _ => {
                depth = (depth + usize::from("([{".contains(first)))
                    .saturating_sub(usize::from(")]}".contains(first)));
                tokens.push(Token::Mark(first));
            }
        }
        *text = &text[length..];
    }
    tokens
}

/// The inside of the string that `text` starts with, and the length of the whole.
fn quoted(text: &str, quote: char) -> (&str, usize) {
    let triple = quote.to_string().repeat(3);
    let delimiter = if text.starts_with(&triple) { &triple } else { &triple[..1] };
    let inside = &text[delimiter.len()..];
    let mut characters = inside.char_indices();
    while let Some((at, character)) = characters.next() {
        if inside[at..].starts_with(delimiter) {
            return (&inside[..at], at + 2 * delimiter.len());
        }
        if character == '\\' && quote == '"' {
            characters.next();
        }
    }
    (inside, text.len())
}
