//! From a script to the exact commands that it can run, in bash and in zsh alike.
//!
//! Only the forms listed here are accepted. The shell's state is no more than its folder, a few
//! harmless exports, and variables that are set once.

mod builtins;
mod words;

use std::collections::BTreeMap;

use sayso_programs::PathUse;
use sayso_shell::{
    Arg, Assignment, Command, CommandKind, Connector, Descriptor, Pipeline, Redirect, RedirectKind, Script,
    Word,
};

use super::Unsupported;

const MAX_STEPS: usize = 2000;
const MAX_PLACES: usize = 16;

type Lowered<T> = Result<T, Unsupported>;

#[derive(Default)]
pub struct Plan {
    pub steps: Vec<Planned>,
    /// What each [`sayso_shell::Shape::Listed`] word stands for.
    pub names: Vec<Names>,
}

pub struct Planned {
    /// Each place in which the shell may stand by then.
    pub places: Vec<Place>,
    pub work: Work,
    /// The steps before this index may have started before this one ends.
    pub horizon: usize,
    pub repeats: bool,
}

pub enum Work {
    Program {
        environment: Vec<(String, Arg)>,
        words: Vec<Arg>,
        input: Input,
    },
    /// It changes nothing but the shell's state.
    Builtin(Vec<Arg>),
    /// The shell itself uses the path.
    Path(Arg, PathUse),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Input {
    Unknown,
    Piped,
    /// The output of this step is piped in, and nothing else.
    From(usize),
}

pub enum Names {
    /// A path with `*` or `?` in it.
    Wildcard(String),
    /// The pipe that `<(…)` gives.
    Pipe,
}

#[derive(Clone, Default, PartialEq)]
pub struct Place {
    /// The way there from where the call starts.
    pub hops: Vec<Hop>,
    pub exports: Vec<(String, Arg)>,
}

#[derive(Clone, PartialEq)]
pub enum Hop {
    To(String),
    TopOfRepository,
}

#[derive(Clone, Default)]
struct State {
    /// Empty after `exit`.
    places: Vec<Place>,
    variables: BTreeMap<String, Arg>,
    /// In a loop's own shell nothing may change, so every round starts alike however the last one ended.
    is_frozen: bool,
}

/// The states in which a command succeeds and fails.
struct Ends {
    ok: State,
    failed: State,
}

impl State {
    fn or(mut self, other: Self) -> Self {
        if self.places.is_empty() {
            return other;
        }
        if !other.places.is_empty() {
            self.variables.retain(|name, value| other.variables.get(name) == Some(value));
        }
        let new: Vec<_> = other.places.into_iter().filter(|place| !self.places.contains(place)).collect();
        self.places.extend(new);
        self
    }

    fn ends(self) -> Ends {
        Ends { ok: self.clone(), failed: self }
    }

    fn bind(&mut self, name: &str, value: Arg) -> Lowered<()> {
        let is_new = words::is_private_name(name) && self.variables.insert(name.into(), value).is_none();
        is_new.then_some(()).ok_or(Unsupported::Assignment)
    }
}

impl Ends {
    fn either(self) -> State {
        self.ok.or(self.failed)
    }
}

struct Lowering<'h> {
    home: Option<&'h str>,
    plan: Plan,
    loops: usize,
    /// Bash 5.2 reads a substitution twice, and then loses a `;` that follows a here-document.
    refuses_documents: bool,
}

/// `home` is the value of `$HOME`, if that is known.
pub fn lower(script: &Script, home: Option<&str>) -> Lowered<Plan> {
    if script.bash_only {
        return Err(Unsupported::ShellsDiffer);
    }
    let mut lowering = Lowering { home, plan: Plan::default(), loops: 0, refuses_documents: false };
    lowering.list(script, State { places: vec![Place::default()], ..State::default() })?;
    Ok(lowering.plan)
}

fn is_plain_delimiter(word: &Word) -> bool {
    word.unquoted().is_some_and(|text| sayso_shell::is_name(&text)) && !word.text.contains('$')
}

