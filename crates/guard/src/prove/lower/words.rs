//! The words that are accepted. Each becomes a literal, one word of unknown text, or some names of files.

use sayso_programs::PathUse;
use sayso_shell::{Arg, Assignment, CommandKind, Expansion, Parameter, Part, Quote, RedirectKind, Script};
use sayso_shell::{Shape, Unknown, Word};

use super::{Lowered, Lowering, Names, State, Unsupported, Work};
use crate::variables::{has, is_public};

/// The lower-case names that zsh, its modules or a completion system give a meaning.
const SPECIAL_NAMES: &str = "aliases argv builtins cdpath commands dirstack epochtime errnos fignore fpath \
    funcfiletrace funcsourcetrace funcstack functions functrace galiases histchars history historywords jobdirs \
    jobstates jobtexts keymaps langinfo mailpath manpath mapfile modules nameddirs options parameters patchars path \
    pipestatus prompt psvar reswords saliases signals status sysparams termcap terminfo userdirs usergroups watch widgets";
const MAX_WORD: usize = 1 << 20;

/// Whether no shell and no program heeds a variable of this name, should it be exported already.
/// Settings have capitals or an underscore: `DATABASE_URL`, `http_proxy`, `npm_config_registry`.
pub fn is_private_name(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit()) && !has(SPECIAL_NAMES, name)
}

/// Whether no shell splits, matches or expands the text.
fn is_inert(text: &str) -> bool {
    !text.is_empty()
        && !text.starts_with('=')
        && text.chars().all(|c| c.is_alphanumeric() || "_-./:=@%+,".contains(c))
}

pub fn program_name(word: &Word) -> Option<String> {
    let name = word.unquoted()?;
    let is_plain = is_inert(name.trim_start_matches("~/")) && !name.starts_with(['%', '-']);
    (is_plain || name == "[").then(|| name.into())
}

/// The words of a script that is one command of literal words, with its redirects.
pub fn only_command<'s, 't>(
    script: &'s Script<'t>,
    wanted: &[&str],
) -> Option<&'s [sayso_shell::Redirect<'t>]> {
    let [item] = &script.items[..] else { return None };
    let [command] = &item.pipeline.commands[..] else { return None };
    let CommandKind::Simple { assignments, words } = &command.kind else { return None };
    let is_wanted = words.iter().map(Word::bare).eq(wanted.iter().copied().map(Some));
    (is_wanted && assignments.is_empty() && !item.pipeline.timed).then_some(&command.redirects)
}

/// What `$(cat <<'EOF' … EOF)` gives.
fn quoted_document(script: &Script) -> Option<String> {
    let [redirect] = only_command(script, &["cat"])? else { return None };
    let body =
        redirect.here_document().filter(|_| redirect.kind == RedirectKind::HereDocument { quoted: true });
    Some(body?.unquoted()?.trim_end_matches('\n').into())
}

/// A word in the making.
#[derive(Default)]
struct Text {
    start: String,
    /// The unknown stretch, and the text after it.
    rest: Option<(Shape, String)>,
    /// The unquoted text, with `_` for all else.
    bare: String,
    /// A quoted character that would be special in a pattern.
    quotes_wildcard: bool,
}

impl Text {
    fn push(&mut self, text: &str) {
        self.rest.as_mut().map_or(&mut self.start, |(_, end)| end).push_str(text);
    }

    fn push_quoted(&mut self, arg: &Arg) {
        self.quotes_wildcard |= arg.prefix().contains(['*', '?', '[', '\\']);
        self.bare.push('_');
        self.push(arg.prefix());
        if let Arg::Unknown(word) = arg {
            let is_number = word.shape == Shape::Number && self.rest.is_none();
            self.rest = Some((if is_number { Shape::Number } else { Shape::Text }, word.suffix.clone()));
        }
    }

