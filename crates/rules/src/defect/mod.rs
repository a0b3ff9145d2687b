//! Why the host would ignore a rule, and the spelling that works.

mod content;
mod slips;

use std::fmt;

use self::content::content_defect;
use crate::pattern::split;
use crate::{Pattern, Specifier, Verdict, did_you_mean, tools};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Defect {
    pub kind: DefectKind,
    pub why: String,
    /// The rules that do what this one seems to mean: mostly one, and none if that is unclear.
    pub fixes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DefectKind {
    /// Not of the form `Tool` or `Tool(specifier)`.
    Malformed,
    /// It names no tool.
    UnknownTool,
    /// A form that the host does not consult for this tool or in this list.
    NotConsulted,
    /// Well-formed, but no call can match it.
    NeverMatches,
    /// A line of a longer shell command, saved by "always allow".
    Fragment,
}

impl fmt::Display for Defect {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.why)?;
        if !self.fixes.is_empty() {
            write!(out, "; write {}", self.fixes.join(" and "))?;
        }
        Ok(())
    }
}

/// Whether the host discards the rule as it loads it.
pub(crate) fn is_skipped(pattern: &Pattern, verdict: Verdict) -> bool {
    pattern.specifier == Specifier::Malformed
        || (verdict == Verdict::Allow && has_unanchored_star(&pattern.tool))
        || (verdict == Verdict::Allow && pattern.tool.starts_with("mcp__") && pattern.content.is_some())
}

fn has_unanchored_star(tool: &str) -> bool {
    tool.contains('*') && !matches!(tools::mcp_parts(tool), Some((server, Some(_))) if !server.contains('*'))
}

/// `None` if the rule can take effect in the list of `verdict`.
pub fn defect(text: &str, verdict: Verdict) -> Option<Defect> {
    let mut defect = first_defect(text, verdict)?;
    defect.fixes = defect.fixes.into_iter().flat_map(|fix| mended(fix, verdict, 4)).collect();
    Some(defect)
}

/// A rule can have several defects, so a fix is mended in its turn.
fn mended(text: String, verdict: Verdict, rounds: usize) -> Vec<String> {
    match first_defect(&text, verdict) {
        None => vec![text],
        Some(_) if rounds == 0 => Vec::new(),
        Some(defect) => defect.fixes.into_iter().flat_map(|fix| mended(fix, verdict, rounds - 1)).collect(),
    }
}

fn found(
    kind: DefectKind,
    why: impl Into<String>,
    fixes: impl IntoIterator<Item = String>,
) -> Option<Defect> {
    Some(Defect { kind, why: why.into(), fixes: fixes.into_iter().collect() })
}

fn first_defect(text: &str, verdict: Verdict) -> Option<Defect> {
    if text.trim().is_empty() {
        return found(DefectKind::Malformed, "the rule is empty", None);
    }
    if !text.contains(|character: char| character.is_alphanumeric() || character == '*') {
        return found(DefectKind::Fragment, "it is a stray piece of a script, and names no tool", None);
    }
    if text.trim() != text {
        return found(
            DefectKind::Malformed,
            "a rule with space around it names no tool",
            [text.trim().to_owned()],
        );
    }
    // A path may really hold one, as the names of macOS screenshots do.
    if text.contains('\u{a0}') && Pattern::parse(text).path().is_none() {
        let why = "it has a no-break space, which is not a space";
        return found(DefectKind::NeverMatches, why, [text.replace('\u{a0}', " ")]);
    }
    let Some((name, written)) = split(text) else {
        let fix = match (text.rfind(')'), text.contains('(')) {
            (None, _) => Some(format!("{text})")),
            (Some(close), true) => Some(text[..=close].to_owned()),
            (Some(_), false) => None,
        };
        return found(
            DefectKind::Malformed,
            "a rule is `Tool` or `Tool(specifier)`, with nothing after it",
            fix,
        );
    };
    name_defect(name, &text[name.len()..], verdict)
        .or_else(|| content_defect(&Pattern::parse(text), written?, verdict))
}

/// `rest` is what follows the name: nothing, or the parentheses.
fn name_defect(name: &str, rest: &str, verdict: Verdict) -> Option<Defect> {
    use DefectKind::{Malformed, NotConsulted, UnknownTool};
    let with_name = |name: &str| format!("{name}{rest}");
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-*".contains(&byte));
    if tools::KNOWN.contains(&tools::canonical(name)) {
        None
    } else if name.starts_with("mcp__")
        && !rest.is_empty()
        && is_skipped(&Pattern::parse(&with_name(name)), verdict)
    {
        let fix = matches!(rest, "(*)" | "()").then(|| name.to_owned());
        let why =
            "an MCP rule takes no parentheses, except `(name:value)` in a deny or ask rule for one tool";
        found(Malformed, why, fix)
    } else if let Some((tool, content)) = name.strip_suffix(']').and_then(|name| name.split_once('[')) {
        found(Malformed, "a specifier stands in round parentheses", [format!("{tool}({content})")])
    } else if name.contains('|') {
        found(Malformed, "a rule names one tool", name.split('|').map(with_name))
    } else if name.starts_with("mcp__") && !is_plain {
        let plain = name
            .replace(|character: char| !character.is_ascii_alphanumeric() && !"-*".contains(character), "_");
        found(
            UnknownTool,
            "an MCP name has only letters, digits, `_` and `-`",
            (!name.contains(".*")).then(|| with_name(&plain)),
        )
    } else if is_plain && name.contains('*') {
        if verdict == Verdict::Allow && has_unanchored_star(name) {
            found(NotConsulted, "an allow rule may have `*` in a name only after `mcp__server__`", None)
        } else if !matches!(rest, "" | "(*)") {
            found(NotConsulted, "a name with `*` takes no specifier", None)
        } else {
            None
        }
    } else if name.starts_with("mcp__") {
        None
    } else if let Some(heir) = tools::heir(name) {
        let is_path = !matches!(rest, "" | "(*)");
        found(
            NotConsulted,
            format!("`{name}` is no longer a tool; `{heir}` rules cover it"),
            is_path.then(|| with_name(heir)),
        )
    } else if let Some(server) =
        name.get(..4).filter(|start| start.eq_ignore_ascii_case("mcp_")).map(|_| &name[4..])
    {
        found(
            UnknownTool,
            "an MCP rule starts with `mcp__`",
            [with_name(&format!("mcp__{}", server.trim_start_matches('_')))],
        )
    } else if let Some(tool) =
        did_you_mean(name.trim(), tools::KNOWN.iter().copied()).filter(|tool| is_slip(name, tool, rest))
    {
        found(UnknownTool, format!("no tool is named `{name}`"), [with_name(tool)])
    } else if !is_plain || !name.starts_with(|first: char| first.is_ascii_uppercase()) {
        found(
            UnknownTool,
            format!("no tool is named `{name}`"),
            rest.is_empty().then(|| Pattern::spell("Bash", name)),
        )
    } else {
        // Each release of the host brings new tools.
        None
    }
}

/// Tells `Bsah(ls)` and `webfetch` from a bare command such as `cp`.
fn is_slip(name: &str, tool: &str, rest: &str) -> bool {
    tool.len() > 3
        && (!rest.is_empty() || name.eq_ignore_ascii_case(tool) || name.starts_with(char::is_uppercase))
}
