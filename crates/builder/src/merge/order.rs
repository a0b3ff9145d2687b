//! The order of a merged list. A `!` pattern undoes the path patterns before it, so those are never sorted.

use std::collections::HashSet;

use sayso_policy::{Pattern, Verdict};

pub fn is_exception(rule: &str) -> bool {
    Pattern::parse(rule).path().is_some_and(|path| path.negated)
}

/// Whether `list`, read on its own, matches the path that the `!` rule `exception` names.
pub fn restricts_exception<'r>(list: impl IntoIterator<Item = &'r str>, exception: &str) -> bool {
    let exception = Pattern::parse(exception);
    let named = exception.content.as_deref().unwrap_or("").trim_start_matches(['!', '/']).replace('*', "x");
    let patterns = list.into_iter().map(Pattern::parse).filter(|pattern| pattern.tool == exception.tool);
    let last = patterns
        .filter(|pattern| pattern.path().is_some_and(|path| path.matches(Verdict::Deny, &named)))
        .last();
    last.is_some_and(|pattern| pattern.path().is_some_and(|path| !path.negated))
}

/// One list out of each source's: other rules sorted, then path rules in their sources' order.
pub fn joined(mut lists: Vec<Vec<&str>>) -> Vec<String> {
    // A source without exceptions goes last, where no other's can undo its patterns.
    lists.sort_by_cached_key(|list| !list.iter().any(|rule| is_exception(rule)));
    let (mut paths, mut others): (Vec<&str>, Vec<&str>) =
        lists.into_iter().flatten().partition(|rule| Pattern::parse(rule).path().is_some());
    others.sort_unstable();
    others.dedup();
    // The last pattern that matches decides, so among exceptions it is the earlier copy that says nothing.
    let keeps_last = paths.iter().any(|rule| is_exception(rule));
    let mut seen = HashSet::new();
    if keeps_last {
        paths = paths.into_iter().rev().filter(|rule| seen.insert(*rule)).collect();
        paths.reverse();
    } else {
        paths.retain(|rule| seen.insert(*rule));
    }
    others.into_iter().chain(paths).map(str::to_owned).collect()
}
