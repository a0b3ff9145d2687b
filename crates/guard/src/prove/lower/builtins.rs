//! The shell's own commands that are accepted, each in a few forms. All others may change its state.

use sayso_programs::PathUse;
use sayso_shell::{Arg, Expansion, Part, Shape, Word};

use super::words::only_command;
use super::{Ends, Hop, Input, Lowered, Lowering, Place, State, Unsupported, Work};
use crate::variables::{has, is_harmless_setting};

/// The builtins and reserved words of bash, zsh and dash, but for those that act just as a program would:
/// `kill`, `pwd`, `type` and `which`. A test holds the list against the shells.
const BUILTINS: &str = ". : [ alias autoload bg bind bindkey break builtin bye caller case cd chdir command compadd \
    comparguments compcall compctl compdescribe compfiles compgen compgroups complete compopt compquote compset \
    comptags comptry compvalues continue coproc declare dirs disable disown do done echo echotc echoti elif else \
    emulate enable end esac eval exec exit export false fc fg fi float for foreach function functions getln getopts \
    hash help history if in integer jobs let limit local log logout mapfile nocorrect noglob popd print printf private \
    pushd pushln r read readarray readonly rehash repeat return run-help sched select set setopt shift shopt source \
    suspend test then time times trap true ttyctl typeset ulimit umask unalias unfunction unhash unlimit unset unsetopt \
    until vared wait whence where which-command while zcompile zformat zle zmodload zparseopts zregexparse zstyle";

pub fn is_builtin(name: &str) -> bool {
    has(BUILTINS, name)
}

fn is_number(arg: &Arg) -> bool {
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    arg.literal().map_or(*arg == Arg::unknown(Shape::Number, false), |text| {
        (1..4).contains(&text.len()) && is_digits(text)
    })
}

/// Whether a format has no conversion but `%s`. The others can assign, or evaluate their argument.
fn only_prints_text(format: &str) -> bool {
    let is_text =
        |rest: &str| rest.trim_start_matches(|c: char| c == '-' || c.is_ascii_digit()).starts_with('s');
    !format.starts_with('-')
        && format.split('\\').skip(1).all(|rest| rest.starts_with(['n', 't']))
        && format.split("%%").all(|piece| piece.split('%').skip(1).all(is_text))
}

/// Whether these options of `set` only make the shell stop sooner, or show what it runs.
fn only_stops_sooner(options: &[Option<&str>]) -> bool {
    let are_flags = |word: &str| {
        word.strip_prefix(['-', '+']).is_some_and(|letters| letters.chars().all(|c| "eux".contains(c)))
    };
    match options {
        [Some(flags), Some("pipefail")] => flags.strip_suffix('o').is_some_and(are_flags),
        [Some(flags), rest @ ..] => {
            flags.len() > 1 && are_flags(flags) && (rest.is_empty() || only_stops_sooner(rest))
        }
        _ => false,
    }
}

fn names_top_of_repository(word: &Word) -> bool {
    let is_top = |part: &Part| match part {
        Part::Expansion { expansion: Expansion::Command { script, .. }, quoted: true } => {
            only_command(script, &["git", "rev-parse", "--show-toplevel"]).is_some_and(<[_]>::is_empty)
        }
        _ => false,
    };
    let mut parts =
        word.parts.iter().filter(|part| !matches!(part, Part::Quoted(text, _) if text.is_empty()));
    parts.next().is_some_and(is_top) && parts.next().is_none()
}

/// The state after a change to each of its places.
fn changed(at: &State, change: impl Fn(&mut Place)) -> Lowered<State> {
    let mut after = at.clone();
    after.places.iter_mut().for_each(change);
    // A wildcard's names belong to the folder in which it was matched.
    after
        .variables
        .retain(|_, value| !matches!(value, Arg::Unknown(word) if matches!(word.shape, Shape::Listed(_))));
    (!at.is_frozen).then_some(after).ok_or(Unsupported::ChangeInLoop)
}

