//! Rules for what is neither a command nor a file: fetches, MCP tools and the other tools.

use std::net::IpAddr;

use sayso_engine::Call;
use sayso_policy::{host_of, tools};

use super::{Basis, Caution, Lesson, names};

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
