//! The lines that the sandbox lets run unasked, and those that it leaves outside.
//!
//! A line that the host can follow passes unless something in it looks like an assignment. One that it can't
//! follow gets a second, looser reading, which takes only a flat list of plainly named programs.

use sayso_policy::{CommandPattern, Verdict};
use sayso_shell::{Command, CommandKind, Part, RedirectKind, Word};

use super::line::{self, Line, Simple};
use super::words::{self, Argument};
use super::{folders, hazards, name, removal, text, unwrapped, variables, wrappers};
use crate::host::Judge;
use crate::{Decision, Reason, Step};

/// What keeps allow rules from a line, though the host has followed it.
const FOLLOWED: [&str; 4] = [line::SUBSHELL, line::NESTED_PIPE, line::CONTINUED_PIPE, words::OWN_VARIABLE];

const INTERPRETERS: [&str; 7] = ["bun", "deno", "node", "perl", "python", "python3", "ruby"];

#[rustfmt::skip]
const OPERANDS_OF_DD: [&str; 13] = [
    "bs", "cbs", "conv", "count", "ibs", "if", "iflag", "obs", "of", "oflag", "seek", "skip", "status",
];

impl<'a> Judge<'a, '_> {
    /// Changes the decision for a line that runs inside. Without `auto_allows`, little changes.
    pub(in crate::host) fn judge_inside(
        &self,
        source: &'a str,
        auto_allows: bool,
        decision: &mut Decision<'a>,
    ) {
        let whole = source.trim();
        let mut line = line::read(source, self.home());
        self.folders(source, &mut line);
        // Here a wildcard spans the commands of any line, though not redirects or comments.
        let for_line = |verdict| self.rules.command(verdict, whole).next();
        if auto_allows
            && !whole.contains(['<', '>', '#'])
            && let Some(rule) = for_line(Verdict::Deny).or_else(|| for_line(Verdict::Ask))
            && decision.rule().is_none_or(|known| known.verdict < rule.verdict)
        {
            decision.overrule(Step::by_rule(whole, rule));
        }
        let is_loose = line.opaque || line.obstacles.iter().any(|it| words::UNFOLLOWED.contains(it));
        let removes = line.commands.iter().map(unwrapped).any(removal::is_removal);
        let stands = |step: &Step| match step.reason {
            Reason::Rule => step.verdict.restricts() && step.file.is_none(),
            Reason::Critical | Reason::Check(super::DENIED_IN_SCRIPT) => is_loose || removes,
            _ => false,
        };
        if decision.steps.iter().any(stands) || text::obstacle(source).is_some() {
            return;
        }
        let is_followed = !is_loose && !line.assigns && line.obstacles.iter().all(|it| FOLLOWED.contains(it));
        let passes =
            || if is_loose { passes_loosely(source, &line) } else { is_followed && pass(&line.commands) };
        let prompts = || decision.steps.iter().filter(|step| step.verdict == Verdict::Ask);
        let only_reads = |step: &Step| matches!(step.reason, Reason::NotPlain(_));
        let passes_in_parts =
            || is_followed && prompts().all(|step| only_reads(step) || passes_as_stage(&line, step));
        let (verdict, reason) = match decision.verdict {
            Verdict::Ask if auto_allows && (passes() || passes_in_parts()) => {
                (Verdict::Allow, Reason::Sandboxed)
            }
            Verdict::Ask if is_followed && prompts().all(only_reads) => (Verdict::Allow, Reason::ReadOnly),
            Verdict::Allow if line.assigns && self.exact_allow(whole).is_none() => {
                (Verdict::Ask, Reason::Unreadable("a variable that it sets"))
            }
            _ => return,
        };
        decision.overrule(Step::new(whole, verdict, reason));
    }

    /// Whether the line is nothing but commands that `patterns` name.
    pub(in crate::host) fn is_excluded(&self, source: &str, patterns: &[CommandPattern]) -> bool {
        if patterns.is_empty() {
            return false;
        }
        let mut line = line::read(source, self.home());
        self.folders(source, &mut line);
        let is_named = |command: &Simple| {
            let arguments = unwrapped(command);
            let wrapping = &command.arguments[..command.arguments.len() - arguments.len()];
            let is_bare = command.assignments.iter().all(|it| variables::is_harmless(it))
                && !wrapping.iter().any(|it| it.text == "command" || sets_variable(it, ""))
                && command.reads.is_empty()
                && command.writes.is_empty();
            let text = command.spell(command.assignments.len(), arguments);
            is_bare && patterns.iter().any(|pattern| pattern.matches(&text))
        };
        let is_flat =
            !line.nests && !line.assigns && !line.has_document && !line.obstacles.contains(&words::BRACES);
        is_flat && !line.commands.is_empty() && line.commands.iter().all(is_named)
    }
}

/// The values of a line's words, as far as the host knows them.
pub fn words_of(source: &str) -> Vec<String> {
    let arguments = line::read(source, "~").commands.into_iter().flat_map(|command| command.arguments);
    arguments.filter(|it| !it.unknown).map(|it| it.text.into_owned()).collect()
}