impl Lowering<'_> {
    fn add(&mut self, at: &State, work: Work) -> Lowered<()> {
        let horizon = self.plan.steps.len() + 1;
        self.plan.steps.push(Planned { places: at.places.clone(), work, horizon, repeats: self.loops > 0 });
        (horizon <= MAX_STEPS && at.places.len() <= MAX_PLACES).then_some(()).ok_or(Unsupported::Size)
    }

    /// Notes that the steps from `first` on may run in any order.
    fn mingle(&mut self, first: usize) {
        let horizon = self.plan.steps.len();
        self.plan.steps[first..].iter_mut().for_each(|step| step.horizon = step.horizon.max(horizon));
    }

    fn list(&mut self, script: &Script, at: State) -> Lowered<Ends> {
        let (mut ends, mut connector) = (Ends { ok: at, failed: State::default() }, Connector::Sequence);
        for item in &script.items {
            ends = match connector {
                _ if item.then == Connector::Background => return Err(Unsupported::Background),
                Connector::And => {
                    let next = self.pipeline(&item.pipeline, ends.ok)?;
                    Ends { ok: next.ok, failed: next.failed.or(ends.failed) }
                }
                Connector::Or => {
                    let next = self.pipeline(&item.pipeline, ends.failed)?;
                    Ends { ok: next.ok.or(ends.ok), failed: next.failed }
                }
                _ => self.pipeline(&item.pipeline, ends.either())?,
            };
            connector = item.then;
        }
        Ok(ends)
    }

    fn subshell(&mut self, script: &Script, at: &State) -> Lowered<()> {
        self.list(script, State { is_frozen: false, ..at.clone() }).map(drop)
    }

    fn substitution(&mut self, script: &Script, at: &State) -> Lowered<()> {
        if script.items.first().is_some_and(|item| item.pipeline.text.starts_with('(')) {
            return Err(Unsupported::ShellsDiffer);
        }
        let outer = self.refuses_documents;
        self.refuses_documents |= words::only_command(script, &["cat"]).is_none();
        self.subshell(script, at)?;
        self.refuses_documents = outer;
        Ok(())
    }

    fn pipeline(&mut self, pipeline: &Pipeline, at: State) -> Lowered<Ends> {
        if at.places.is_empty() {
            return Err(Unsupported::AfterExit);
        }
        // One `!` or one `time` may stand before a command. Shells differ on anything more.
        let first = pipeline.commands.first().ok_or(Unsupported::ShellsDiffer)?;
        let rest = pipeline
            .text
            .strip_prefix("! ")
            .or(pipeline.text.strip_prefix("time "))
            .unwrap_or(&pipeline.text);
        if !rest.starts_with(&*first.text) || first.text.starts_with('!') {
            return Err(Unsupported::ShellsDiffer);
        }
        let ends = match &pipeline.commands[..] {
            [only] if !pipeline.timed => self.command(only, at, Input::Unknown)?,
            commands => {
                let (first, mut input, mut last) = (self.plan.steps.len(), Input::Unknown, State::default());
                for command in commands {
                    let before = self.plan.steps.len();
                    last = self.command(command, at.clone(), input)?.either();
                    let is_alone = matches!(command.kind, CommandKind::Simple { .. })
                        && command.redirects.iter().all(|redirect| redirect.text == "2>/dev/null")
                        && !pipeline.text.contains("|&");
                    input = (before..self.plan.steps.len())
                        .last()
                        .filter(|_| is_alone)
                        .map_or(Input::Piped, Input::From);
                }
                self.mingle(first);
                // zsh runs the last command in the shell itself, and bash does not.
                at.or(last).ends()
            }
        };
        // Bash does not always turn a failure round, so after `!` either way may follow.
        Ok(if pipeline.negated { ends.either().ends() } else { ends })
    }

    fn command(&mut self, command: &Command, at: State, input: Input) -> Lowered<Ends> {
        let first = self.plan.steps.len();
        // zsh reads `2&>` as one operator.
        if !command.redirects.is_empty()
            && command
                .text
                .split("&>")
                .take(command.text.matches("&>").count())
                .any(|before| before.ends_with(char::is_numeric))
        {
            return Err(Unsupported::Redirect);
        }
        let mut keeps_input = true;
        for redirect in &command.redirects {
            keeps_input &= !self.redirect(redirect, &at)?;
        }
        let ends = match &command.kind {
            CommandKind::Simple { assignments, words }
                if words.is_empty() && command.redirects.is_empty() =>
            {
                self.assign(assignments, at.clone())?.ends()
            }
            CommandKind::Simple { assignments, words } => {
                self.simple(assignments, words, &at, if keeps_input { input } else { Input::Unknown })?
            }
            CommandKind::Test(words) => self.double_brackets(words, &at)?,
            CommandKind::Group(script) => self.list(script, at.clone())?,
            // Bash first tries `((` as arithmetic, and then reads what is in it otherwise.
            CommandKind::Subshell(script) if !command.text.starts_with("((") => {
                self.subshell(script, &at).map(|()| at.clone().ends())?
            }
            CommandKind::If { branches, otherwise } => {
                let (mut done, mut untried) = (State::default(), at.clone());
                for (condition, body) in branches {
                    let ends = self.list(condition, untried)?;
                    (done, untried) = (done.or(self.list(body, ends.ok)?.either()), ends.failed);
                }
                let rest =
                    otherwise.iter().try_fold(untried, |at, body| self.list(body, at).map(Ends::either))?;
                done.or(rest).ends()
            }
            CommandKind::While { condition, body, .. } => {
                self.round(condition, at.clone())?;
                self.round(body, at.clone()).map(|()| at.clone().ends())?
            }
            CommandKind::For { select: false, name, words: Some(words), body } if !words.is_empty() => {
                for word in words {
                    let mut round = at.clone();
                    round.bind(name, self.one_of(word, &at)?)?;
                    self.round(body, round)?;
                }
                at.clone().ends()
            }
            _ => return Err(Unsupported::Compound),
        };
        if !matches!(command.kind, CommandKind::Group(_) | CommandKind::Subshell(_) | CommandKind::If { .. })
        {
            self.mingle(first);
        }
        // A redirect that fails keeps the command from running.
        Ok(if command.redirects.is_empty() { ends } else { Ends { failed: ends.failed.or(at), ..ends } })
    }

    fn round(&mut self, body: &Script, at: State) -> Lowered<()> {
        self.loops += 1;
        self.list(body, State { is_frozen: true, ..at })?;
        self.loops -= 1;
        Ok(())
    }

    fn assign(&mut self, assignments: &[Assignment], mut at: State) -> Lowered<State> {
        for assignment in assignments {
            let value = self.assigned(assignment, &at)?;
            at.bind(&assignment.name, value)?;
        }
        (!at.is_frozen).then_some(at).ok_or(Unsupported::ChangeInLoop)
    }

    fn simple(&mut self, settings: &[Assignment], words: &[Word], at: &State, input: Input) -> Lowered<Ends> {
        let name = words.first().and_then(words::program_name).ok_or(Unsupported::ProgramName)?;
        if builtins::is_builtin(&name) {
            return if settings.is_empty() { self.builtin(words, at) } else { Err(Unsupported::Assignment) };
        }
        // Each setting would see those before it, so none may use a variable.
        let bare = State { variables: BTreeMap::new(), ..at.clone() };
        let setting = |setting: &Assignment| match self.assigned(setting, &bare)? {
            value @ Arg::Literal(_) => Ok((setting.name.to_string(), value)),
            Arg::Unknown(_) => Err(Unsupported::Assignment),
        };
        let environment = settings.iter().map(setting).collect::<Lowered<_>>()?;
        let before = self.plan.steps.len();
        let words = self.words(words, at)?;
        // A substitution shares the input, and could take part of it.
        let is_shared = self.plan.steps[before..].iter().any(|step| !matches!(step.work, Work::Path(..)));
        let input = if is_shared && input != Input::Unknown { Input::Piped } else { input };
        self.add(at, Work::Program { environment, words, input })?;
        Ok(at.clone().ends())
    }

    /// Returns whether it replaces the standard input.
    fn redirect(&mut self, redirect: &Redirect, at: &State) -> Lowered<bool> {
        use RedirectKind::*;
        let descriptor = match redirect.descriptor {
            Some(Descriptor::Number(number)) => Some(number),
            Some(Descriptor::Variable(_)) => return Err(Unsupported::Redirect),
            None => None,
        };
        let access = match (redirect.kind, descriptor) {
            (DuplicateOutput, None | Some(1 | 2)) if matches!(redirect.target.bare(), Some("1" | "2")) => {
                return Ok(false);
            }
            (HereDocument { .. }, None)
                if !self.refuses_documents && is_plain_delimiter(&redirect.target) =>
            {
                return self.word(redirect.here_document().ok_or(Unsupported::Redirect)?, at).map(|_| true);
            }
            (HereString, None) => return self.word(&redirect.target, at).map(|_| true),
            // To zsh, `<1-2>` is a wildcard.
            (Read, None) if !redirect.target.text.trim_start_matches(char::is_numeric).starts_with('-') => {
                PathUse::Read
            }
            (Write | Append, None | Some(1 | 2)) | (WriteBoth | AppendBoth, None) => PathUse::Write,
            _ => return Err(Unsupported::Redirect),
        };
        let path = match self.word(&redirect.target, at)? {
            // To the shell, `-` is a file like any other.
            Arg::Literal(name) if name == "-" => "./-".into(),
            Arg::Unknown(word) if word.splits => return Err(Unsupported::Redirect),
            path => path,
        };
        self.add(at, Work::Path(path, access)).map(|()| access == PathUse::Read)
    }
}
