//! How the host decides a shell line.
//!
//! It takes the line apart into simple commands. Deny and ask rules meet each of them in many spellings,
//! allow rules in few. Paths are checked for the programs that it knows. A command without a rule passes
//! only if it is in the read-only set and the whole line is plain.

mod files;
mod folders;
mod hazards;
mod line;
mod matching;
mod operands;
mod read_only;
mod redirects;
mod removal;
mod sandboxed;
mod sed;
mod text;
mod variables;
mod words;
mod wrappers;

use sayso_policy::{Mode, Rule, Verdict};

use self::folders::Folders;
use self::line::{Line, Simple};
pub use self::removal::DENIED_IN_SCRIPT;
pub use self::sandboxed::words_of;
use self::words::Argument;
use super::files::READS_BLOCKED;
use super::{Force, Judge, resistance};
use crate::{Decision, Reason, Step};

pub const BACKGROUND: &str = "it keeps running in the background";

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The command that the host's checks are about.
fn unwrapped<'w, 'a>(command: &'w Simple<'a>) -> &'w [Argument<'a>] {
    wrappers::innermost(&command.arguments).unwrap_or(&command.arguments)
}

fn name<'w>(arguments: &'w [Argument]) -> &'w str {
    arguments.first().map_or("", |program| &program.text)
}

/// Each command of the line as allow rules meet it.
pub fn spellings(source: &str, home: &str) -> Vec<(String, String)> {
    let commands = line::read(source, home).commands;
    commands.iter().map(|command| (command.text.to_string(), command.spelling().into_owned())).collect()
}

impl<'a> Judge<'a, '_> {
    pub(super) fn bash(&self, source: &'a str) -> Decision<'a> {
        let mut line = line::read(source, self.home());
        line.obstacle = line.obstacle.or_else(|| line.commands.iter().find_map(hazards::obstacle));
        let folders = self.folders(source, &mut line);
        let is_blocked = self.session.policy.blocks_reads_outside() && self.may_read_outside(&line, &folders);
        let whole = source.trim();
        let mut steps = Vec::with_capacity(line.commands.len() + 1);
        self.judge_commands(source, &line, folders, &mut steps);
        let for_line = [Verdict::Deny, Verdict::Ask].map(|verdict| {
            let is_new =
                |rule: &&Rule| !steps.iter().any(|step| step.rule.is_some_and(|it| it.id == rule.id));
            self.restriction_for_line(verdict, whole, &line).filter(is_new)
        });
        steps.extend(for_line.into_iter().flatten().map(|rule| Step::by_rule(whole, rule)));
        if is_blocked {
            steps.push(Step::new(whole, Verdict::Ask, Reason::Check(READS_BLOCKED)));
        } else if let Some(obstacle) = line.obstacle {
            steps.push(Step::new(whole, Verdict::Ask, Reason::Unreadable(obstacle)));
        } else if let Some(why) = self.objection_to_line(&line) {
            steps.push(Step::new(whole, Verdict::Ask, Reason::Check(why)));
        } else if steps.is_empty() {
            steps.push(Step::new(whole, Verdict::Allow, Reason::Free("it runs no command")));
        }
        let mut decision = Decision::from_steps(steps);
        if decision.verdict == Verdict::Ask
            && yields_to_exact_rule(whole, &line, &decision.steps)
            && let Some(rule) = self.exact_allow(whole)
        {
            decision.overrule(Step::by_rule(whole, rule));
        }
        let passes =
            |step: &Step| step.verdict == Verdict::Allow || matches!(step.reason, Reason::NotPlain(_));
        if line.background && (decision.verdict == Verdict::Allow || decision.steps.iter().all(passes)) {
            decision.overrule(Step::new(whole, Verdict::Ask, Reason::Check(BACKGROUND)));
        }
        decision
    }

    fn judge_commands(&self, source: &str, line: &Line<'a>, mut folders: Folders, steps: &mut Vec<Step<'a>>) {
        // A `cd` that is followed counts from the next command on.
        let mut followed = folders.followed.take();
        let mut ornament = None;
        for command in &line.commands {
            let arguments = unwrapped(command);
            let restriction = [Verdict::Deny, Verdict::Ask]
                .into_iter()
                .find_map(|verdict| self.restriction_for(verdict, command));
            let (operands, redirects) = match line.opaque {
                true => (None, None),
                false => (
                    self.check_operands(command, arguments, &folders),
                    self.check_redirects(command, &folders),
                ),
            };
            // In a line that the host won't read, it asks anyway.
            let counts = |step: &Step| match line.obstacle {
                None => true,
                Some(obstacle) => {
                    step.verdict == Verdict::Deny
                        || (step.reason == Reason::Protected && obstacle != line::SUBSHELL)
                }
            };
            let objection = match self.objection_to_removal(command, &folders) {
                Some(reason) if operands.as_ref().is_none_or(|step| step.verdict != Verdict::Deny) => {
                    Some(Step::new(command.text.clone(), Verdict::Ask, reason))
                }
                _ => operands.filter(counts),
            };
            if let Some(rule) = restriction {
                steps.push(Step::by_rule(command.text.clone(), rule));
                steps.extend(objection.filter(|step| step.verdict == Verdict::Deny));
            } else if line.obstacle.is_some()
                || objection.as_ref().is_some_and(|it| it.reason != Reason::Writes)
            {
                steps.extend(objection);
            } else {
                let mut step = self.permission(command, line, objection);
                if step.verdict == Verdict::Allow
                    && step.rule.is_none()
                    && let Some(what) =
                        *ornament.get_or_insert_with(|| line.ornament.or_else(|| text::ornament(source)))
                {
                    step = Step::new(step.part, Verdict::Ask, Reason::NotPlain(what));
                }
                steps.push(step);
            }
            steps.extend(redirects.filter(counts));
            self.trace(command, &mut folders);
            folders.followed = folders.followed.or(followed.take());
        }
    }

    /// What lets the command run. `writes` is the objection that a rule for the command overrules.
    fn permission(&self, command: &Simple<'a>, line: &Line, writes: Option<Step<'a>>) -> Step<'a> {
        let step = |verdict, reason| Step::new(command.text.clone(), verdict, reason);
        let as_segment = || {
            (line.is_one_pipeline && command.whole != command.text)
                .then(|| self.exact_allow(&command.whole))?
        };
        if let Some(rule) = self.allow_for(command).or_else(as_segment) {
            return Step::by_rule(command.text.clone(), rule);
        }
        if let Some(writes) = writes {
            return writes;
        }
        let is_bare = !command.timed && command.assignments.iter().all(|it| variables::is_harmless(it));
        let inner = wrappers::inside_for_read_only(&command.arguments);
        if is_bare && read_only::contains(inner) && !self.hides_paths(inner) {
            step(Verdict::Allow, Reason::ReadOnly)
        } else if is_bare && self.accepts_edits() && is_accepted_edit(&command.arguments) {
            step(Verdict::Allow, Reason::Mode(self.session.mode))
        } else {
            step(Verdict::Ask, Reason::NoRule)
        }
    }

    /// Commands that may each be allowed, but not together.
    fn objection_to_line(&self, line: &Line) -> Option<&'static str> {
        if line.commands.len() < 2 {
            return None;
        }
        let commands = || line.commands.iter().map(unwrapped);
        if commands().filter(|arguments| folders::is_change(arguments)).count() > 1 {
            return Some("it changes folder more than once");
        }
        let is_git = |arguments: &[Argument]| {
            name(arguments) == "git"
                || (name(arguments) == "xargs" && arguments.iter().any(|it| it.text == "git"))
        };
        if !commands().any(is_git) {
            None
        } else if line.commands.iter().any(|command| self.leaves_folder(command)) {
            Some("it changes folder and runs git, which may find hooks there")
        } else {
            line.commands
                .iter()
                .any(makes_repository)
                .then_some("it makes a part of a git repository and runs git")
        }
    }

    pub(super) fn accepts_edits(&self) -> bool {
        matches!(self.session.mode, Mode::AcceptEdits | Mode::Auto)
    }
}

