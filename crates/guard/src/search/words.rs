//! From words to arguments: braces, tildes, expansions, splitting and globs, in the shell's order.

use sayso_shell::{Arg, Part, Shape, Word, expand_braces};

use super::DoubtKind;
use super::interpreter::Interpreter;
use super::state::List;
use super::value::{MAX_CHOICES, Taint, Value, any_text, concatenate, single};

#[derive(Clone, Debug)]
pub enum Piece {
    /// `wild`: unquoted, so `*`, `?` and `[` are wildcards.
    Text {
        text: String,
        wild: bool,
    },
    Unknown(Arg),
    /// One argument ends here.
    Gap,
}

/// The ways in which a word may expand.
pub type Spellings = Vec<Vec<Piece>>;

impl Piece {
    pub fn quoted(arg: &Arg) -> Self {
        match arg {
            Arg::Literal(text) => Self::Text { text: text.clone(), wild: false },
            Arg::Unknown(_) => Self::Unknown(arg.clone()),
        }
    }
}

fn is_plain(word: &Word) -> bool {
    word.parts.iter().all(|part| match part {
        Part::Bare(text) => !text.contains(['*', '?', '[', '{', '~']),
        Part::Quoted(..) => true,
        Part::Expansion { .. } | Part::Array(_) => false,
    })
}

fn plain_text(word: &Word) -> Option<Arg> {
    is_plain(word).then(|| word.unquoted()).flatten().map(|text| Arg::Literal(text.into_owned()))
}

/// Each of `starts` followed by each of `ends`.
fn extend_each<T: Clone>(starts: &mut Vec<Vec<T>>, mut ends: Vec<Vec<T>>) {
    if let ([start], [end]) = (starts.as_mut_slice(), ends.as_mut_slice()) {
        return start.append(end);
    }
    *starts =
        starts.iter().flat_map(|start| ends.iter().map(move |end| [&start[..], end].concat())).collect();
}

fn join_pieces(pieces: &[Piece]) -> Arg {
    pieces.iter().fold("".into(), |word, piece| match piece {
        Piece::Text { text, .. } => concatenate(word, &text.as_str().into()),
        Piece::Unknown(arg) => concatenate(word, arg),
        Piece::Gap => concatenate(word, &" ".into()),
    })
}

