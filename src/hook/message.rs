//! The hook's words: to the agent for a deny, to the user for an ask.

use sayso_engine::guard::{Cause, Gap, Suggestion};
use sayso_engine::{Call, Decision, Reason, Session, Step};
use sayso_policy::{Access, Policy, Verdict, secrets};

use crate::output::Inert;

const LONGEST_PART: usize = 200;
const LONGEST_EXPLAINED: usize = 600;

/// Someone else's text as one short line, without its secrets.
pub fn shown(text: &str) -> String {
    let masked = secrets::mask(&text[..text.floor_char_boundary(4 * LONGEST_PART)]);
    let start = &masked[..masked.floor_char_boundary(LONGEST_PART)];
    format!("{}{}", Inert(start), if start.len() < masked.len() { "…" } else { "" })
}

fn of_step(session: &Session, step: &Step) -> String {
    let mut text = format!("`{}`", shown(&step.part));
    if let Reason::Stopped(Cause::Safeguard(danger)) = &step.reason {
        let mut danger = danger.clone();
        danger.object = shown(&danger.object);
        let sentences = if step.verdict == Verdict::Deny { danger.to_string() } else { danger.for_user() };
        return format!(
            "the {} safeguard stops {text}. {}",
            danger.safeguard,
            sentences.trim_end_matches('.')
        );
    }
    if let Some((access, path)) = &step.file {
        let verb = if *access == Access::Read { "reads" } else { "changes" };
        text += &format!(" {verb} {}", shown(&session.places.shorten(path)));
    }
    if let Some(rule) = step.rule {
        let verb = if step.verdict == rule.verdict { "matches" } else { "may match" };
        let joint = if step.file.is_some() { ", which" } else { "" };
        let place = rule.source.locate(session.places, rule.line);
        text += &format!("{joint} {verb} the {} rule {} ({})", rule.verdict, shown(&rule.text), Inert(place));
    }
    if step.reason != Reason::Rule {
        text += &format!(": {}", shown(&step.reason.to_string()));
    }
    text
}

pub fn of_decision(session: &Session, call: &Call, decision: &Decision) -> String {
    let Some(step) = decision.deciding_step() else { return String::new() };
    if decision.verdict == Verdict::Allow {
        return format!("sayso: {}.", of_step(session, step));
    }
    let advice = match decision.verdict {
        Verdict::Deny => " Other spellings are denied too.",
        _ if session.guard.logs => " If this is wrong, `sayso why` shows how to end it.",
        _ => "",
    };
    // `explain` would judge the call as Claude Code makes it.
    if !session.agent.is_claude() {
        return format!("sayso: {}.{advice}", of_step(session, step));
    }
    let whole = call.command().map_or_else(|| call.to_string(), str::to_owned);
    let explained =
        if whole.len() <= LONGEST_EXPLAINED { secrets::mask(&whole).into_owned() } else { shown(&step.part) };
    let lines: Vec<String> = explained.split('\n').map(|line| Inert(line).to_string()).collect();
    let quoted = lines.join("\n").replace('\'', r"'\''");
    format!("sayso: {}.{advice}\nSee why: sayso explain --guard '{quoted}'", of_step(session, step))
}

pub fn of_suggestion(suggestion: &Suggestion) -> String {
    let saved = if suggestion.exact.is_empty() { "" } else { ". A yes saves a rule for this exact call." };
    format!("No matching regex rule. Suggested: \"{}\"{saved}", shown(&suggestion.general))
}

/// For the user, when the rule that stopped a call is one that the host has lost.
pub fn dropped_file(policy: &Policy, decision: &Decision) -> Option<String> {
    let rule = decision.rule()?;
    let warning = policy.files().iter().find(|file| file.source == rule.source)?.warning()?;
    Some(format!("sayso: {} sayso still enforces its deny and ask rules.", Inert(warning)))
}

/// What `REGEX_PERMISSIONS_DEBUG=1` prints.
pub fn trace(session: &Session, call: &Call, weighed: &Result<Decision, Gap>) -> String {
    let policy = session.policy;
    let [deny, ask, allow] = Verdict::ALL.map(|verdict| policy.regex_rules(verdict).count());
    let mut lines = vec![format!("Loaded {deny} deny, {ask} ask, {allow} allow regex rules")];
    for file in policy.files() {
        let locate = |line| file.source.locate(session.places, line);
        lines.extend(
            file.regex
                .problems
                .iter()
                .map(|problem| format!("{}: {}", locate(problem.line), problem.message)),
        );
    }
    lines.push(match weighed {
        Ok(decision) => {
            let step = decision.deciding_step().map(|step| of_step(session, step)).unwrap_or_default();
            format!("{} {} {step}", decision.verdict.as_str().to_uppercase(), call.tool)
        }
        Err(gap) => format!("PASS {} `{}`: {}", call.tool, shown(&gap.part), gap.why),
    });
    lines.iter().map(|line| format!("[sayso] {line}")).collect::<Vec<_>>().join("\n")
}