/// For commands that the host has followed.
fn pass(commands: &[Simple]) -> bool {
    let passes = |command: &Simple| {
        let program = name(unwrapped(command));
        let opens_socket =
            |it: &Argument| it.text.starts_with("/dev/tcp/") || it.text.starts_with("/dev/udp/");
        hazards::in_command(command).is_none()
            && command.assignments.iter().all(|it| variables::is_harmless_in_sandbox(it))
            && !command.arguments.iter().any(|it| sets_variable(it, program))
            && !command.reads.iter().chain(&command.writes).any(opens_socket)
            && !fills_variable(unwrapped(command))
    };
    let any = |test: fn(&[Argument]) -> bool| commands.iter().map(unwrapped).any(test);
    commands.iter().all(passes) && !(any(folders::is_change) && any(removal::is_removal))
}

/// Between its pipes, each stage of a line may pass on its own.
fn passes_as_stage(line: &Line, step: &Step) -> bool {
    let mut stages = line.commands.chunk_by(|one, next| one.stage == next.stage);
    let holds = |stage: &&[Simple]| stage.iter().any(|it| it.text == step.part || it.whole == step.part);
    line.piped && !line.nests && stages.find(holds).is_some_and(pass)
}

/// Any word with `=` is taken for an assignment, unless it is an option or a script for an interpreter.
fn sets_variable(argument: &Argument, program: &str) -> bool {
    let Some((start, _)) = argument.text.split_once('=') else { return false };
    let is_script = INTERPRETERS.contains(&program) && start.trim().contains(char::is_whitespace);
    !(argument.is_option()
        || is_script
        || (argument.document && argument.text.contains('\n'))
        || (program == "dd" && OPERANDS_OF_DD.contains(&start))
        || variables::is_harmless_in_sandbox(&argument.text))
}

fn fills_variable(arguments: &[Argument]) -> bool {
    let is_other =
        |it: &Argument| !it.is_option() && !variables::is_harmless_in_sandbox(&format!("{}=", it.text));
    match name(arguments) {
        "read" => arguments[1..].iter().any(is_other),
        "printf" => arguments.get(1).is_some_and(|it| it.text == "-v"),
        _ => false,
    }
}

fn passes_loosely(source: &str, line: &Line) -> bool {
    let Ok(script) = sayso_shell::parse(source) else { return false };
    let is_for_document = line.obstacles.iter().all(|it| super::redirects::DOCUMENTS.contains(it));
    let mut commands = script.items.iter().flat_map(|item| &item.pipeline.commands);
    (is_for_document || !line.has_document)
        && !line.obstacles.iter().any(|it| line::MALFORMED.contains(it))
        && !variables::names_environment_file(source)
        && commands.all(|command| is_plain(command, source))
}

fn is_plain(command: &Command, source: &str) -> bool {
    let CommandKind::Simple { assignments, words } = &command.kind else { return false };
    let is_bare = |word: &Word| {
        let is_plain = |text: &str| !text.contains(['*', '?', '[', '{']);
        word.parts.iter().all(|part| matches!(part, Part::Bare(text) if is_plain(text)))
    };
    let hides_code = |word: &Word| {
        word.text.contains("${!")
            || word
                .text
                .split("${")
                .skip(1)
                .any(|rest| rest.split('}').next().is_some_and(|it| it.contains("$(")))
    };
    let is_plain_redirect = |redirect: &sayso_shell::Redirect| match redirect.kind {
        RedirectKind::HereDocument { quoted } => {
            let end = text::offset_in(source, &redirect.text).map(|start| start + redirect.text.len());
            let rest = end.map_or("", |end| source[end..].trim_start_matches([' ', '\t']));
            let expands = redirect.here_document().is_some_and(|body| body.text.contains(['$', '`']));
            (quoted || !expands) && rest.starts_with(['\n', '|']) && !rest.starts_with("||")
        }
        kind => kind != RedirectKind::ReadWrite,
    };
    let arguments: Vec<Argument> = words.iter().map(|word| Argument::literal(&word.text)).collect();
    let Ok(inner) = wrappers::innermost(&arguments) else { return false };
    let (wrapping, rest) = words.split_at(words.len() - inner.len());
    (assignments.len() < 2 || !words.is_empty())
        && assignments
            .iter()
            .all(|it| is_bare(&it.value) && it.index.is_none() && !variables::is_special(&it.name))
        && wrapping.iter().chain(rest.first()).all(is_bare)
        && !words.iter().any(hides_code)
        && command.redirects.iter().all(is_plain_redirect)
        && is_plain_program(inner, rest)
}

fn is_plain_program(arguments: &[Argument], words: &[Word]) -> bool {
    let expands = |word: &Word| word.parts.iter().any(|part| matches!(part, Part::Expansion { .. }));
    let as_written = Simple { arguments: arguments.to_vec(), ..Simple::default() };
    match name(arguments) {
        "awk" | "gawk" | "mawk" | "nawk" | "jq" | "unset" => false,
        "xargs" => true,
        "set" if words.iter().any(expands) => false,
        "find" if words.windows(2).any(|two| expands(&two[1]) && !is_pattern_option(&two[0].text)) => false,
        program => {
            !variables::declares(program)
                && !removal::is_removal(arguments)
                && hazards::in_command(&as_written).is_none()
        }
    }
}

fn is_pattern_option(word: &str) -> bool {
    matches!(word, "-name" | "-iname" | "-path" | "-ipath" | "-regex" | "-type")
}