impl Lowering<'_> {
    pub(super) fn builtin(&mut self, words: &[Word], at: &State) -> Lowered<Ends> {
        let name = words[0].unquoted().unwrap_or_default();
        let args = self.words(&words[1..], at)?;
        let texts: Vec<Option<&str>> = args.iter().map(Arg::literal).collect();
        let mut ends = at.clone().ends();
        match (&*name, &texts[..]) {
            (":" | "true" | "false" | "echo", _) => {}
            ("printf", [Some(format), ..]) if only_prints_text(format) => {}
            ("test", _) => self.test(&args, at)?,
            ("[", [.., Some("]")]) => self.test(&args[..args.len() - 1], at)?,
            ("command", [Some("-v"), Some(program)])
                if !program.starts_with('-') && !program.contains('/') => {}
            // It needs a rule, which accepts the programs of that Python environment.
            ("source" | ".", [Some(script)])
                if script.ends_with("/bin/activate") && !script.starts_with('-') =>
            {
                let words = vec![Arg::from(&*name), args[0].clone()];
                return self
                    .add(at, Work::Program { environment: Vec::new(), words, input: Input::Unknown })
                    .map(|()| ends);
            }
            ("set", options) if only_stops_sooner(options) => {}
            // A loop changes no state, so it does not matter where a round ends.
            ("break" | "continue", []) if at.is_frozen => {}
            ("exit", [] | [_]) if args.iter().all(is_number) => ends = State::default().ends(),
            ("export", [_, ..]) => {
                let setting = |text: &Option<&str>| {
                    let (name, value) = (*text)?.split_once('=')?;
                    is_harmless_setting(name, value).then(|| (name.to_owned(), Arg::from(value)))
                };
                let settings =
                    texts.iter().map(setting).collect::<Option<Vec<_>>>().ok_or(Unsupported::Assignment)?;
                ends = changed(at, |place| place.exports.extend(settings.clone()))?.ends();
            }
            ("cd", [Some(folder)]) if !folder.is_empty() && !folder.starts_with(['-', '+']) => {
                self.add(at, Work::Path(args[0].clone(), PathUse::Names))?;
                ends.ok = changed(at, |place| {
                    place.hops.retain(|_| !folder.starts_with('/'));
                    place.hops.push(Hop::To(folder.to_string()));
                })?;
            }
            ("cd", [None]) if names_top_of_repository(&words[1]) => {
                // If git prints nothing, `cd` succeeds and stays.
                ends.ok = changed(at, |place| place.hops.push(Hop::TopOfRepository))?.or(at.clone());
            }
            _ => return Err(Unsupported::Builtin(name.into())),
        }
        self.add(at, Work::Builtin([vec![Arg::from(&*name)], args].concat()))?;
        Ok(ends)
    }

    pub(super) fn double_brackets(&mut self, words: &[Word], at: &State) -> Lowered<Ends> {
        // Here an operator counts only as it is written, not as a value.
        let operator = words.iter().nth_back(1).and_then(Word::bare).ok_or(Unsupported::Test)?;
        let args = self.words(words, at)?;
        self.test(&args, at)?;
        self.add(at, Work::Builtin(vec!["test".into(), operator.into()]))?;
        Ok(at.clone().ends())
    }

    /// Other tests evaluate their words as arithmetic, which can run commands.
    fn test(&mut self, args: &[Arg], at: &State) -> Lowered<()> {
        let is = |arg: &Arg, operators: &str| arg.literal().is_some_and(|word| has(operators, word));
        if args.iter().any(|arg| matches!(arg, Arg::Unknown(word) if word.splits)) {
            return Err(Unsupported::Test);
        }
        match args.strip_prefix(&["!".into()]).unwrap_or(args) {
            [operator, path] if is(operator, "-d -e -f -L -r -s -w -x") && path.literal() != Some("=") => {
                self.add(at, Work::Path(path.clone(), PathUse::Names))
            }
            [operator, _] if is(operator, "-n -z") => Ok(()),
            [_, operator, _] if is(operator, "= == !=") => Ok(()),
            [left, operator, right]
                if is(operator, "-eq -ne -lt -le -gt -ge") && is_number(left) && is_number(right) =>
            {
                Ok(())
            }
            _ => Err(Unsupported::Test),
        }
    }
}
