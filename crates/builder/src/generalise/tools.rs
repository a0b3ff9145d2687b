//! Rules for what is not a command: changes to files, fetches, MCP tools and the other tools.

use std::net::IpAddr;
use std::path::Path;

use sayso_engine::Call;
use sayso_policy::{Pattern, Places, host_of, secrets, tools};

use super::{Basis, Caution, Lesson, names};

/// Folders whose files are run by name, by tasks and hooks.
const SCRIPT_FOLDERS: [&str; 8] =
    ["bin", "ci", "hack", "hooks", "mise-tasks", "node_modules", "script", "scripts"];
/// Anything else at the top of a project may define its tasks.
const PROSE_ENDINGS: [&str; 4] = ["md", "rst", "adoc", "mdx"];
const INSTRUCTIONS: [&str; 3] = ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"];
/// Anyone can read what is sent to these, or have them lead anywhere.
const OPEN_HOSTS: [&str; 13] = [
    "bit.ly",
    "localhost",
    "local",
    "internal",
    "ngrok.io",
    "ngrok.app",
    "ngrok-free.app",
    "pastebin.com",
    "pipedream.net",
    "r.jina.ai",
    "tinyurl.com",
    "trycloudflare.com",
    "webhook.site",
];

/// For a change to `path`: its folder at the top of the project, or else the folder below that.
pub fn edit(path: &Path, places: &Places) -> Lesson {
    let Ok(inside) = path.strip_prefix(&places.project) else {
        return Lesson::keep(
            format!("Edit {}", places.shorten(path.parent().unwrap_or(path))),
            Caution::Outside,
        );
    };
    let names: Vec<_> = inside.iter().map(|name| name.to_string_lossy()).collect();
    let (Some(top), Some(file)) = (names.first(), names.last()) else { return Lesson::Nothing };
    let keep = |why| Lesson::keep(format!("Edit {top}"), why);
    if secrets::secret_file(file).is_some() {
        return Lesson::keep(format!("Edit {file}"), Caution::Secret);
    }
    let is_prose =
        inside.extension().is_some_and(|ending| PROSE_ENDINGS.iter().any(|prose| ending == *prose));
    let configures = match names.len() {
        1 => !is_prose || INSTRUCTIONS.contains(&&**top),
        _ => SCRIPT_FOLDERS.contains(&&**top),
    };
    if configures || top.starts_with('.') {
        return keep(Caution::Configures);
    }
    let is_plain =
        |name: &&std::borrow::Cow<str>| name.chars().all(|c| c.is_alphanumeric() || "-_.@+".contains(c));
    let plain: Vec<&str> = names.iter().take_while(is_plain).map(|name| &**name).collect();
    let rule = |depth: usize| {
        let rest = if depth < names.len() { "/**" } else { "" };
        Pattern::spell("Edit", &format!("/{}{rest}", plain[..depth].join("/")))
    };
    let rules: Vec<String> = (1..=plain.len().min(2)).map(rule).collect();
    if rules.is_empty() {
        keep(Caution::TooWide)
    } else {
        Lesson::Allow(super::Candidate { rules, basis: Basis::Consent })
    }
}

/// For a call that is about neither a command nor a file.
pub fn other(call: &Call) -> Lesson {
    let tool = call.tool.as_str();
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || "-_:.".contains(c));
    match (tool, call.content()) {
        ("WebFetch", Some(url)) => fetch(url),
        ("WebSearch", _) => Lesson::allow(tool.to_owned(), Basis::Consent),
        ("Skill", Some(name)) if is_name(name) => match names::of_command(name) {
            Some(why) => Lesson::keep(call.to_string(), why),
            None => Lesson::allow(
                call.to_string(),
                Basis::Review("the skill's instructions were not read".into()),
            ),
        },
        ("PowerShell", _) => Lesson::keep(tool, Caution::Unreadable),
        _ => match tools::mcp_parts(tool).filter(|_| is_name(tool)) {
            Some((_, Some(name))) => match names::of_mcp_tool(name) {
                Some(why) => Lesson::keep(tool, why),
                None => {
                    let why = "judged by its name; `sayso mcp` asks the server";
                    Lesson::allow(tool.to_owned(), Basis::Review(why.into()))
                }
            },
            _ => Lesson::keep(tool, Caution::TooWide),
        },
    }
}

fn fetch(url: &str) -> Lesson {
    let Some(host) = host_of(url).filter(|host| !host.contains('*')) else {
        return Lesson::keep("WebFetch", Caution::Unreadable);
    };
    let is_under =
        |open: &str| host.strip_suffix(open).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    let is_address = host.parse::<IpAddr>().is_ok() || !host.contains('.') || host.starts_with('[');
    if is_address || OPEN_HOSTS.into_iter().any(is_under) {
        return Lesson::keep(format!("WebFetch {host}"), Caution::Network);
    }
    Lesson::allow(format!("WebFetch(domain:{host})"), Basis::Consent)
}
