//! curl and wget: where a download is saved, and whether the request is a plain `GET`.

use sayso_shell::{Arg, Shape};

use crate::reading::Reading;
use crate::schema::Trait;
use crate::{Class, Effect, Get, PathUse, words};

pub fn curl(reading: &mut Reading) {
    reading.assign_operands();
    if let Some(folder) = reading.out.values("--output-dir").last() {
        let paths: Vec<Arg> =
            reading.out.values("--output").map(|path| words::concat(folder, "/", path)).collect();
        paths.into_iter().for_each(|path| reading.touch(path, PathUse::Write, false));
    }
    if reading.out.has("--remote-name") || reading.out.has("--remote-name-all") {
        save(reading, "--output-dir");
    }
    // `%output{file}` sends the rest of the format to that file.
    let may_write = |format: &Arg| format.literal().is_none_or(|text| text.contains("%output{"));
    if reading.out.values("--write-out").any(may_write) {
        reading.doubt();
    }
    let out = &reading.out;
    let follows_redirects = out.has("--location");
    let avoids_proxy = out.values("--noproxy").last().and_then(Arg::literal) == Some("*");
    reading.out.get = plain_urls(reading).map(|urls| Get { urls, follows_redirects, avoids_proxy });
}

pub fn wget(reading: &mut Reading) {
    if !reading.out.has("--output-document") && !reading.out.has("--spider") {
        save(reading, "--directory-prefix");
    }
    let out = &reading.out;
    let follows_redirects = out.values("--max-redirect").last().and_then(Arg::literal) != Some("0");
    let avoids_proxy = out.has("--no-proxy");
    reading.out.get = plain_urls(reading).map(|urls| Get { urls, follows_redirects, avoids_proxy });
}

/// The URLs, if the command does nothing but ask for them.
fn plain_urls(reading: &Reading) -> Option<Vec<String>> {
    let out = &reading.out;
    let only_gets = reading
        .scan
        .options
        .iter()
        .all(|given| given.spec.is_some_and(|spec| spec.traits().any(|fact| fact == Trait::Get)));
    let only_writes =
        out.effects.iter().all(|effect| matches!(effect, Effect::Path { access: PathUse::Write, .. }));
    // A header can name another method, and a line break starts another request.
    let is_plain = |value: &Arg| {
        value
            .literal()
            .is_some_and(|text| !text.contains(['\r', '\n']) && !text.to_ascii_lowercase().contains("method"))
    };
    let mut sent = ["--header", "--user-agent", "--request"].into_iter().flat_map(|name| out.values(name));
    let is_get =
        out.understood && out.class == Class::Fetches && only_gets && only_writes && sent.all(is_plain);
    let urls: Vec<String> =
        out.operands.iter().chain(out.values("--url")).map(web_url).collect::<Option<_>>()?;
    (is_get && !urls.is_empty()).then_some(urls)
}

fn web_url(word: &Arg) -> Option<String> {
    let text = word.literal()?;
    let (scheme, rest) = text.split_once("://").unwrap_or(("http", text));
    let host = rest.split(['/', '?', '#']).next()?;
    // Without a scheme, curl guesses it from a name such as `ftp.`, and wget reads `host:path` as FTP.
    let is_guessed = rest.len() == text.len()
        && !(["localhost", "127.0.0.1", "[::1]"].iter()).any(|name| {
            let port = host.strip_prefix(name);
            port.is_some_and(|port| port.is_empty() || port.strip_prefix(':').is_some_and(words::is_number))
        });
    // curl expands braces and brackets, and parsers differ on the rest.
    let is_odd = |c: char| "{}[]\\".contains(c) || c.is_whitespace() || c.is_control();
    let is_plain = !rest.strip_prefix("[::1]").unwrap_or(rest).contains(is_odd)
        && host.is_ascii()
        && !host.is_empty()
        && !host.contains(['@', '%']);
    (matches!(scheme, "http" | "https") && is_plain && !is_guessed).then(|| format!("{scheme}://{rest}"))
}

fn save(reading: &mut Reading, folder_option: &str) {
    let out = &reading.out;
    let folder = out.values(folder_option).last().cloned().unwrap_or_else(|| ".".into());
    let paths = out.operands.iter().chain(out.values("--url")).map(|url| {
        let path = words::suffix(url).split(['?', '#']).next().unwrap_or_default();
        let name = match path.split_once("://").map_or(path, |(_, rest)| rest).rsplit_once('/') {
            Some((_, name)) if !name.is_empty() => name.into(),
            _ if url.literal().is_some() => "index.html".into(),
            _ => words::concat(&Arg::unknown(Shape::Text, false), "", &path.into()),
        };
        words::concat(&folder, "/", &name)
    });
    for path in paths.collect::<Vec<_>>() {
        reading.touch(path, PathUse::Write, false);
    }
}
