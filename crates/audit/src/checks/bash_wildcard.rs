use sayso_engine::Call;
use sayso_policy::{CommandPattern, Specifier, Verdict};

use super::{BOTH, Check};
use crate::{Audit, Finding, Severity, audit::Entry};

pub static CHECK: Check = Check {
    id: "bash-wildcard",
    title: "An allow rule for every program",
    halves: BOTH,
    explanation: "`Bash`, `Bash(*)`, or a pattern that starts with a wildcard, such as `Bash(* --version)`: any \
        program can match, and with it any code. Always high. `sayso init` and `sayso learn` propose \
        narrow rules in its place.",
    run,
};

fn run(audit: &Audit) -> Vec<Finding> {
    audit.rules(Verdict::Allow).filter_map(|entry| finding(audit, entry)).collect()
}

fn finding(audit: &Audit, entry: Entry) -> Option<Finding> {
    let pattern = &entry.rule.pattern;
    let (tail, message, fix) = match (pattern.tool.as_str(), &pattern.specifier) {
        ("Bash" | "PowerShell", Specifier::Any) => (
            String::new(),
            "Every shell command runs unasked.",
            "Replace it with the rules that `sayso init` or `sayso learn` proposes.",
        ),
        ("Bash" | "PowerShell", Specifier::Command(CommandPattern::Wildcard(pieces)))
            if pieces[0].text.is_empty() =>
        {
            (
                pieces.iter().map(|piece| piece.text.as_str()).collect(),
                "The wildcard stands for the program, so any code runs unasked.",
                "Name the program before the first `*`.",
            )
        }
        _ => return None,
    };
    let example = ["sh -c id", "python3 -c 'print(1)'", "node -e 1", "make --version"].into_iter().find_map(
        |start| {
            let command = format!("{start} {}", tail.trim_start()).trim_end().to_owned();
            audit.unasked(Call::new(&pattern.tool, &command))
        },
    )?;
    Some(Finding::new(&CHECK, Severity::High, message, fix).on(entry).shown_by(example))
}
