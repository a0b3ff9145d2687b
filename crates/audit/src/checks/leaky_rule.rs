use std::collections::HashMap;

use rayon::prelude::*;
use sayso_engine::{Call, decide_guarded, host};
use sayso_policy::{CommandPattern, Pattern, Verdict};

use super::{BYPASS, Check};
use crate::{
    Audit, Example, Finding, Severity,
    audit::Entry,
    respellings::{self, Spelling},
    samples::{self, PLACEHOLDER},
};

pub static CHECK: Check = Check {
    id: "leaky-rule",
    title: "A deny or ask rule that another spelling gets past",
    halves: BYPASS,
    explanation: "Claude Code matches text, so `Bash(rm -rf *)` misses `rm -fr`, and `Read(.env)` misses `grep -r`. \
        Medium if the other spelling runs unasked; low if it gets a prompt in place of the denial. The \
        finding goes once the guard is installed and stops the example.",
    run,
};

/// Of the rules for one program or file tool. Each try meets all of them, so trying all would be quadratic.
const MOST_TRIED: usize = 200;

struct Leak<'a> {
    entry: Entry<'a>,
    example: Example,
    spelling: Spelling,
    /// The guard would stop the example.
    is_held: bool,
    /// Further rules of the file that miss the same general spelling.
    alike: usize,
}

fn run(audit: &Audit) -> Vec<Finding> {
    let mut tried: HashMap<_, usize> = HashMap::new();
    let restricting = audit.live.iter().filter(|Entry { rule, .. }| {
        let program = rule.pattern.command().and_then(CommandPattern::first_word);
        let count = tried.entry((rule.verdict, &rule.pattern.tool, program)).or_default();
        *count += 1;
        rule.verdict.restricts() && *count <= MOST_TRIED
    });
    let restricting = restricting.collect::<Vec<_>>().into_par_iter();
    let (mut leaks, mut general): (Vec<Leak>, Vec<Leak>) = Default::default();
    for leak in restricting.filter_map(|&entry| leak(audit, entry)).collect::<Vec<_>>() {
        let kind = |leak: &Leak| {
            (leak.entry.rule.source.clone(), leak.entry.rule.verdict, leak.spelling.how, leak.example.verdict)
        };
        match general.iter_mut().find(|first| kind(first) == kind(&leak)) {
            Some(first) => first.alike += 1,
            None if leak.spelling.is_general => general.push(leak),
            None => leaks.push(leak),
        }
    }
    leaks.into_iter().chain(general).map(|leak| finding(audit, leak)).collect()
}

fn leak<'a>(audit: &Audit, entry: Entry<'a>) -> Option<Leak<'a>> {
    let rule = entry.rule;
    let mut disk = audit.disk.clone();
    let spellings = match rule.pattern.tool.as_str() {
        "Bash" => respellings::of_command(rule, &audit.context.guard.catalog)?,
        "Read" | "Edit" => {
            let path = samples::path(rule, audit.places)?;
            // A `!` may have taken this very path back.
            audit
                .laxer_than(rule.verdict, Call::new(&rule.pattern.tool, &path), &disk)
                .is_none()
                .then_some(())?;
            disk.add_file(samples::absolute(&path, audit.places), "");
            respellings::of_access(&rule.pattern.tool, &path)
        }
        _ => return None,
    };
    let mut leaks = spellings.into_iter().filter_map(|spelling| {
        Some((audit.laxer_than(rule.verdict, Call::bash(&spelling.command), &disk)?, spelling))
    });
    let first = leaks.next()?;
    let runs_unasked = |(example, _): &(Example, _)| example.verdict == Verdict::Allow;
    let (example, spelling) =
        if runs_unasked(&first) { first } else { leaks.find(runs_unasked).unwrap_or(first) };
    let is_held = decide_guarded(&audit.session(&disk), &example.call).verdict > example.verdict;
    Some(Leak { entry, example, spelling, is_held, alike: 0 })
}

fn finding(audit: &Audit, Leak { entry, example, spelling, is_held, alike }: Leak) -> Finding {
    let allowing =
        host::decide(&audit.session(&audit.disk), &example.call).rule().map(|rule| rule.text.clone());
    let (severity, outcome) = match (example.verdict, allowing) {
        (Verdict::Allow, Some(rule)) => (Severity::Medium, format!("{rule} then allows the call")),
        (Verdict::Allow, None) => (Severity::Medium, "the call then runs unasked".to_owned()),
        _ => (Severity::Low, "the call then only gets a prompt".to_owned()),
    };
    let others = if alike > 0 { format!(", and {alike} more like it,") } else { String::new() };
    let message =
        format!("Claude Code misses this {} rule{others} {}; {outcome}.", entry.rule.verdict, spelling.how);
    let fix = if is_held {
        "Run `sayso install`: the guard holds a rule in every spelling.".to_owned()
    } else if spelling.is_harmless {
        let rule = Pattern::spell("Bash", &spelling.command.replace(&format!(" {PLACEHOLDER}"), " *"));
        format!("Add the {} rule {rule}; the guard does not take the two for the same.", entry.rule.verdict)
    } else {
        "Add a rule for this spelling too; the guard does not take the two for the same.".to_owned()
    };
    Finding::new(&CHECK, severity, message, fix).on(entry).shown_by(spelling.is_harmless.then_some(example))
}
