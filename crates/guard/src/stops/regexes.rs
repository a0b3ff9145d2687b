//! Deny and ask rules that are regular expressions. They see every view of an action.

use sayso_rules::regex::{Match, RegexRule};
use sayso_rules::{Rule, Verdict};

use super::{Stops, commands};
use crate::search::Site;
use crate::{Action, Cause, Context, Deed, Stop};

/// What the subject comes to once `..`, links and an address's tricks are worked out. Empty if that fails.
pub fn plain_forms(context: &Context, action: &Action) -> Vec<String> {
    let Some(subject) = action.subject() else { return Vec::new() };
    if action.field("file_path") == Some(subject) {
        context.locate(subject).iter().map(|path| path.to_string_lossy().into()).collect()
    } else if action.field("url") == Some(subject) {
        let url =
            url::Url::parse(subject).ok().filter(|url| url.username().is_empty() && url.password().is_none());
        url.into_iter().map(String::from).collect()
    } else {
        vec![subject.into()]
    }
}

/// Each text with whether it is sure to take effect, and the run that it spells. The sure ones come first.
fn views(stops: &Stops, action: &Action) -> Vec<(String, bool, Option<usize>)> {
    let mut wholes: Vec<&str> = action.subject().into_iter().collect();
    if matches!(action.deed, Deed::Mcp) {
        wholes.extend(action.texts().into_iter().map(|(_, text)| text));
    }
    let lines = wholes.iter().flat_map(|whole| whole.lines()).map(str::trim);
    let written = wholes.iter().copied().chain(lines).filter(|line| !line.is_empty()).map(str::to_owned);
    let mut views: Vec<_> =
        written.chain(plain_forms(stops.context, action)).map(|text| (text, true, None)).collect();
    for (index, run) in stops.analysis.runs.iter().enumerate() {
        views.extend(
            commands::spellings(&stops.context.config.catalog, run)
                .into_iter()
                .map(|text| (text, run.site <= Site::Script, Some(index))),
        );
    }
    views.sort_unstable_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    views.dedup();
    views
}

pub fn find(stops: &mut Stops, action: &Action) {
    let mut all_views = None;
    for rule in stops.context.rules.restricting_regexes() {
        // A pattern for either shell holds within PowerShell. A rule for a whole tool is about that tool alone.
        let shells = ["PowerShell", "Bash"].into_iter();
        let shells = shells
            .filter(|tool| !stops.analysis.in_powershell.is_empty() && rule.matches(tool, None) == Match::No);
        let Some(tool) = action.tools().chain(shells).find(|tool| rule.matches_tool(tool) != Match::No)
        else {
            continue;
        };
        let views = all_views.get_or_insert_with(|| views(stops, action));
        let bare = views.is_empty().then(|| (action.tool, true, rule.matches(tool, None)));
        // An exception covers one view at a time: each command in a line that it matches still counts.
        let is_excepted = |text: &str, run: Option<usize>| match run {
            Some(_) => stops.is_excepted(rule.as_rule(), text, run),
            None => {
                stops.context.config.exceptions_to(rule.as_rule()).any(|exception| exception.matches(text))
            }
        };
        let open = views.iter().filter(|(text, _, run)| !is_excepted(text, *run));
        let tried = open.map(|(text, is_sure, _)| (&**text, *is_sure, rule.matches(tool, Some(text))));
        let Some((part, is_sure, found)) = tried.chain(bare).find(|(.., found)| *found != Match::No) else {
            continue;
        };
        let denies = is_sure && found == Match::Yes && rule.verdict == Verdict::Deny;
        let cause = match found {
            Match::Broken(cause) => Cause::BrokenPattern(cause),
            Match::Runaway => Cause::SlowPattern,
            _ => rule.reason.clone().map_or(Cause::Rule, Cause::Noted),
        };
        stops.add(Stop { denies, rule: Some(rule.as_rule()), ..Stop::ask(part, cause) }, None);
    }
}

/// The rules that stop some shell command, for when code can't be read.
pub fn binding_the_shell<'a>(context: &Context<'a>) -> impl Iterator<Item = &'a Rule> {
    let rules = context.rules.restricting_regexes();
    rules.filter(|rule| rule.matches_tool("Bash") == Match::Yes).map(RegexRule::as_rule)
}
