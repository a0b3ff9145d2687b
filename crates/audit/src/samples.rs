//! Calls that a rule matches, made harmless enough to print.

use std::path::PathBuf;

use sayso_engine::{Call, MemoryDisk};
use sayso_policy::{Anchor, CommandPattern, Places, Policy, Rule, Segment, Specifier, tools};
use sayso_programs::{Catalog, Class, Effect, Invocation};
use sayso_shell::Arg;

use crate::containment::{anchor_folder, is_negation, is_parameter};

/// Stands for a file, a remote or a tool that does not exist.
pub const PLACEHOLDER: &str = "sayso-example";

/// A disk with nothing on it but the policy's working directories, so that examples hold on any machine.
pub fn bare_disk(policy: &Policy) -> MemoryDisk {
    let mut disk = MemoryDisk::default();
    for folder in policy.additional_directories() {
        disk.add_directory(folder);
    }
    disk
}

pub fn describe(catalog: &Catalog, words: &[String]) -> Invocation {
    catalog.describe(&words.iter().map(|word| Arg::from(word.as_str())).collect::<Vec<_>>())
}

/// Words as a line for a shell, quoted only where that is needed.
pub fn line(words: &[String]) -> String {
    let is_plain = |word: &str| word.chars().all(|c| c.is_ascii_alphanumeric() || "-_=+./:@,~".contains(c));
    let quote = |word: &String| match shlex::try_quote(word) {
        Ok(quoted) if word.is_empty() || !is_plain(word) => quoted.into_owned(),
        _ => word.clone(),
    };
    words.iter().map(quote).collect::<Vec<_>>().join(" ")
}

/// A text that the pattern matches, with the placeholder for each star but a final, separate one.
pub fn command(pattern: &CommandPattern) -> String {
    match pattern {
        CommandPattern::Exact(text) | CommandPattern::Prefix(text) => text.clone(),
        CommandPattern::Wildcard(pieces) => {
            let texts: Vec<&str> = pieces.iter().map(|piece| piece.text.as_str()).collect();
            let fill = |pair: &[&str]| {
                let ends_word = pair[0].ends_with(char::is_alphanumeric) && pair[1].is_empty();
                format!("{}{}", pair[0], if ends_word { "" } else { PLACEHOLDER })
            };
            texts.windows(2).map(fill).collect::<String>() + texts[texts.len() - 1]
        }
    }
}

/// The words to add to a command so that running it would do nothing. `None` if no words are sure to.
pub fn disarming(catalog: &Catalog, words: &[String]) -> Option<&'static [&'static str]> {
    let invocation = describe(catalog, words);
    let is_made_up = |arg: &Arg| arg.prefix().contains("example");
    let touches_only_made_up = |invocation: &Invocation| {
        invocation.effects.iter().all(|effect| match effect {
            Effect::Path { arg, .. } | Effect::MaybePath(arg) => is_made_up(arg),
            Effect::Runs(run) => run.argv.first().is_some_and(is_made_up),
            Effect::Code(_) | Effect::Task { .. } => false,
        })
    };
    if invocation.known
        && invocation.class == Class::Reads
        && !invocation.runs_more()
        && !invocation.prints_secrets
    {
        Some(&[])
    } else if !invocation.subcommands.is_empty() {
        // git refuses a command that lacks the option; npm and its like would pass over it.
        let option: &[&str] = if invocation.program == "git" { &["--dry-run"] } else { &["--help"] };
        (!invocation.runs_more() || invocation.operands.is_empty()).then_some(option)
    } else if invocation.class == Class::Fetches && invocation.operands.is_empty() {
        Some(&["example.com"])
    } else if !invocation.effects.is_empty() && touches_only_made_up(&invocation) {
        Some(&[])
    } else {
        let longer = describe(catalog, &[words, &[PLACEHOLDER.to_owned()]].concat());
        let is_lookup = words == ["command", "-v"];
        let takes_target =
            is_lookup || longer.known && !longer.effects.is_empty() && touches_only_made_up(&longer);
        let is_aimless = invocation.operands.iter().all(is_made_up) || invocation.class <= Class::Builds;
        if takes_target {
            Some(&[PLACEHOLDER])
        } else {
            (is_aimless || !invocation.known).then_some(&["--help"])
        }
    }
}

