//! The caches and registries of the project's toolchains, from `toolchains.toml`.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::path::{Path, PathBuf};

use sayso_policy::sandbox::{List, address};
use sayso_policy::{paths, platform, read_text};
use sayso_tasks::files::file_name;
use serde::Deserialize;

use super::Proposal;
use crate::Origin;
use crate::project::Layout;

const LOCKFILE_LIMIT: u64 = 64 << 20;

#[derive(Deserialize)]
struct Table {
    toolchain: Vec<Toolchain>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Toolchain {
    files: Vec<String>,
    unless: Vec<String>,
    caches: Vec<String>,
    domains: Vec<String>,
    sources: BTreeMap<String, Vec<String>>,
    outside: Vec<String>,
    reads: Vec<String>,
    note: Option<String>,
}

impl Proposal<'_> {
    /// Returns the text of the registry settings, which may name variables that a download needs.
    pub(super) fn add_toolchains(&mut self, layout: &Layout) -> String {
        let table: Table = toml::from_str(include_str!("toolchains.toml")).expect("a test reads the table");
        let places = self.policy.places();
        let mut settings = String::new();
        for toolchain in &table.toolchain {
            let is_its_own = |entry: &&PathBuf| toolchain.files.iter().any(|name| name == file_name(entry));
            let found: Vec<&PathBuf> = layout.entries.iter().filter(is_its_own).collect();
            let Some(first) = found.first().filter(|_| !toolchain.unless.iter().any(|name| layout.has(name)))
            else {
                continue;
            };
            let origin = || Origin::File(places.shorten(first).into());
            let known = self.settings.len();
            for cache in toolchain.caches.iter().filter_map(|written| choose(written)) {
                let folder = paths::expand(
                    &places.home,
                    &places.project,
                    cache.replace("{uid}", &platform::user_id().to_string()),
                );
                self.entry(List::AllowWrite, &self.spell(&folder), origin(), "cache");
            }
            self.notes.extend(toolchain.note.clone().filter(|_| self.settings.len() > known));
            toolchain.domains.iter().for_each(|host| self.domain(host, 443, origin(), "registry"));
            toolchain.outside.iter().for_each(|program| self.exclude(program, origin()));
            for pattern in
                toolchain.reads.iter().filter(|pattern| self.hides(Path::new(pattern))).collect::<Vec<_>>()
            {
                self.entry(List::AllowRead, pattern, origin(), "public certificates");
            }
            let folders: BTreeSet<&Path> = found.iter().filter_map(|file| file.parent()).collect();
            for (source, words) in &toolchain.sources {
                for folder in folders.iter().copied().chain([&*places.project]) {
                    settings += &self.add_source(source, words, folder).unwrap_or_default();
                }
            }
        }
        settings
    }

    /// Adds the addresses in a file or a variable. Returns its lines that use a variable.
    fn add_source(&mut self, source: &str, words: &[String], folder: &Path) -> Option<String> {
        let places = self.policy.places();
        let chosen = choose(source)?;
        let file = paths::expand(&places.home, folder, &chosen);
        let (text, origin) = match chosen.contains("://") {
            true => (chosen, Origin::Machine),
            false => (read_text(&file, LOCKFILE_LIMIT).ok()?, Origin::File(places.shorten(&file).into())),
        };
        let is_wanted = |line: &&str| {
            !line.trim_start().starts_with(['#', ';']) && words.iter().any(|word| line.contains(word))
        };
        let hosts: BTreeSet<_> = text.lines().filter(is_wanted).flat_map(addresses).collect();
        for (host, port) in &hosts {
            self.domain(host, *port, origin.clone(), "packages come from there");
        }
        let note = format!(
            "{origin} names a registry, but a deny rule hides the file, so the default registry would be used. \
             `--let-code-read {origin}` opens it."
        );
        if !hosts.is_empty() && self.hides(&file) && !self.notes.contains(&note) {
            self.notes.push(note);
        }
        Some(text.lines().filter(|line| line.contains("${")).collect())
    }
}

/// The first of the alternatives that applies here, with its variable filled in.
fn choose(written: &str) -> Option<String> {
    written.split(" | ").find_map(|choice| {
        if let Some(path) = choice.strip_prefix("macos:") {
            return cfg!(target_os = "macos").then(|| path.to_owned());
        }
        let Some(rest) = choice.strip_prefix('$') else { return Some(choice.to_owned()) };
        let (name, below) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        env::var(name)
            .ok()
            .filter(|value| value.starts_with('/') || value.contains("://"))
            .map(|it| it + below)
    })
}

/// The web addresses in a line, as hosts and ports. A password in one is left behind.
fn addresses(line: &str) -> impl Iterator<Item = (String, u16)> {
    let words = line.split(|it: char| it.is_whitespace() || "\"',|{}".contains(it));
    words.filter_map(|word| address(&word[word.find("https://").or_else(|| word.find("http://"))?..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_cache_is_a_way_out() {
        let table: Table = toml::from_str(include_str!("toolchains.toml")).unwrap();
        let places = sayso_policy::Places::new("/home/dev", "/home/dev/project");
        let choices = table.toolchain.iter().flat_map(|it| &it.caches).flat_map(|it| it.split(" | "));
        for cache in choices.filter_map(|choice| choice.trim_start_matches("macos:").strip_prefix("~/")) {
            assert_eq!(sayso_policy::sandbox::way_out(&places.home.join(cache), &places), None, "{cache}");
        }
    }

    #[test]
    fn addresses_lose_their_passwords_and_paths() {
        let found = |line| addresses(line).collect::<Vec<_>>();
        assert_eq!(found("registry=https://me:word@a.test:8443/npm/"), [("a.test".to_owned(), 8443)]);
        assert_eq!(found(r#"source = "git+https://b.test/x?rev=1#2""#), [("b.test".to_owned(), 443)]);
        assert_eq!(found("GOPROXY=http://a.test,https://b.test|direct").len(), 2);
    }
}
