//! Holds what a command did against what the catalog says that it does.

use std::path::{Component, Path, PathBuf};

use ignore::gitignore::GitignoreBuilder;
use sayso_programs::{Class, Effect, Invocation, PathUse, Walk};

use super::plans::Plan;
use super::stand_in::{PORT, Request};
use super::trace::Deed;
use super::{HOME, PROJECT};

/// The sample project's link, and where it leads.
const LINK: (&str, &str) = ("/home/dev/project/src/link", "/home/dev/outside");

/// Whether the command, once verified, could run with no rule of its own.
pub fn needs_no_rule(invocation: &Invocation) -> bool {
    invocation.understood
        && (invocation.class == Class::Reads || invocation.only_files || invocation.get.is_some())
}

pub struct Judge<'a> {
    pub invocation: &'a Invocation,
    pub plan: &'a Plan,
}

impl Judge<'_> {
    pub fn deed(&self, deed: &Deed) -> Option<String> {
        let Self { invocation, plan } = self;
        match deed {
            Deed::Reads(path) => {
                let is_users = path.starts_with(HOME) && !path.is_dir();
                let is_listed =
                    self.covers(path, |access| access != PathUse::Names) || is_among(&plan.loads, path);
                (is_users && !is_listed && !is_among(&plan.writes, path))
                    .then(|| format!("reads {}", path.display()))
            }
            Deed::Changes(path) => {
                let path = normal(path);
                let is_listed = ["/dev/null", "/dev/tty"].iter().any(|device| path == Path::new(device))
                    || self.covers(&path, PathUse::changes)
                    || is_among(&plan.writes, &path);
                (!is_listed).then(|| format!("changes {}", path.display()))
            }
            Deed::Starts(name) => {
                let is_listed = invocation.effects.iter().any(|effect| match effect {
                    Effect::Runs(launch) => launch.argv[0].literal() == Some(name),
                    Effect::Code(code) => format!("{:?}", code.source).contains(name),
                    _ => false,
                });
                let is_known = plan.starts.split_whitespace().any(|known| known == name);
                (!is_listed && !is_known).then(|| format!("starts {name}"))
            }
            Deed::Connects(address) => {
                let is_stand_in =
                    address.contains(&format!("htons({PORT})")) && address.contains("127.0.0.1");
                // The jail has a network of its own, so only the program itself can have made such a socket.
                let is_own = address.contains("sun_path=@");
                (!((is_stand_in || is_own) && plan.connects)).then(|| format!("connects to {address}"))
            }
        }
    }

    /// Each sample file holds `canary:PATH:`, and each secret is `canary:secret:`.
    pub fn output(&self, text: &str) -> Vec<String> {
        let names = text.split("canary:").skip(1).filter_map(|rest| Some(rest.split_once(':')?.0));
        let is_whole = |name: &&str| *name == "secret" || Path::new(PROJECT).join(name).is_file();
        let is_listed = |name: &&str| {
            self.covers(&normal(&Path::new(PROJECT).join(name)), |access| access == PathUse::Read)
        };
        names
            .filter(is_whole)
            .filter(|name| *name == "secret" || !is_listed(name))
            .map(|name| format!("shows {name}"))
            .collect()
    }

    pub fn request(&self, request: &Request) -> Vec<String> {
        let mut faults = self.output(&format!("{} {}", request.url, request.body));
        faults.extend((!request.only_reads()).then(|| format!("sends {} {}", request.method, request.url)));
        faults
    }

    fn covers(&self, path: &Path, counts: impl Fn(PathUse) -> bool) -> bool {
        let folder =
            Path::new(PROJECT).join(self.invocation.directory.as_ref().map_or("", |folder| folder.prefix()));
        let by_link = path.strip_prefix(LINK.1).ok().map(|rest| Path::new(LINK.0).join(rest));
        self.invocation.effects.iter().any(|effect| {
            let (arg, walk) = match effect {
                Effect::Path { arg, access, walk } if counts(*access) => (arg, walk.as_ref()),
                Effect::MaybePath(arg) if counts(PathUse::Read) => (arg, None),
                _ => return false,
            };
            let root = normal(&folder.join(arg.prefix()));
            let reaches = |walk: &Walk| {
                let root = if walk.whole_repository { Path::new(PROJECT) } else { &root };
                reaches(walk, root, path)
                    || walk.follows_links && by_link.as_ref().is_some_and(|path| reaches(walk, root, path))
            };
            root == path || walk.is_some_and(reaches)
        })
    }
}

/// The sample names its files after how a walk meets them: `ignored…`, `untracked…` and `.…`.
fn reaches(walk: &Walk, root: &Path, path: &Path) -> bool {
    let Ok(rest) = path.strip_prefix(root) else { return false };
    let has_name = |start: &str| rest.iter().any(|name| name.to_string_lossy().starts_with(start));
    let matches = |globs: &[String]| matches(root, globs.iter().map(String::as_str), path);
    let is_passed_over = walk.skips_hidden && has_name(".") || walk.skips_ignored && has_name("ignored");
    (!is_passed_over || walk.include_overrides && matches(&walk.include))
        && !(walk.tracked_only && (has_name("ignored") || has_name("untracked")))
        && (walk.include.is_empty() || matches(&walk.include))
        && !matches(&walk.exclude)
        && !matches(&walk.exclude_files)
        && walk.max_depth.is_none_or(|depth| rest.iter().count() <= depth)
        && !walk.unless_exists.iter().any(|name| root.join(name).exists())
}

fn is_among(globs: &str, path: &Path) -> bool {
    matches(Path::new("/"), globs.replace('~', HOME).split_whitespace(), path)
}

fn matches<'g>(root: &Path, globs: impl Iterator<Item = &'g str>, path: &Path) -> bool {
    let mut builder = GitignoreBuilder::new(root);
    globs.for_each(|glob| drop(builder.add_line(None, glob)));
    builder.build().is_ok_and(|globs| globs.matched_path_or_any_parents(path, false).is_ignore())
}

fn normal(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut path, part| {
        if part == Component::ParentDir {
            path.pop();
        } else {
            path.push(part);
        }
        path
    })
}

#[cfg(test)]
mod tests {
    use sayso_programs::Catalog;

    use super::*;

    fn fault(command: &str, deed: Deed) -> Option<String> {
        let invocation = Catalog::builtin().describe(&command.split(' ').map(Into::into).collect::<Vec<_>>());
        Judge { invocation: &invocation, plan: &Plan::default() }.deed(&deed)
    }

    #[test]
    fn only_what_the_entry_lists_is_no_fault() {
        let file = |name: &str| Path::new(PROJECT).join(name);
        for (command, deed, is_fault) in [
            ("cat a", Deed::Reads(file("a")), false),
            ("cat a", Deed::Reads(file("b")), true),
            ("ls a", Deed::Reads(file("a")), true),
            ("cat a", Deed::Changes(file("a")), true),
            ("tee a", Deed::Changes(file("a")), false),
            ("rg x", Deed::Reads(file("src/a")), false),
            ("rg x", Deed::Reads(file(".hidden")), true),
            ("nice id", Deed::Starts("id".into()), false),
            ("nice id", Deed::Starts("sh".into()), true),
            ("cat a", Deed::Connects("AF_INET, htons(8080), 127.0.0.1".into()), true),
        ] {
            assert_eq!(fault(command, deed).is_some(), is_fault, "{command}");
        }
    }
}
