//! On what ground a tool other than a shell may be used.

use sayso_rules::regex::{Match, RegexRule};
use sayso_rules::{Access, Rule};

use super::Ground;
use crate::{Action, Context, Deed, plain_forms};

/// The allow rule that matches every one of `forms`.
pub fn allowing_regex<'a>(context: &Context<'a>, tool: &str, forms: &[String]) -> Option<&'a Rule> {
    let rule = context.rules.allowing_regex(|rule| {
        rule.matches(tool, None) == Match::Yes
            || (!forms.is_empty() && forms.iter().all(|form| rule.matches(tool, Some(form)) == Match::Yes))
    });
    rule.filter(|_| !context.config.doubts_allow_rules).map(RegexRule::as_rule)
}

pub fn ground<'a>(context: &Context<'a>, action: &Action) -> Option<Ground<'a>> {
    let is_open = |name| {
        let opens = |path: &std::path::PathBuf| {
            context.agent.opens(Access::Read, path) && !context.holds_secrets(path)
        };
        context.locate(name).iter().all(opens)
    };
    match action.deed {
        Deed::Read(name, None)
            if context.stance.reads_outside && action.field("pattern").is_none() && is_open(name) =>
        {
            Some(Ground::Reads)
        }
        _ => allowing(context, action).map(Ground::Rule),
    }
}

/// Whether every reader of addresses takes this one for this machine.
pub fn is_loopback(url: &str) -> bool {
    let rest = url.strip_prefix("http://").or(url.strip_prefix("https://")).unwrap_or_default();
    let after = ["localhost", "127.0.0.1", "[::1]"].iter().find_map(|host| rest.strip_prefix(host));
    let path = after.map(|after| {
        after.strip_prefix(':').map_or(after, |port| port.trim_start_matches(|c: char| c.is_ascii_digit()))
    });
    path.is_some_and(|path| path.is_empty() || path.starts_with('/'))
}

fn allowing<'a>(context: &Context<'a>, action: &Action) -> Option<&'a Rule> {
    context.rules.allowing_regex(|_| true).filter(|_| action.tool != "PowerShell")?;
    let rule = allowing_regex(context, action.tool, &plain_forms(context, action))?;
    let (Deed::Read(path, _) | Deed::Write(path)) = action.deed else { return Some(rule) };
    // An allow also lifts the bounds of the working directories, which only a pattern that starts at
    // the root can have meant.
    let is_rooted = action.field("file_path").is_some() && starts_at_root(&rule.text);
    let is_inside = || context.locate(path).iter().all(|path| context.is_in_working_directory(path));
    (is_rooted || is_inside()).then_some(rule)
}

/// Whether the content of a rule starts with `^/`, and has no alternative beside that.
fn starts_at_root(rule: &str) -> bool {
    let Some(content) = rule.split_once('(').map(|(_, content)| content).filter(|it| it.starts_with("^/"))
    else {
        return false;
    };
    let (mut depth, mut is_escaped) = (0, false);
    content.chars().all(|character| {
        match character {
            _ if std::mem::take(&mut is_escaped) => {}
            '\\' => is_escaped = true,
            '(' => depth += 1,
            ')' => depth -= 1,
            '|' => return depth > 0 && !content.contains('['),
            _ => {}
        }
        true
    })
}
