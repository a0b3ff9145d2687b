//! Options that narrow a walk. What can't be followed exactly leaves the walk wider.

use sayso_shell::Arg;

use super::Reading;
use crate::Walk;
use crate::schema::Kind;

/// Each path gets a copy of the walk, so its size is bounded. Past the bound the walk is wider.
const MAX_GLOBS: usize = 64;
const MAX_GLOB_BYTES: usize = 255;

/// ripgrep's file types that are nothing but these globs.
const FILE_TYPES: &str = include_str!("../../catalog/file-types.txt");

pub fn is_filter(kind: Kind) -> bool {
    use Kind::*;
    matches!(kind, Include | Exclude | ExcludeFile | ExcludeDir | Glob | Type | Extension | Depth)
}

/// Globs on whole paths, which start at the folder where the command works.
#[derive(Clone, Default)]
pub struct PathFilters {
    pub include: Vec<String>,
    pub exclude: Vec<String>,
}

impl Reading<'_> {
    /// The walk under each of these paths.
    pub fn walk_under(&self, roots: &[Arg]) -> Walk {
        let mut walk = self.walk.clone();
        let root = match roots {
            [Arg::Literal(root)] => plain_folder(root),
            _ => None,
        };
        let mut unfiltered = self.unfiltered;
        for glob in &self.path_filters.exclude {
            match seen_from(root, glob) {
                Seen::As(glob) => {
                    // With all that is in it left out, the folder need not be entered.
                    let folder = glob.strip_suffix("/**").filter(|folder| !folder.is_empty());
                    walk.exclude.extend(folder.map(|folder| format!("{folder}/")));
                    walk.exclude.push(glob);
                }
                Seen::Elsewhere => {}
                Seen::Unclear => {
                    walk.exclude.extend(glob.starts_with("**/").then(|| glob.clone()));
                    walk.approximate = true;
                }
            }
        }
        for glob in &self.path_filters.include {
            match seen_from(root, glob) {
                Seen::As(glob) => walk.include.push(glob),
                Seen::Elsewhere | Seen::Unclear => unfiltered = true,
            }
        }
        if unfiltered {
            walk.approximate = true;
            walk.include.clear();
            if std::mem::take(&mut walk.include_overrides) {
                (walk.skips_hidden, walk.skips_ignored) = (false, false);
            }
        }
        walk
    }

    /// The word, if the walk has room for one more glob of its size.
    pub fn usable_glob<'g>(&self, arg: &'g Arg) -> Option<&'g str> {
        let (walk, paths) = (&self.walk, &self.path_filters);
        let lists = [&walk.include, &walk.exclude, &walk.exclude_files, &paths.include, &paths.exclude];
        let has_room = lists.iter().map(|list| list.len()).sum::<usize>() < MAX_GLOBS;
        arg.literal().filter(|text| has_room && (1..=MAX_GLOB_BYTES).contains(&text.len()))
    }

    pub(super) fn filter(&mut self, kind: Kind, arg: &Arg) {
        let text = self.usable_glob(arg);
        let walk = &mut self.walk;
        let is_name = |text: &&str| !text.is_empty() && !text.contains(['/', '{']);
        let name = text.filter(is_name);
        match kind {
            Kind::Depth => {
                walk.max_depth = text.and_then(|text| text.parse().ok());
                walk.approximate |= walk.max_depth.is_none();
            }
            Kind::Exclude | Kind::ExcludeFile => {
                let list = if kind == Kind::Exclude { &mut walk.exclude } else { &mut walk.exclude_files };
                list.extend(name.map(str::to_owned));
                walk.approximate |= name.is_none();
            }
            Kind::ExcludeDir => {
                let name = text.map(|text| text.trim_end_matches('/')).filter(is_name);
                walk.exclude.extend(name.map(|name| format!("{name}/")));
                walk.approximate |= name.is_none();
            }
            Kind::Glob if arg.prefix().starts_with('!') => {
                let globs = text.and_then(|text| alternatives(&text[1..]));
                walk.approximate |= globs.is_none();
                for glob in globs.unwrap_or_default() {
                    if names_path(&glob) { &mut self.path_filters.exclude } else { &mut walk.exclude }
                        .push(glob);
                }
            }
            Kind::Glob => {
                // The last glob that matches wins, even over ignore files.
                walk.approximate |= !walk.exclude.is_empty() || !self.path_filters.exclude.is_empty();
                walk.exclude.clear();
                self.path_filters.exclude.clear();
                walk.include_overrides = true;
                self.include(text.and_then(alternatives));
            }
            Kind::Type => {
                // A file of the type is searched even if it is hidden.
                walk.include_overrides |= walk.skips_hidden;
                let globs = FILE_TYPES.lines().find_map(|line| line.strip_prefix(name?)?.strip_prefix(": "));
                self.include(globs.map(|globs| globs.split(' ').map(str::to_owned).collect()));
            }
            Kind::Extension => {
                self.include(name.map(|name| vec![format!("*.{}", name.trim_start_matches('.'))]))
            }
            _ => {
                // In grep the last match wins, and after a leading --exclude a file that matches nothing is read.
                self.unfiltered |= walk.include.is_empty() && !walk.exclude_files.is_empty();
                walk.approximate |= !walk.exclude_files.is_empty();
                walk.exclude_files.clear();
                self.include(text.filter(|text| !text.contains('/')).and_then(alternatives));
            }
        }
    }

    fn include(&mut self, globs: Option<Vec<String>>) {
        self.unfiltered |= globs.is_none();
        for glob in globs.unwrap_or_default() {
            if names_path(&glob) { &mut self.path_filters.include } else { &mut self.walk.include }
                .push(glob);
        }
    }
}