    fn push_bare(&mut self, text: &str) -> Lowered<()> {
        for character in text.chars() {
            let is_first = self.start.is_empty();
            let is_plain = match character {
                // zsh takes `=name` for a program's path. None is called `=…`.
                '=' if self.start.ends_with(':') => false,
                '=' => !is_first || text == "=" && self.bare.is_empty() || text.starts_with("=="),
                '~' => !is_first && !self.start.ends_with(['=', ':']) && self.rest.is_none(),
                _ => {
                    !character.is_ascii()
                        || character.is_ascii_alphanumeric()
                        || "_-./:@%+,^#!{}*?]".contains(character)
                }
            };
            if !is_plain {
                return Err(Unsupported::Character(character));
            }
            self.push(character.encode_utf8(&mut [0; 4]));
            self.bare.push(character);
        }
        Ok(())
    }

    /// Braces stand for themselves if they pair up and hold no list or range, as in `{}` and `@{u}`.
    fn has_active_braces(&self) -> bool {
        let mut pieces = self.bare.split('{');
        let is_inactive = |piece: &str| {
            piece.split_once('}').is_some_and(|(inside, after)| {
                !inside.contains([',', '.', '_']) && !after.contains('}') && !after.starts_with(',')
            })
        };
        // Before a redirect, zsh takes `{name}` for a variable to assign to.
        let is_name = self.bare.len() > 2
            && self.bare.starts_with('{')
            && self.bare.ends_with('}')
            && !self.bare.contains('/');
        is_name || pieces.next().is_some_and(|before| before.contains('}')) || !pieces.all(is_inactive)
    }
}

