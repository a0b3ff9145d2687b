//! The set of texts that a wildcard pattern matches, and exact comparison of two such sets.

use std::collections::{HashSet, VecDeque};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Token {
    Char(char),
    /// One character, other than `/`, that lies in one of the ranges or, if negated, in none.
    Class {
        ranges: Vec<(char, char)>,
        negated: bool,
    },
    /// Any run of characters.
    Any,
    /// Any run of characters without this one.
    AnyBut(char),
    /// The next so many tokens may be left out together.
    Optional(usize),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Language(pub Vec<Token>);

/// Stands for every character that no pattern names.
pub const OTHER: char = '\u{e000}';

/// Comparing patterns can take exponential time. Real ones need a few hundred steps.
const MOST_STEPS: usize = 20_000;

/// Positions in a pattern that the text so far can have reached, in order.
type Positions = Vec<usize>;

#[derive(Debug, PartialEq, Eq)]
pub enum Search {
    Nothing,
    /// One of the shortest such texts.
    Found(String),
    TooIntricate,
}

impl Token {
    fn takes(&self, character: char) -> bool {
        match self {
            Self::Char(own) => *own == character,
            Self::Class { ranges, negated } => {
                character != '/'
                    && ranges.iter().any(|(low, high)| (low..=high).contains(&&character)) != *negated
            }
            Self::Any => true,
            Self::AnyBut(barred) => *barred != character,
            Self::Optional(_) => false,
        }
    }

    fn repeats(&self) -> bool {
        matches!(self, Self::Any | Self::AnyBut(_))
    }

    /// The characters at which this token's answer can change.
    fn landmarks(&self) -> Vec<char> {
        match self {
            Self::Char(own) | Self::AnyBut(own) => vec![*own],
            Self::Class { ranges, .. } => ranges
                .iter()
                .flat_map(|&(low, high)| {
                    [(low as u32).saturating_sub(1), low as u32, high as u32, high as u32 + 1]
                })
                .filter_map(char::from_u32)
                .chain(['/'])
                .collect(),
            Self::Any | Self::Optional(_) => Vec::new(),
        }
    }
}

impl Language {
    pub fn push_text(&mut self, text: &str) {
        self.0.extend(text.chars().map(Token::Char));
    }

    /// Adds `text`, with `star` for each `*`.
    pub fn push_wildcards(&mut self, text: &str, star: &Token) {
        self.0.extend(
            text.chars()
                .map(|character| if character == '*' { star.clone() } else { Token::Char(character) }),
        );
    }

    pub fn push_optional(&mut self, tokens: impl IntoIterator<Item = Token>) {
        let tokens: Vec<Token> = tokens.into_iter().collect();
        self.0.push(Token::Optional(tokens.len()));
        self.0.extend(tokens);
    }

    fn required(&self) -> impl Iterator<Item = &Token> {
        let mut tokens = self.0.iter();
        std::iter::from_fn(move || {
            let token = tokens.next()?;
            if let Token::Optional(length) = token {
                tokens.nth(length - 1);
            }
            Some(token)
        })
    }

    /// The runs of plain text that every match holds.
    pub fn literals(&self) -> Vec<String> {
        let mut literals = vec![String::new()];
        for token in self.required() {
            match (token, literals.last_mut()) {
                (Token::Char(character), Some(literal)) => literal.push(*character),
                _ => literals.push(String::new()),
            }
        }
        literals.retain(|literal| !literal.is_empty());
        literals
    }

    /// A match, with [`OTHER`] for each wildcard and without the optional parts.
    pub fn sample(&self) -> String {
        let fill = |token: &Token| [OTHER].into_iter().find(|&other| token.takes(other));
        self.required()
            .filter_map(|token| match token {
                Token::Char(character) => Some(*character),
                Token::Class { ranges, negated: false } => ranges.first().map(|range| range.0),
                _ => fill(token),
            })
            .collect()
    }

    pub fn matches(&self, text: &str) -> bool {
        let mut positions = self.spread(vec![0]);
        for character in text.chars() {
            positions = self.step(&positions, character);
            if positions.is_empty() {
                return false;
            }
        }
        self.accepts(&positions)
    }

    /// Looks for a text that `self` matches and `other` does not.
    pub fn beyond(&self, other: &Self) -> Search {
        self.search(other, false)
    }

    /// Looks for a text that both match.
    pub fn shared(&self, other: &Self) -> Search {
        self.search(other, true)
    }

    fn search(&self, other: &Self, other_matches: bool) -> Search {
        let all = [self, other];
        let start = all.map(|language| language.spread(vec![0]));
        let mut seen = HashSet::from([start.clone()]);
        let mut queue = VecDeque::from([(start, String::new())]);
        let most_steps = MOST_STEPS + self.0.len();
        while let Some((state, text)) = queue.pop_front() {
            if self.accepts(&state[0]) && other.accepts(&state[1]) == other_matches {
                return Search::Found(text);
            }
            if seen.len() > most_steps {
                return Search::TooIntricate;
            }
            let mut characters = vec![OTHER];
            for (language, positions) in all.iter().zip(&state) {
                characters.extend(language.tokens_at(positions).flat_map(|(_, token)| token.landmarks()));
            }
            characters.sort_unstable_by_key(|&character| (character != OTHER, character));
            characters.dedup();
            characters
                .retain(|&character| self.tokens_at(&state[0]).any(|(_, token)| token.takes(character)));
            for character in characters {
                let next = [self.step(&state[0], character), other.step(&state[1], character)];
                if !(other_matches && next[1].is_empty()) && seen.insert(next.clone()) {
                    queue.push_back((next, format!("{text}{character}")));
                }
            }
        }
        Search::Nothing
    }

    fn tokens_at<'a>(&'a self, positions: &'a [usize]) -> impl Iterator<Item = (usize, &'a Token)> {
        positions.iter().filter_map(|&at| Some((at, self.0.get(at)?)))
    }

    fn accepts(&self, positions: &[usize]) -> bool {
        positions.last() == Some(&self.0.len())
    }

    fn step(&self, positions: &[usize], character: char) -> Positions {
        let taken = self.tokens_at(positions).filter(|(_, token)| token.takes(character));
        self.spread(taken.map(|(at, token)| if token.repeats() { at } else { at + 1 }).collect())
    }

    /// Adds the positions that can be reached without taking a character.
    fn spread(&self, mut pending: Positions) -> Positions {
        let mut reached = Positions::new();
        pending.reverse();
        while let Some(at) = pending.pop() {
            let Err(place) = reached.binary_search(&at) else { continue };
            reached.insert(place, at);
            match self.0.get(at) {
                Some(Token::Optional(length)) => pending.extend([at + 1 + length, at + 1]),
                Some(token) if token.repeats() => pending.push(at + 1),
                _ => {}
            }
        }
        reached
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every sequence of up to `longest` items.
    fn sequences<T: Clone>(items: &[T], longest: usize) -> Vec<Vec<T>> {
        let mut all = vec![Vec::new()];
        for index in 0.. {
            if all[index].len() == longest {
                break;
            }
            let stem = all[index].clone();
            all.extend(items.iter().map(|item| [stem.clone(), vec![item.clone()]].concat()));
        }
        all
    }

    #[test]
    fn comparison_agrees_with_trying_every_short_text() {
        let folders = vec![Token::Optional(2), Token::Any, Token::Char('/')];
        let parts = [vec![Token::Char('a')], vec![Token::Char('/')], vec![Token::AnyBut('/')], folders];
        let languages: Vec<Language> =
            sequences(&parts, 3).iter().map(|parts| Language(parts.concat())).collect();
        let texts: Vec<String> = sequences(&['a', 'b', '/'], 4).iter().map(String::from_iter).collect();
        let matched: Vec<Vec<bool>> = languages
            .iter()
            .map(|language| texts.iter().map(|text| language.matches(text)).collect())
            .collect();
        for (inner, inner_matched) in languages.iter().zip(&matched) {
            assert!(inner.matches(&inner.sample()));
            for (outer, outer_matched) in languages.iter().zip(&matched) {
                match inner.beyond(outer) {
                    Search::Nothing => {
                        assert!(inner_matched.iter().zip(outer_matched).all(|(inner, outer)| inner <= outer));
                    }
                    Search::Found(text) => assert!(inner.matches(&text) && !outer.matches(&text)),
                    Search::TooIntricate => panic!("{inner:?} in {outer:?}"),
                }
            }
        }
    }
}