fn is_accepted_edit(whole: &[Argument]) -> bool {
    let arguments = wrappers::innermost_for_allow(whole);
    match name(arguments) {
        "mkdir" | "rm" | "rmdir" | "cp" => true,
        "touch" => arguments.len() == whole.len() && !arguments.iter().any(Argument::is_option),
        "sed" => sed::is_trusted(&arguments[1..], true),
        _ => false,
    }
}

fn makes_repository(command: &Simple) -> bool {
    let is_part = |path: &str| {
        matches!(path.trim_start_matches("./").split('/').next(), Some("HEAD" | "objects" | "refs" | "hooks"))
    };
    let arguments = unwrapped(command);
    let made = if matches!(name(arguments), "mkdir" | "touch" | "cp" | "mv") { &arguments[1..] } else { &[] };
    made.iter().chain(&command.writes).any(|path| is_part(&path.text))
}

/// Whether a rule that spells out the whole line ends the prompts of these steps.
fn yields_to_exact_rule(whole: &str, line: &Line, steps: &[Step]) -> bool {
    let prompts = || steps.iter().filter(|step| step.verdict == Verdict::Ask);
    if prompts().any(|step| resistance(step) > Some(Force::WholeTool)) {
        return false;
    }
    if let Some(obstacle) = line.obstacle {
        return obstacle != line::SUBSHELL && !whole.contains('*');
    }
    let lacks_rule = |step: &Step| matches!(step.reason, Reason::NoRule | Reason::NotPlain(_));
    let is_about_operand = |step: &Step| line.commands.iter().any(|command| command.text == step.part);
    !line.piped
        && prompts().all(|step| lacks_rule(step) || is_about_operand(step))
        && (prompts().all(lacks_rule) || prompts().count() > 1)
}