/// `command` with [`disarming`] words at its end.
pub fn disarmed(catalog: &Catalog, command: &str) -> Option<String> {
    if command.contains(['|', ';', '&', '>', '<', '`', '\n']) || command.contains("$(") {
        return None;
    }
    let more = disarming(catalog, &shlex::split(command)?)?;
    Some([&[command], more].concat().join(" "))
}

pub fn is_disarmed(catalog: &Catalog, command: &str) -> bool {
    let is_same = |disarmed: String| disarmed == command || command.ends_with(&disarmed[command.len()..]);
    disarmed(catalog, command).is_some_and(is_same)
}

/// A path that the rule matches: from the project where it lies in it, from `~`, or absolute.
pub fn path(rule: &Rule, places: &Places) -> Option<String> {
    let pattern = rule.pattern.path().filter(|_| !is_negation(rule))?;
    let content = rule.pattern.content.as_deref()?.trim_end();
    let written = content.split('/').filter(|name| !matches!(*name, "" | "." | "~" | "**"));
    let mut path = match pattern.anchor {
        Anchor::Root if pattern.segments.first() == Some(&Segment::AnyDepth) && rule.verdict.restricts() => {
            places.project.clone()
        }
        _ => anchor_folder(pattern, rule, places).to_owned(),
    };
    path.extend(written.map(name));
    if content.ends_with("**") || pattern.folders_only {
        path.push(PLACEHOLDER);
    }
    Some(places.shorten(&path))
}

fn name(pattern: &str) -> String {
    let (mut name, mut rest) = (String::new(), pattern.chars());
    while let Some(character) = rest.next() {
        match character {
            '*' if name.is_empty() || name.ends_with('.') => {
                name.push_str(if name.is_empty() { PLACEHOLDER } else { "x" })
            }
            '*' => {}
            '?' => name.push('x'),
            '\\' => name.extend(rest.next()),
            '[' => {
                name.extend(rest.next());
                rest.find(|&character| character == ']');
            }
            plain => name.push(plain),
        }
    }
    name
}

/// The absolute form of what [`path`] gives.
pub fn absolute(path: &str, places: &Places) -> PathBuf {
    sayso_policy::paths::expand(&places.home, &places.project, path)
}

/// A call that the rule matches. A command is as the rule writes it, so not yet harmless.
pub fn call(rule: &Rule, places: &Places) -> Option<Call> {
    let pattern = &rule.pattern;
    let tool = match tools::mcp_parts(&pattern.tool) {
        Some((_, None)) => format!("{}__example_tool", pattern.tool.replace('*', "example")),
        Some(_) => pattern.tool.replace('*', "example_tool"),
        None => (*tools::KNOWN.iter().find(|tool| pattern.names_tool(tool))?).to_owned(),
    };
    let content = match (&pattern.specifier, tool.as_str()) {
        _ if is_parameter(rule) => {
            return tool.starts_with("mcp__").then(|| Call::parse(&rule.text.replace('*', "example")));
        }
        (Specifier::Malformed, _) => return None,
        (Specifier::Command(pattern), _) => command(pattern),
        (Specifier::Path(_), _) => path(rule, places)?,
        (Specifier::Domain(domain), _) if domain.0 != "*" => {
            format!("https://{}/", domain.0.replace('*', "example"))
        }
        (Specifier::Name, _) => pattern.content.as_deref()?.trim_end_matches([':', ' ', '*']).to_owned(),
        (_, "WebFetch") => "https://example.com/".to_owned(),
        (_, "Bash" | "PowerShell" | "Monitor") => "sh -c id".to_owned(),
        (_, "Read" | "Edit" | "Write") => format!("~/{PLACEHOLDER}"),
        _ => PLACEHOLDER.to_owned(),
    };
    Some(Call::new(&tool, &content))
}

/// The same, or nothing where the call would do harm.
pub fn harmless_call(rule: &Rule, places: &Places, catalog: &Catalog) -> Option<Call> {
    let call = call(rule, places)?;
    let Some(pattern) = rule.pattern.command() else { return Some(call) };
    let command = disarmed(catalog, call.content()?).filter(|command| pattern.matches(command))?;
    Some(Call::new(&call.tool, &command))
}