impl Lowering<'_> {
    pub(super) fn words(&mut self, words: &[Word], at: &State) -> Lowered<Vec<Arg>> {
        words.iter().map(|word| self.word(word, at)).collect()
    }

    /// The value of a loop's variable for one word of its list.
    pub(super) fn one_of(&mut self, word: &Word, at: &State) -> Lowered<Arg> {
        match self.word(word, at)? {
            Arg::Unknown(names) if names.splits => {
                Ok(Arg::Unknown(Box::new(Unknown { splits: false, ..*names })))
            }
            literal @ Arg::Literal(_) => Ok(literal),
            Arg::Unknown(_) => Err(Unsupported::Expansion),
        }
    }

    pub(super) fn assigned(&mut self, assignment: &Assignment, at: &State) -> Lowered<Arg> {
        let value = self.text(&assignment.value, at, true)?;
        if assignment.index.is_some() || assignment.appends || value.bare.contains(['*', '?']) {
            return Err(Unsupported::Assignment);
        }
        self.finish(value, at)
    }

    pub(super) fn word(&mut self, word: &Word, at: &State) -> Lowered<Arg> {
        let mut parts =
            word.parts.iter().filter(|part| !matches!(part, Part::Quoted(text, _) if text.is_empty()));
        match (parts.next(), parts.next()) {
            (Some(Part::Expansion { expansion: Expansion::Process { script, writes: false }, .. }), None)
                if word.parts.len() == 1 =>
            {
                let first = self.plan.steps.len();
                self.substitution(script, at)?;
                // The shell does not wait for it.
                self.plan.steps[first..].iter_mut().for_each(|step| step.horizon = usize::MAX);
                return Ok(self.listed(Names::Pipe, "/dev/fd/", "", false));
            }
            // Alone in its quotes, a file's name stays one.
            (Some(Part::Expansion { expansion: Expansion::Parameter(parameter), quoted: true }), None) => {
                return self.parameter(parameter, at);
            }
            _ => {}
        }
        let text = self.text(word, at, false)?;
        self.finish(text, at)
    }

    fn text(&mut self, word: &Word, at: &State, is_assigned: bool) -> Lowered<Text> {
        let mut text = Text::default();
        for (index, part) in word.parts.iter().enumerate() {
            match part {
                Part::Bare(bare) if index == 0 && (bare.starts_with("~/") || word.bare() == Some("~")) => {
                    text.push_quoted(&self.home.ok_or(Unsupported::Variable)?.into());
                    text.push_bare(&bare[1..])?;
                }
                Part::Bare(bare) if bare == "=" && word.parts.len() > 1 && index == 0 => {
                    return Err(Unsupported::Character('='));
                }
                Part::Bare(bare) => text.push_bare(bare)?,
                Part::Quoted(_, Quote::Locale) | Part::Array(_) => return Err(Unsupported::Expansion),
                Part::Quoted(_, Quote::AnsiC)
                    if !word.text.split('\\').skip(1).all(|rest| rest.starts_with(['n', 't'])) =>
                {
                    return Err(Unsupported::Expansion);
                }
                Part::Quoted(quoted, _) => text.push_quoted(&quoted.as_ref().into()),
                Part::Expansion { expansion, quoted } => {
                    let value = self.expansion(expansion, at)?;
                    let is_status = value == Arg::unknown(Shape::Number, false);
                    if !(*quoted || is_assigned || is_status || value.literal().is_some_and(is_inert)) {
                        return Err(Unsupported::Unquoted);
                    }
                    text.push_quoted(&value);
                }
            }
            if text.start.len() + text.rest.as_ref().map_or(0, |(_, end)| end.len()) > MAX_WORD {
                return Err(Unsupported::Size);
            }
        }
        Ok(text)
    }

    fn finish(&mut self, text: Text, at: &State) -> Lowered<Arg> {
        if text.has_active_braces() {
            return Err(Unsupported::Character('{'));
        }
        if text.bare.starts_with("==") && (text.start.contains('/') || text.rest.is_some()) {
            return Err(Unsupported::Character('='));
        }
        match (text.bare.contains(['*', '?']), text.rest) {
            (false, None) => Ok(Arg::Literal(text.start)),
            (false, Some((shape, suffix))) => {
                Ok(Arg::Unknown(Box::new(Unknown { prefix: text.start, shape, suffix, splits: false })))
            }
            (true, None)
                if !text.quotes_wildcard
                    && !text.start.contains("**")
                    && !text.bare.contains(['^', '#', '~']) =>
            {
                let mut fixed = text.start.split(['*', '?']);
                let (prefix, suffix) = (fixed.next().unwrap_or(""), fixed.next_back().unwrap_or(""));
                let names = self.listed(Names::Wildcard(text.start.clone()), prefix, suffix, true);
                self.add(at, Work::Path(names.clone(), PathUse::Names)).map(|()| names)
            }
            (true, _) => Err(Unsupported::Wildcard),
        }
    }

    fn listed(&mut self, names: Names, prefix: &str, suffix: &str, splits: bool) -> Arg {
        self.plan.names.push(names);
        let shape = Shape::Listed(self.plan.names.len() - 1);
        Arg::Unknown(Box::new(Unknown { prefix: prefix.into(), shape, suffix: suffix.into(), splits }))
    }

    fn expansion(&mut self, expansion: &Expansion, at: &State) -> Lowered<Arg> {
        match expansion {
            Expansion::Parameter(parameter) => self.parameter(parameter, at),
            Expansion::Command { script, backquoted: false } => {
                self.substitution(script, at)?;
                Ok(quoted_document(script).map_or_else(|| Arg::unknown(Shape::Text, false), Arg::Literal))
            }
            _ => Err(Unsupported::Expansion),
        }
    }

    fn parameter(&self, parameter: &Parameter, at: &State) -> Lowered<Arg> {
        let Parameter { name, length: false, indirect: false, index, operation: None, .. } = parameter else {
            return Err(Unsupported::Expansion);
        };
        match (name.as_ref(), index.as_ref().map(|index| &*index.text)) {
            ("?", None) => Ok(Arg::unknown(Shape::Number, false)),
            ("HOME", None) => self.home.map(Arg::from).ok_or(Unsupported::Variable),
            ("PIPESTATUS", Some("0" | "1" | "2" | "3")) => Ok(Arg::unknown(Shape::Text, false)),
            (name, None) if is_public(name) => Ok(Arg::unknown(Shape::Text, false)),
            (name, None) => at.variables.get(name).cloned().ok_or(Unsupported::Variable),
            _ => Err(Unsupported::Expansion),
        }
    }
}
