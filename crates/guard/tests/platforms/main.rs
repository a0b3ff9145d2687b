//! The guard on other systems' disks and in other shells. The cases are model-labelled.

mod macos;
mod powershell;

use std::path::Path;

use sayso_guard::{Action, Answer, Config, Context, MemoryDisk, decide};
use sayso_rules::{Levels, Rule, RuleList};

/// `deny`, `ask`, `allow` or `silent`. Each rule starts with its verdict, and the project is in a home folder.
/// The safeguards are on only where there are no rules.
fn answer(disk: &MemoryDisk, project: &str, rules: &[&str], action: &Action) -> &'static str {
    let rule = |text: &&str| {
        let (verdict, rule) = text.split_once(' ').unwrap();
        Rule::new(verdict.parse().unwrap(), rule)
    };
    let project = Path::new(project);
    let list = RuleList::new(project.parent().unwrap(), project, rules.iter().map(rule).collect());
    let config = Config::builtin();
    let mut context = Context::new(list.rules(), disk, &config);
    if !rules.is_empty() {
        context.safeguards = Levels::OFF;
    }
    match decide(&context, action) {
        Answer::Stop(stops) if stops.iter().any(|stop| stop.denies) => "deny",
        Answer::Stop(_) => "ask",
        Answer::Allow(_) => "allow",
        _ => "silent",
    }
}
