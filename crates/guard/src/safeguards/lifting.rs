//! Allow rules that spell out an act, and so lift a safeguard's stop.
//!
//! A rule spells it out if its own words, with an unknown word for each `*`, would meet the same stop.

use sayso_rules::{CommandPattern, Level, Rule, Safeguard, Verdict};

use super::scene::{Finding, Shared};
use crate::{Action, Context, Deed, search};

/// Whether the user's own file has an exception for it.
pub fn is_excepted(context: &Context, action: &Action, finding: &Finding) -> bool {
    let safeguard = finding.danger.safeguard;
    let mut exceptions = context.config.exceptions_named(safeguard.as_str());
    // The whole line counts only letter for letter, since a `*` would match its later commands too.
    let line = action.subject().map(str::trim);
    exceptions.any(|exception| {
        line == Some(exception.command())
            || finding.commands.iter().any(|command| exception.covers_text(command))
    }) && context.managed_safeguards.of(safeguard) == Level::Off
}

pub fn is_lifted(shared: &Shared, action: &Action, finding: &Finding) -> bool {
    let context = shared.context;
    let names_the_file = finding.file.as_ref().is_some_and(|(access, path)| {
        let rule = context.rules.path(Verdict::Allow, *access, path, context.project);
        // A rule for a whole folder would match a file of any other name too.
        let matches_any = |rule: &Rule| {
            let other =
                context.rules.path(Verdict::Allow, *access, &path.with_file_name("\u{1}"), context.project);
            other.is_some_and(|other| other.id == rule.id)
        };
        rule.is_some_and(|rule| !matches_any(rule))
    });
    let (Deed::Shell(code) | Deed::PowerShell(code)) = action.deed else { return names_the_file };
    let of_commands =
        finding.commands.iter().flat_map(|command| context.rules.command(Verdict::Allow, command));
    // A rule with a `*` would match the line's later commands too.
    let is_exact = |rule: &&Rule| matches!(rule.pattern.command(), Some(CommandPattern::Exact(_)));
    let of_line = context.rules.command(Verdict::Allow, code.trim()).filter(is_exact);
    names_the_file || of_commands.chain(of_line).any(|rule| spells_out(shared, rule, finding))
}

fn spells_out(shared: &Shared, rule: &Rule, finding: &Finding) -> bool {
    let words = match rule.pattern.command() {
        None => return false,
        // `git push` does not say where it goes.
        Some(CommandPattern::Exact(_)) => {
            return finding.danger.is_spelled_out || finding.danger.safeguard != Safeguard::Publishing;
        }
        Some(CommandPattern::Prefix(words)) => format!("{words} \"$_\""),
        Some(CommandPattern::Wildcard(pieces)) => {
            let text = pieces.iter().map(|piece| piece.text.as_str()).collect::<Vec<_>>().join("*");
            // Within a word, the shell's own `*` means much the same.
            text.split(' ')
                .map(|word| if word == "*" { "\"$_\"" } else { word })
                .collect::<Vec<_>>()
                .join(" ")
        }
    };
    let analysis = search::analyze(shared.context, &words);
    let danger = &finding.danger;
    super::in_shell(shared, &words, &analysis, 0).iter().any(|own| {
        own.danger.is_spelled_out
            && (own.danger.safeguard, own.danger.does) == (danger.safeguard, danger.does)
            && (own.file.is_none() || own.file == finding.file)
    })
}
