//! Deny and ask rules for a whole tool, a parameter or a name, and for the tools that use a file or an address.

use sayso_programs::Walk;
use sayso_rules::{Access, Verdict, host_of, stars_match};

use super::{Stops, paths};
use crate::{Action, Deed, FileKind, Stop, Unsure};

const LONGEST_PATH: usize = 4096;
/// A field with one of these in its name is taken to hold a path.
const PATH_FIELDS: [&str; 8] = ["path", "file", "dir", "folder", "source", "destination", "root", "uri"];
/// An MCP tool whose name starts or ends with one of these words changes nothing.
const READING_VERBS: [&str; 12] =
    ["read", "get", "list", "search", "find", "view", "show", "stat", "info", "tree", "grep", "glob"];

pub fn find(stops: &mut Stops, action: &Action) {
    let rules = stops.context.rules;
    for verdict in [Verdict::Deny, Verdict::Ask] {
        let whole = action.tools().flat_map(|tool| rules.whole_tool(verdict, tool));
        for rule in whole.chain(rules.parameter(verdict, action.tool, action.input)) {
            stops.add(Stop::by_rule(action.tool, rule, None), None);
        }
        let named = match action.deed {
            Deed::Fetch(url) => {
                host_of(url).and_then(|host| Some((url, rules.domain(verdict, &host).next()?)))
            }
            Deed::Other(Some(name)) => {
                let name = name.trim().trim_start_matches('/');
                let is_named = |content: &str| stars_match(&content.replace(":*", "*"), name);
                let mut rules = rules.for_tool(verdict, action.tool);
                rules
                    .find(|rule| rule.pattern.content.as_deref().is_some_and(is_named))
                    .map(|rule| (name, rule))
            }
            _ => None,
        };
        named.into_iter().for_each(|(part, rule)| stops.add(Stop::by_rule(part, rule, None), None));
    }
    match &action.deed {
        Deed::Read(path, walk) => on_path(stops, Access::Read, path, walk.as_ref(), None),
        Deed::Write(path) => on_path(stops, Access::Edit, path, None, None),
        Deed::Mcp => {
            for (path, unsure) in paths_given(stops, action) {
                on_path(stops, Access::Read, path, None, unsure);
                if may_change(action.tool) {
                    on_path(stops, Access::Edit, path, None, unsure);
                }
            }
        }
        _ => {}
    }
}

fn on_path(stops: &mut Stops, access: Access, name: &str, walk: Option<&Walk>, unsure: Option<Unsure>) {
    if let Some(stop) = paths::of_tool(stops, access, name, walk, unsure) {
        stops.add(stop, None);
    }
}

pub fn may_change(tool: &str) -> bool {
    let name = tool.rsplit("__").next().unwrap_or(tool).to_lowercase();
    let mut words = name.split(['_', '-', '.']);
    let is_reading = |word: &str| READING_VERBS.iter().any(|verb| word.starts_with(verb));
    !(words.next().is_some_and(is_reading) || words.next_back().is_some_and(is_reading))
}

/// The arguments of an MCP call that are paths: by their field's name, or less surely by naming a file that exists.
pub fn paths_given<'c>(stops: &Stops, action: &Action<'c>) -> Vec<(&'c str, Option<Unsure>)> {
    let context = stops.context;
    let path = |(field, text): (&str, &'c str)| {
        let text = text.strip_prefix("file://").unwrap_or(text);
        if text.is_empty() || text.len() > LONGEST_PATH || text.contains('\n') || text.contains("://") {
            return None;
        }
        let field = field.to_lowercase();
        if PATH_FIELDS.iter().any(|word| field.contains(word)) {
            return Some((text, None));
        }
        let is_file =
            || context.locate(text).iter().any(|path| context.disk.kind(path) == Some(FileKind::File));
        (text.starts_with(['/', '~']) && is_file()).then_some((text, Some(Unsure::Named)))
    };
    action.texts().into_iter().filter_map(path).collect()
}
