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

impl Reading<'_> {
    pub fn current_walk(&self) -> Walk {
        let mut walk = self.walk.clone();
        if self.unfiltered {
            walk.approximate = true;
            walk.include.clear();
            if std::mem::take(&mut walk.include_overrides) {
                (walk.skips_hidden, walk.skips_ignored) = (false, false);
            }
        }
        walk
    }

    pub(super) fn filter(&mut self, kind: Kind, arg: &Arg) {
        let walk = &mut self.walk;
        let has_room = walk.include.len() + walk.exclude.len() + walk.exclude_files.len() < MAX_GLOBS;
        let text = arg.literal().filter(|text| has_room && (1..=MAX_GLOB_BYTES).contains(&text.len()));
        let name = text.filter(|text| !text.contains(['/', '{']));
        match kind {
            Kind::Depth => walk.max_depth = text.and_then(|text| text.parse().ok()),
            Kind::Exclude => walk.exclude.extend(name.map(str::to_owned)),
            Kind::ExcludeFile => walk.exclude_files.extend(name.map(str::to_owned)),
            Kind::ExcludeDir => {
                let name =
                    text.map(|text| text.trim_end_matches('/')).filter(|text| !text.contains(['/', '{']));
                walk.exclude.extend(name.map(|name| format!("{name}/")));
            }
            Kind::Glob if arg.prefix().starts_with('!') => {
                walk.exclude.extend(text.and_then(|text| alternatives(&text[1..])).unwrap_or_default());
            }
            Kind::Glob => {
                // The last glob that matches wins, even over ignore files.
                walk.exclude.clear();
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
                walk.exclude_files.clear();
                self.include(text.filter(|text| !text.contains('/')).and_then(alternatives));
            }
        }
    }

    fn include(&mut self, globs: Option<Vec<String>>) {
        self.unfiltered |= globs.is_none();
        self.walk.include.extend(globs.unwrap_or_default());
    }
}

/// `*.{a,b}` as `*.a` and `*.b`.
fn alternatives(glob: &str) -> Option<Vec<String>> {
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