impl<'a> Interpreter<'a> {
    /// Every list of arguments that the words may become.
    pub fn lists_of(&mut self, words: &[Word<'a>]) -> Vec<List> {
        let mut taint = Taint::default();
        let mut lists = vec![Vec::with_capacity(words.len())];
        for word in words {
            if let Some(text) = plain_text(word) {
                lists.iter_mut().for_each(|list| list.push(text.clone()));
                continue;
            }
            let Ok(braced) = expand_braces(word) else {
                let is_range = word.bare().is_some_and(|text| {
                    text.chars().all(|c| c.is_ascii_digit() || "{.}".contains(c))
                        && text.matches('.').count() == 2
                        && text.contains("..")
                });
                if !is_range {
                    self.doubt(DoubtKind::HiddenCode, "its braces expand to too many words");
                }
                lists.iter_mut().for_each(|list| {
                    list.push(Arg::unknown(if is_range { Shape::Number } else { Shape::Text }, true))
                });
                continue;
            };
            for word in braced.as_deref().unwrap_or(std::slice::from_ref(word)) {
                let spellings = self.spellings(word, true, &mut taint);
                let mut choices: Vec<_> = spellings.iter().map(|pieces| self.arguments(pieces)).collect();
                if choices.len() * lists.len() > MAX_CHOICES {
                    choices = vec![vec![any_text()]];
                }
                self.spend(choices.iter().map(Vec::len).sum::<usize>() / 8);
                extend_each(&mut lists, choices);
            }
        }
        lists.into_iter().map(|items| List { items, taint: taint.clone() }).collect()
    }

    /// A word where the shell neither splits nor globs, such as an assignment's value.
    pub fn value_of(&mut self, word: &Word<'a>) -> Value {
        if let Some(text) = plain_text(word) {
            return text.into();
        }
        let mut taint = Taint::default();
        let spellings = self.spellings(word, false, &mut taint);
        Value::any_of(spellings.iter().map(|pieces| join_pieces(pieces))).tainted(&taint)
    }

    /// A word as a pattern for [`sayso_rules::name_matches`], if it is known and has no classes.
    pub fn pattern_of(&mut self, word: &Word<'a>) -> Option<String> {
        self.value_of(word);
        let has_class =
            |part: &Part| matches!(part, Part::Bare(text) if text.contains(['[', '(', '~', '<', '|']));
        let pieces = word.parts.iter().map(|part| match part {
            _ if has_class(part) => None,
            Part::Bare(text) => Some(text.to_string()),
            Part::Quoted(text, _) => Some(super::glob::escape(text)),
            Part::Expansion { .. } | Part::Array(_) => None,
        });
        pieces.collect()
    }

    fn spellings(&mut self, word: &Word<'a>, splits: bool, taint: &mut Taint) -> Spellings {
        let mut spellings = vec![Vec::new()];
        for (index, part) in word.parts.iter().enumerate() {
            let mut choices = match part {
                Part::Bare(text) if index == 0 => vec![self.with_tilde(text, word.parts.len() == 1)],
                Part::Bare(text) => vec![vec![Piece::Text { text: text.to_string(), wild: true }]],
                Part::Quoted(text, _) => vec![vec![Piece::Text { text: text.to_string(), wild: false }]],
                Part::Expansion { expansion, quoted } => self.expand(expansion, splits, *quoted, taint),
                Part::Array(words) => {
                    self.lists_of(words).iter().for_each(|list| taint.add(&list.taint));
                    vec![vec![Piece::Unknown(any_text())]]
                }
            };
            if choices.len() * spellings.len() > MAX_CHOICES {
                choices = vec![vec![Piece::Unknown(any_text())]];
            }
            let length = |piece: &Piece| if let Piece::Text { text, .. } = piece { text.len() } else { 1 };
            if !self.spend(choices.iter().flatten().map(length).sum::<usize>() / 64) {
                return vec![vec![Piece::Unknown(any_text())]];
            }
            extend_each(&mut spellings, choices);
        }
        spellings
    }

    fn with_tilde(&mut self, text: &str, is_whole_word: bool) -> Vec<Piece> {
        let wild = |text: &str| Piece::Text { text: text.into(), wild: true };
        // Bash expands `of=~/x` as it would an assignment, and zsh does not.
        let assigned = text.split_once("=~").filter(|(name, _)| sayso_shell::is_name(name));
        let Some((start, rest)) = assigned.or(text.strip_prefix('~').map(|rest| ("", rest))) else {
            return vec![wild(text)];
        };
        let (user, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        if path.is_empty() && !is_whole_word {
            return vec![wild(text)];
        }
        let is_own = user.is_empty() || self.around.home.file_name().is_some_and(|name| name == user);
        let folder = match user {
            "+" => self.variable("PWD").value,
            _ if is_own => self.variable("HOME").value,
            _ => concatenate("/".into(), &Arg::unknown(Shape::Text, false)).into(),
        };
        let folder = folder.as_literal().map_or_else(|| single(&folder.choices[0]), Arg::from);
        vec![wild(&text[..start.len() + usize::from(assigned.is_some())]), Piece::quoted(&folder), wild(path)]
    }

    fn arguments(&mut self, pieces: &[Piece]) -> Vec<Arg> {
        let mut arguments = Vec::new();
        let is_void = |piece: &Piece| matches!(piece, Piece::Text { text, wild: true } if text.is_empty());
        for pieces in pieces.split(|piece| matches!(piece, Piece::Gap)).filter(|all| !all.iter().all(is_void))
        {
            let is_pattern = pieces.iter().any(
                |piece| matches!(piece, Piece::Text { text, wild: true } if super::glob::has_wildcard(text)),
            );
            match join_pieces(pieces) {
                Arg::Unknown(mut word)
                    if is_pattern
                        || (word.splits && pieces.len() > 1 && matches!(word.shape, Shape::Listed(_))) =>
                {
                    (word.shape, word.splits) = (Shape::Text, true);
                    word.prefix.truncate(word.prefix.find(['*', '?', '[']).unwrap_or(word.prefix.len()));
                    arguments.push(Arg::Unknown(word));
                }
                word if is_pattern => arguments.extend(self.glob(pieces).unwrap_or_else(|| vec![word])),
                word => arguments.push(word),
            }
        }
        arguments
    }
}