fn names_path(glob: &str) -> bool {
    glob.trim_end_matches('/').contains('/')
}

/// A folder under the current one, without `./` and a last `/`. The current one is empty.
fn plain_folder(root: &str) -> Option<&str> {
    let folder = root.trim_start_matches("./").trim_end_matches('/');
    let is_plain = folder.split('/').all(|name| !matches!(name, "" | "." | ".."));
    if is_plain { Some(folder) } else { matches!(root, "." | "./").then_some("") }
}

/// What a glob on whole paths means under one folder.
enum Seen {
    As(String),
    Elsewhere,
    Unclear,
}

fn seen_from(root: Option<&str>, glob: &str) -> Seen {
    let is_literal = |name: &str| !name.contains(['*', '?', '[', '\\']);
    let Some(root) = root else { return Seen::Unclear };
    if let Some(rest) = glob.strip_prefix("**/") {
        // The folder's own path must take no part in the match.
        let first = rest.split('/').next().unwrap_or_default();
        let is_apart = root.is_empty()
            || !names_path(rest)
            || is_literal(first) && root.split('/').all(|name| name != first);
        return if is_apart { Seen::As(glob.to_owned()) } else { Seen::Unclear };
    }
    let mut rest = glob.strip_prefix('/').unwrap_or(glob);
    for name in root.split_terminator('/') {
        let (first, after) = rest.split_once('/').unwrap_or((rest, ""));
        match first {
            _ if !is_literal(first) => return Seen::Unclear,
            _ if first != name => return Seen::Elsewhere,
            _ if after.is_empty() => return Seen::Unclear,
            _ => rest = after,
        }
    }
    Seen::As(format!("/{rest}"))
}

/// `*.{a,b}` as `*.a` and `*.b`.
pub fn alternatives(glob: &str) -> Option<Vec<String>> {
    let mut globs = vec![String::new()];
    let mut rest = glob;
    while let Some((head, tail)) = rest.split_once('{') {
        let (choices, tail) = tail.split_once('}').filter(|(choices, _)| !choices.contains('{'))?;
        globs = globs
            .iter()
            .flat_map(|glob| choices.split(',').map(move |choice| format!("{glob}{head}{choice}")))
            .collect();
        if globs.len() > MAX_GLOBS || head.contains(['\\', '[']) {
            return None;
        }
        rest = tail;
    }
    Some(globs.into_iter().map(|glob| glob + rest).collect())
}
