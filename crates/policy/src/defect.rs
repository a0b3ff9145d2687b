//! Why the host would ignore a rule, and the spelling that works.

use std::fmt;

use crate::pattern::split;
use crate::{
    Anchor, CommandPattern, PathPattern, Pattern, Segment, Specifier, Verdict, did_you_mean, host_of, tools,
};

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
    } else if name.starts_with("mcp__") && !rest.is_empty() {
        let fix = matches!(rest, "(*)" | "()").then(|| name.to_owned());
        found(Malformed, "an MCP rule takes no parentheses", fix)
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
            (!name.contains(".*")).then_some(plain),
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

fn content_defect(pattern: &Pattern, written: &str, verdict: Verdict) -> Option<Defect> {
    use DefectKind::{Malformed, NeverMatches, NotConsulted};
    let (tool, content) = (pattern.tool.as_str(), pattern.content.as_deref()?);
    let with = |content: &str| Pattern::spell(tool, content);
    if content.trim().is_empty() {
        return found(Malformed, "the parentheses are empty", verdict.restricts().then(|| tool.to_owned()));
    }
    if let Some((field, value)) =
        content.split_once(':').filter(|(field, _)| tools::primary_field(tool) == Some(field.trim()))
        && value != "*"
    {
        return found(
            NotConsulted,
            format!("`{field}` can't be matched as a parameter"),
            [with(value.trim())],
        );
    }
    if verdict.restricts() && pattern.parameter().is_some_and(|(name, _)| tools::has_parameter(tool, name)) {
        return None;
    }
    match (&pattern.specifier, tool) {
        (Specifier::Command(command), _) => command_defect(command, content, tool == "Bash", &with),
        (Specifier::Path(path), "Read" | "Edit") => path_defect(path, content, &with),
        (Specifier::Path(_), _) => {
            let heir = if matches!(tool, "Glob" | "Grep") { "Read" } else { "Edit" };
            found(
                NotConsulted,
                format!("paths are checked against `{heir}` rules only"),
                [format!("{heir}({written})")],
            )
        }
        (_, "WebFetch") => {
            let domain = content.split_once(':').filter(|(key, _)| key.trim().eq_ignore_ascii_case("domain"));
            let domain = domain.map_or(content, |(_, domain)| domain).trim();
            let is_name =
                !domain.is_empty() && !domain.contains(['/', ':', ' ', ',', '@']) && !domain.starts_with('.');
            if content == format!("domain:{domain}") && (is_name || domain.starts_with('[')) {
                return None;
            }
            let name = domain
                .split_once("://")
                .map_or(domain, |(_, rest)| rest)
                .split(['/', ':'])
                .next()
                .unwrap_or_default();
            let name = if name.starts_with('.') { format!("*{name}") } else { name.to_owned() };
            let fix = host_of(&format!("https://{name}")).map(|host| with(&format!("domain:{host}")));
            found(
                NeverMatches,
                "a `WebFetch` rule is `domain:` and a host name, without scheme, port or path",
                fix,
            )
        }
        (_, "WebSearch") => found(NotConsulted, "a `WebSearch` rule takes no specifier", [tool.to_owned()]),
        _ => None,
    }
}

fn command_defect(
    command: &CommandPattern,
    content: &str,
    is_bash: bool,
    with: &dyn Fn(&str) -> String,
) -> Option<Defect> {
    let never = |why: &str, fix: Option<&str>| found(DefectKind::NeverMatches, why, fix.map(with));
    match command {
        _ if content == ":*" => never("`:*` needs a command before it", None),
        CommandPattern::Exact(text) | CommandPattern::Prefix(text) if text.trim() != text => {
            let fix =
                if content.ends_with(":*") { format!("{} *", text.trim()) } else { text.trim().to_owned() };
            never("no command starts or ends with a space", Some(&fix))
        }
        CommandPattern::Prefix(prefix) if content.ends_with(":*") && prefix.contains('*') => {
            never("before a final `:*`, a star is only a star", Some(&format!("{prefix} *")))
        }
        _ if content.split(' ').next().is_some_and(|first| first.ends_with(":*"))
            && content.contains(' ') =>
        {
            never("`:*` is a wildcard only at the end", Some(&content.replacen(":*", " *", 1)))
        }
        _ if is_bash => crate::slips::in_command(content)
            .and_then(|(why, fixes)| found(DefectKind::NeverMatches, why, fixes.iter().map(|fix| with(fix)))),
        _ => None,
    }
}

fn path_defect(path: &PathPattern, content: &str, with: &dyn Fn(&str) -> String) -> Option<Defect> {
    let never =
        |why: &str, fix: Option<String>| found(DefectKind::NeverMatches, why, fix.as_deref().map(with));
    let has =
        |name: &str| path.segments.iter().any(|segment| matches!(segment, Segment::Name(own) if own == name));
    if content.starts_with(' ') {
        never("the space is taken for part of the name", Some(content.trim().to_owned()))
    } else if let Some(rest) = ["$HOME/", "${HOME}/"].iter().find_map(|home| content.strip_prefix(home)) {
        never("variables are not expanded in a path", Some(format!("~/{rest}")))
    } else if let Some(rest) = ["$CLAUDE_PROJECT_DIR/", "${CLAUDE_PROJECT_DIR}/", "$PWD/"]
        .iter()
        .find_map(|project| content.strip_prefix(project))
    {
        never("variables are not expanded in a path", Some(format!("./{rest}")))
    } else if let Some(choices) = first_braces(content) {
        found(
            DefectKind::NeverMatches,
            "braces are not expanded in a path",
            choices.iter().map(|choice| with(choice)),
        )
    } else if has("..") {
        never("`..` matches nothing; start the path with `//` or `~/`", None)
    } else if path.segments.is_empty() || content == "." || content == "~" {
        never(
            "a folder's own name is needed, or `**` for all in it",
            Some(format!("{}/**", content.strip_suffix('/').unwrap_or(content))),
        )
    } else if has(".") {
        let fix = content.replacen("!./", "!", 1).replace("/./", "/");
        never("`./` is understood only at the very start", Some(fix.trim_end_matches("/.").to_owned()))
    } else if path.negated && has("~") {
        never("`!` takes back only relative patterns", None)
    } else if let Some(start) = content.strip_suffix(":*") {
        never(
            "`:*` is a wildcard only in a command",
            Some(if start.ends_with('*') { start.to_owned() } else { format!("{start}*") }),
        )
    } else if content
        .split('\\')
        .skip(1)
        .any(|after| after.starts_with(|next: char| next.is_alphanumeric() || next == '.'))
    {
        let fix = match content.split_once(":\\") {
            Some((drive, rest)) if path.anchor == Anchor::Current && drive.len() == 1 => {
                format!("//{}/{rest}", drive.to_lowercase())
            }
            _ => content.to_owned(),
        };
        never("a backslash does not part folders", Some(fix.replace('\\', "/")))
    } else {
        None
    }
}

/// The texts that the first `{a,b}` stands for, if there is one of modest size.
fn first_braces(content: &str) -> Option<Vec<String>> {
    let (before, rest) = content.split_once('{')?;
    let (choices, after) = rest.split_once('}').filter(|(choices, _)| choices.contains(','))?;
    let few = content.matches(',').count() <= 24;
    Some(
        choices
            .split(',')
            .filter(|_| few)
            .map(|choice| format!("{before}{}{after}", choice.trim()))
            .collect(),
    )
}
