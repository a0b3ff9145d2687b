//! A rule as the set of calls that it matches, each call written as tool, separator and content.

use std::path::Path;

use sayso_policy::{Anchor, CommandPattern, PathPattern, Places, Rule, Segment, Specifier, platform, tools};

use super::language::{Language, Token};

/// Stands before a command, path or domain.
pub const CONTENT: char = '\0';
/// Stands before a name or a parameter, which only the same text covers.
const VERBATIM: char = '\u{1}';

/// `None` for a rule that the host skips. A negation gives the calls that it takes back.
pub fn reach(rule: &Rule, places: &Places) -> Option<Language> {
    let pattern = &rule.pattern;
    let mut language = Language::default();
    language.push_wildcards(&pattern.tool, &Token::AnyBut(CONTENT));
    if matches!(tools::mcp_parts(&pattern.tool), Some((server, None)) if !server.contains('*')) {
        language.push_optional([Token::Char('_'), Token::Char('_'), Token::AnyBut(CONTENT)]);
    }
    let specifier = if is_parameter(rule) { &Specifier::Name } else { &pattern.specifier };
    language.0.push(match specifier {
        Specifier::Any => Token::Class { ranges: vec![(CONTENT, VERBATIM)], negated: false },
        Specifier::Name => Token::Char(VERBATIM),
        _ => Token::Char(CONTENT),
    });
    match specifier {
        Specifier::Malformed => return None,
        Specifier::Any => language.0.push(Token::Any),
        Specifier::Name => language.push_text(pattern.content.as_deref()?),
        Specifier::Command(command) => push_command(&mut language, command),
        Specifier::Path(path) => push_path(&mut language, path, rule, places)?,
        Specifier::Domain(domain) => push_domain(&mut language, &domain.0),
    }
    Some(language)
}

/// For a path rule, the paths that its pattern names, without what lies under them. A `!` works on these.
pub fn named_paths(rule: &Rule, places: &Places) -> Option<Language> {
    let mut language = reach(rule, places)?;
    if rule.pattern.path().is_some_and(|path| !path.folders_only) {
        language.0.truncate(language.0.iter().rposition(|token| matches!(token, Token::Optional(_)))?);
    }
    Some(language)
}

/// Whether the rule is about a field of the input, as `Bash(run_in_background:true)` is.
pub fn is_parameter(rule: &Rule) -> bool {
    let names_field = |(name, _)| tools::has_parameter(&rule.pattern.tool, name);
    rule.verdict.restricts() && rule.pattern.parameter().is_some_and(names_field)
}

/// The folder that a path pattern starts from, with the shell in the project's folder.
pub fn anchor_folder<'a>(path: &PathPattern, rule: &'a Rule, places: &'a Places) -> &'a Path {
    match path.anchor {
        Anchor::Root => Path::new("/"),
        Anchor::Home => &places.home,
        Anchor::Source => rule.source.root(places),
        Anchor::Current => &places.project,
    }
}

fn push_command(language: &mut Language, command: &CommandPattern) {
    language.push_text(command.literal_start());
    match command {
        CommandPattern::Exact(_) => {}
        CommandPattern::Prefix(_) => language.push_optional([Token::Char(' '), Token::Any]),
        CommandPattern::Wildcard(pieces) => {
            for piece in &pieces[1..] {
                if piece.shares_slash {
                    language.push_optional([Token::Any, Token::Char('/')]);
                } else {
                    language.0.push(Token::Any);
                }
                language.push_text(&piece.text[usize::from(piece.shares_slash)..]);
            }
        }
    }
}

fn push_domain(language: &mut Language, domain: &str) {
    let named =
        if domain == "*" { Some("") } else { domain.strip_prefix('*').filter(|rest| rest.starts_with('.')) };
    language.0.extend(named.map(|_| Token::Any));
    language.push_wildcards(named.unwrap_or(domain), &Token::AnyBut('.'));
}

fn push_path(language: &mut Language, path: &PathPattern, rule: &Rule, places: &Places) -> Option<()> {
    path.segments.first()?;
    let folder = platform::rule_spelling(anchor_folder(path, rule, places)).to_lowercase();
    language.push_text(folder.trim_end_matches('/'));
    let floating = path.floats(rule.verdict).then_some(&Segment::AnyDepth);
    let below = [Token::Char('/'), Token::Any];
    for segment in floating.into_iter().chain(&path.segments) {
        match segment {
            Segment::AnyDepth => language.push_optional(below.clone()),
            Segment::Name(name) => {
                language.push_text("/");
                push_name(language, name)?;
            }
        }
    }
    if path.folders_only {
        language.0.extend(below);
    } else {
        language.push_optional(below);
    }
    Some(())
}

/// The syntax is that of [`sayso_policy::name_matches`].
fn push_name(language: &mut Language, name: &str) -> Option<()> {
    let mut rest = name.chars();
    while let Some(character) = rest.next() {
        language.0.push(match character {
            '*' => Token::AnyBut('/'),
            '?' => Token::Class { ranges: Vec::new(), negated: true },
            '\\' => Token::Char(rest.next()?),
            '[' => {
                let (class, after) = rest.as_str().split_once(']')?;
                rest = after.chars();
                Token::Class { ranges: ranges(&class.chars().collect::<Vec<_>>()), negated: false }
            }
            plain => Token::Char(plain),
        });
    }
    Some(())
}

fn ranges(mut class: &[char]) -> Vec<(char, char)> {
    let mut ranges = Vec::new();
    loop {
        class = match class {
            [] => return ranges,
            [low, '-', high, rest @ ..] => {
                ranges.push((*low, *high));
                rest
            }
            [only, rest @ ..] => {
                ranges.push((*only, *only));
                rest
            }
        };
    }
}
