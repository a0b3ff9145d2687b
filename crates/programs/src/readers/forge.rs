//! `gh` and `glab`: whether an API call only reads, and whether an argument names another host.

use sayso_shell::{Arg, Shape};

use crate::reading::Reading;
use crate::{Class, words};

const OWN_HOSTS: [&str; 3] = ["github.com", "api.github.com", "gitlab.com"];

pub fn read(reading: &mut Reading) {
    reading.assign_operands();
    let out = &reading.out;
    let is_api = out.subcommands == ["api"];
    let is_repository = out.subcommands.first().is_some_and(|name| name == "repo");
    // Words that split may come to nothing, and then a later one is the first.
    let leading = out.operands.iter().take_while(|word| words::splits(word)).count() + 1;
    let elsewhere = out.values("--repo").any(|name| names_other_host(name, true))
        || out.operands.iter().take(leading).any(|first| names_other_host(first, is_repository));
    if elsewhere {
        reading.raise(Class::Fetches);
    }
    if is_api {
        read_request(reading);
    }
}

/// A repository is `OWNER/NAME`, `HOST/OWNER/NAME` or a URL. Any other word names a host only as a URL.
fn names_other_host(arg: &Arg, is_repository: bool) -> bool {
    let text = arg.prefix();
    let is_own = |rest: &str| rest.split_once('/').is_some_and(|(host, _)| OWN_HOSTS.contains(&host));
    if let Some((_, rest)) = text.split_once("://") {
        return !is_own(rest);
    }
    if words::is_free_text(arg) && (is_repository || !text.contains('/')) {
        return true;
    }
    is_repository && (text.contains(':') || text.matches('/').count() > 1 && !is_own(text))
}

fn read_request(reading: &mut Reading) {
    for option in reading.out.options.iter_mut().filter(|option| option.name == "--method") {
        if let Some(Arg::Literal(method)) = &mut option.value {
            method.make_ascii_uppercase();
        }
    }
    let out = &reading.out;
    let fields: Vec<&Arg> = out.values("--raw-field").chain(out.values("--field")).collect();
    let has_body = !fields.is_empty() || out.has("--input");
    let method =
        out.values("--method").last().map_or(Some(if has_body { "POST" } else { "GET" }), Arg::literal);
    let is_graphql = out.operands.first().and_then(Arg::literal).is_some_and(|path| path == "graphql");
    let reads = match method {
        Some("GET" | "POST") if is_graphql => fields.iter().all(|field| is_no_mutation(field)),
        Some("GET" | "HEAD") => true,
        _ => false,
    };
    let sends_file = out.has("--input") || !out.effects.is_empty();
    let overrides =
        |header: &Arg| header.literal().is_none_or(|text| text.to_ascii_lowercase().contains("override"));
    if !reads || out.values("--header").any(overrides) || sends_file {
        reading.raise(Class::Publishes);
    }
    if !reads && has_body {
        reading.imply("--method", Some("POST".into()));
    }
}

/// Whether the field is a variable, or a query that can be seen to hold no mutation.
fn is_no_mutation(field: &Arg) -> bool {
    let Some((name, value)) = words::split_once(field, '=') else { return false };
    let is_visible = match &value {
        Arg::Literal(text) => !text.starts_with('@'),
        Arg::Unknown(unknown) => unknown.shape == Shape::Number,
    };
    name != "query" || is_visible && !value.to_string().to_ascii_lowercase().contains("mutation")
}
