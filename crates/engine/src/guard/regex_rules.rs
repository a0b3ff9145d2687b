//! `regexPermissions`: deny and ask patterns see every view of a call, allow patterns only its plain one.

use sayso_policy::regex::{Match, RegexRule, subject};
use sayso_policy::{Rule, Verdict};

use super::{Analysis, Site, command_stops};
use crate::{Call, Reason, Session, Step, host, paths};

/// `Monitor` runs shell commands, so `Bash` rules are its rules too.
fn names(call: &Call) -> impl Iterator<Item = &str> {
    [Some(call.tool.as_str()), (call.tool == "Monitor").then_some("Bash")].into_iter().flatten()
}

pub fn content(call: &Call) -> Option<&str> {
    subject(&call.tool).iter().find_map(|field| call.field(field))
}

/// What the content comes to once `..`, links and an address's tricks are worked out. Empty if that fails.
pub fn plain_forms(session: &Session, call: &Call) -> Vec<String> {
    let Some(content) = content(call) else { return Vec::new() };
    if call.field("file_path") == Some(content) {
        let path = sayso_policy::paths::expand(&session.places.home, &session.cwd, content.trim());
        let written = paths::normalize(&session.cwd, &path);
        let forms = session.resolve(&written).map(|real| [written, real]);
        forms.into_iter().flatten().map(|path| path.to_string_lossy().into()).collect()
    } else if call.field("url") == Some(content) {
        let url =
            url::Url::parse(content).ok().filter(|url| url.username().is_empty() && url.password().is_none());
        url.into_iter().map(String::from).collect()
    } else {
        vec![content.into()]
    }
}

pub fn stops<'a>(session: &Session<'a>, call: &Call, analysis: Option<&Analysis>) -> Vec<Step<'a>> {
    let rules =
        [Verdict::Deny, Verdict::Ask].into_iter().flat_map(|verdict| session.policy.regex_rules(verdict));
    let mut rules =
        rules.filter(|rule| names(call).any(|tool| rule.matches_tool(tool) != Match::No)).peekable();
    if rules.peek().is_none() {
        return Vec::new();
    }
    // Each view with whether it is sure to run.
    let mut views: Vec<(String, bool)> =
        plain_forms(session, call).into_iter().map(|form| (form, true)).collect();
    let whole = content(call);
    let lines = whole.into_iter().chain(whole.into_iter().flat_map(str::lines).map(str::trim));
    views.extend(lines.filter(|line| !line.is_empty()).map(|line| (line.into(), true)));
    for run in analysis.iter().flat_map(|analysis| &analysis.runs) {
        views.extend(command_stops::spellings(run).into_iter().map(|text| (text, run.site <= Site::Script)));
    }
    views.sort_unstable_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    views.dedup();
    let stop = |rule: &'a RegexRule| {
        let tool = names(call).find(|tool| rule.matches_tool(tool) != Match::No)?;
        let bare = views.is_empty().then(|| (call.tool.as_str(), true, rule.matches(tool, None)));
        let tried =
            views.iter().map(|(text, is_sure)| (text.as_str(), *is_sure, rule.matches(tool, Some(text))));
        let (part, is_sure, found) = tried.chain(bare).find(|(.., found)| *found != Match::No)?;
        let (verdict, why) = match found {
            Match::Broken(cause) => (Verdict::Ask, Some(format!("the rule's pattern is broken: {cause}"))),
            Match::Runaway => (Verdict::Ask, Some("the rule's pattern takes too long".into())),
            _ => (if is_sure { rule.verdict } else { Verdict::Ask }, rule.reason.clone()),
        };
        let reason = why.map_or(Reason::Rule, |why| Reason::Other(why.into()));
        let step = Step { verdict, reason, ..Step::by_rule(part.to_owned(), rule.as_rule()) };
        (!session.guard.excepts(rule.as_rule(), part)).then_some(step)
    };
    rules.filter_map(stop).collect()
}

/// A rule that stops some shell command, for when code can't be read.
pub fn binding_the_shell<'a>(session: &Session<'a>) -> impl Iterator<Item = &'a Rule> {
    let rules =
        [Verdict::Deny, Verdict::Ask].into_iter().flat_map(|verdict| session.policy.regex_rules(verdict));
    rules.filter(|rule| rule.matches_tool("Bash") == Match::Yes).map(RegexRule::as_rule)
}

/// The allow rule that matches every one of `forms`.
pub fn allowing<'a>(session: &Session<'a>, tool: &str, forms: &[String]) -> Option<&'a Rule> {
    let matches = |rule: &&RegexRule| {
        let by_content =
            || !forms.is_empty() && forms.iter().all(|form| rule.matches(tool, Some(form)) == Match::Yes);
        (rule.matches(tool, None) == Match::Yes || by_content())
            && session.policy.may_grant(rule.source.scope)
    };
    let rule = session.policy.regex_rules(Verdict::Allow).find(matches);
    rule.filter(|_| !session.guard.doubts_allow_rules).map(RegexRule::as_rule)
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

/// For a tool other than the shells.
pub fn allow_call<'a>(session: &Session<'a>, call: &Call) -> Option<Step<'a>> {
    session.policy.regex_rules(Verdict::Allow).next()?;
    let forms = plain_forms(session, call);
    let rule = allowing(session, &call.tool, &forms)
        .filter(|_| !matches!(call.tool.as_str(), "Bash" | "Monitor" | "PowerShell"))?;
    // A hook's `allow` also lifts the bounds of the working directories, which only a pattern that
    // starts at the root can have meant.
    let is_rooted = call.field("file_path").is_some() && starts_at_root(&rule.text);
    let leaves = |step: &Step| {
        step.reason == Reason::Outside
            || step.file.as_ref().is_some_and(|(_, path)| !session.is_in_working_directory(path))
    };
    let by_host = host::decide(session, call);
    (is_rooted || !by_host.steps.iter().any(leaves)).then(|| Step::by_rule(call.to_string(), rule))
}
