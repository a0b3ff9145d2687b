//! Defects in what stands between a rule's parentheses.

use super::{Defect, DefectKind, found};
use crate::{Anchor, CommandPattern, PathPattern, Pattern, Segment, Specifier, Verdict, host_of, tools};

pub(super) fn content_defect(pattern: &Pattern, written: &str, verdict: Verdict) -> Option<Defect> {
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
        _ if is_bash && super::slips::is_fragment(content) => found(
            DefectKind::Fragment,
            "it is a piece of a longer shell line, and is never matched by itself",
            None,
        ),
        _ if is_bash => super::slips::in_command(content)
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
