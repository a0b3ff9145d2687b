//! The regex rules that allow a tool other than a shell.

use sayso_rules::Rule;
use sayso_rules::regex::{Match, RegexRule};

use crate::{Action, Context, Deed, plain_forms};

/// The allow rule that matches every one of `forms`.
pub fn allowing_regex<'a>(context: &Context<'a>, tool: &str, forms: &[String]) -> Option<&'a Rule> {
    let rule = context.rules.allowing_regex(|rule| {
        rule.matches(tool, None) == Match::Yes
            || (!forms.is_empty() && forms.iter().all(|form| rule.matches(tool, Some(form)) == Match::Yes))
    });
    rule.filter(|_| !context.config.doubts_allow_rules).map(RegexRule::as_rule)
}

pub fn allowing<'a>(context: &Context<'a>, action: &Action) -> Option<&'a Rule> {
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
