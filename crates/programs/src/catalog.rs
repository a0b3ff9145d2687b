//! The entries in force: the built-in ones and the user's own.

use std::borrow::Cow;
use std::collections::BTreeSet;

use sayso_shell::Arg;

use crate::schema::{EntryError, Pack, Packer, Record, Style};
use crate::{Class, CodeSource, Effect, Invocation, PathUse, generic, reading, scan};

static BUILTIN_INDEX: &[[u32; 4]] = &include!(concat!(env!("OUT_DIR"), "/index.rs"));
static BUILTIN: Pack = Pack {
    text: Cow::Borrowed(include_str!(concat!(env!("OUT_DIR"), "/text"))),
    index: Cow::Borrowed(BUILTIN_INDEX),
};

/// Where a program is taken to be the one that its name says.
const SYSTEM_FOLDERS: [&str; 6] =
    ["/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/opt/homebrew/bin"];

/// How many commands within commands are looked at.
const MAX_LAUNCHES: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct Catalog {
    own: Option<Pack>,
}

impl Catalog {
    /// Costs nothing: entries are decoded when a command needs them.
    pub const fn builtin() -> Self {
        Self { own: None }
    }

    /// The built-in catalog and the entries of this TOML text, which replace those of the same name.
    pub fn with_entries(text: &str) -> Result<Self, EntryError> {
        Self::with_table(text, None)
    }

    /// As [`Catalog::with_entries`], for entries under one table of a larger file: `[programs.deploy]`.
    pub fn with_entries_under(text: &str, table: &str) -> Result<Self, EntryError> {
        Self::with_table(text, Some(table))
    }

    fn with_table(text: &str, table: Option<&str>) -> Result<Self, EntryError> {
        let mut packer = Packer::default();
        match table {
            Some(_) => packer.add_table(text, table)?,
            None => packer.add_file(text)?,
        }
        packer.trust_all();
        Ok(Self { own: Some(packer.finish()) })
    }

    /// What the command does. A program named by a path outside the system's folders is described
    /// by its last component, but never as harmless.
    pub fn describe(&self, argv: &[Arg]) -> Invocation {
        let mut invocation = self.describe_alone(argv);
        let loads = |effect: &Effect| matches!(effect, Effect::Path { access: PathUse::Load, .. });
        if invocation.effects.iter().any(loads) && self.may_show_what_it_loads(&invocation) {
            for effect in &mut invocation.effects {
                if let Effect::Path { access: access @ PathUse::Load, .. } = effect {
                    *access = PathUse::Read;
                }
            }
        }
        invocation
    }

    /// Whether it, or what it starts, prints its environment or runs code that the command line brings.
    fn may_show_what_it_loads(&self, invocation: &Invocation) -> bool {
        let mut pending = vec![invocation.clone()];
        for _ in 0..MAX_LAUNCHES {
            let Some(next) = pending.pop() else { return false };
            for effect in &next.effects {
                match effect {
                    Effect::Code(code) if !matches!(code.source, CodeSource::File(Arg::Literal(_))) => {
                        return true;
                    }
                    Effect::Runs(launch) => pending.push(self.describe_alone(&launch.argv)),
                    _ => {}
                }
            }
            let reads_own_state = next.effects.iter().any(
                |effect| matches!(effect, Effect::Path { arg, .. } if arg.prefix().starts_with("/proc/")),
            );
            if next.prints_secrets || next.program.is_empty() || reads_own_state {
                return true;
            }
        }
        true
    }

    fn describe_alone(&self, argv: &[Arg]) -> Invocation {
        let Some((first, args)) = argv.split_first() else { return Invocation::default() };
        let (name, trusted) = match first {
            Arg::Literal(path) => match path.rsplit_once('/') {
                Some((folder, name)) => (name, SYSTEM_FOLDERS.contains(&folder)),
                None => (path.as_str(), true),
            },
            Arg::Unknown(unknown) => (unknown.suffix.rsplit_once('/').map_or("", |(_, name)| name), false),
        };
        let Some((program, exact)) = self.program_named(name) else {
            return self.describe_git_part(name, args).unwrap_or_else(|| generic::describe(name, args));
        };

        let scan = scan::scan(self, &program, args, false);
        let differs_on_bsd = scan.has_bsd_option || scan.permuted && scan.has_style(Style::Bsd);
        let mut invocation = reading::read(scan);
        if differs_on_bsd {
            merge(&mut invocation, reading::read(scan::scan(self, &program, args, true)));
        }
        if !(trusted && exact) {
            distrust(&mut invocation);
        }
        invocation
    }

    /// The `program` of a command that is just this word, mostly without reading its entry.
    pub fn program_of(&self, word: &str) -> String {
        match self.record(word) {
            Some(record) if record.means.is_empty() => word.into(),
            _ => self.describe(&[word.into()]).program,
        }
    }

    /// Each of git's subcommands is also a program of its own, such as `git-push`.
    fn describe_git_part(&self, name: &str, args: &[Arg]) -> Option<Invocation> {
        let subcommand = name.strip_prefix("git-").filter(|rest| self.exists(&format!("git {rest}")))?;
        let mut invocation = self.describe(&[&["git".into(), subcommand.into()], args].concat());
        distrust(&mut invocation);
        Some(invocation)
    }

    /// The names of the programs, without their aliases.
    pub fn programs(&self) -> Vec<&str> {
        let is_alias = |name: &str| self.record(name).is_some_and(|record| !record.means.is_empty());
        BTreeSet::from_iter(self.names_after("")).into_iter().filter(|name| !is_alias(name)).collect()
    }

    /// The entry's name, and whether the program is surely that one: macOS runs `rm` for `RM`.
    fn program_named<'a>(&self, name: &'a str) -> Option<(Cow<'a, str>, bool)> {
        if name.is_empty() || name.contains(' ') {
            return None;
        }
        if self.exists(name) {
            return Some((name.into(), true));
        }
        let plain = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.').trim_end_matches('-');
        if self.record(plain).is_some_and(|record| scan::lists_style(record.style, Style::Versioned)) {
            return Some((plain.into(), true));
        }
        let lower = name.to_ascii_lowercase();
        let lower = lower.strip_suffix(".exe").unwrap_or(&lower);
        (lower != name).then(|| self.program_named(lower))?.map(|(name, _)| (name.into_owned().into(), false))
    }

    fn packs(&self) -> impl Iterator<Item = &Pack> {
        self.own.iter().chain([&BUILTIN])
    }

    pub(crate) fn record(&self, key: &str) -> Option<Record<'_>> {
        self.packs().find_map(|pack| pack.get(key))
    }

    pub(crate) fn is_own(&self, key: &str) -> bool {
        self.own.as_ref().is_some_and(|pack| pack.get(key).is_some())
    }

    /// Whether the command has an entry, or one of its subcommands has.
    pub(crate) fn exists(&self, key: &str) -> bool {
        self.packs().any(|pack| pack.keys_after(key).next().is_some_and(|rest| rest.is_empty()))
            || self.has_subcommands(key)
    }

    pub(crate) fn has_subcommands(&self, key: &str) -> bool {
        let prefix = [key, " "].concat();
        self.packs().any(|pack| pack.keys_after(&prefix).next().is_some())
    }

    /// The names directly under a command, aliases and globs included.
    pub(crate) fn subcommands(&self, key: &str) -> BTreeSet<&str> {
        self.names_after(&format!("{key} ")).collect()
    }

    /// Those of [`Self::subcommands`] that start with `word`, and the globs.
    pub(crate) fn subcommands_near(&self, key: &str, word: &str) -> BTreeSet<&str> {
        let is_near = |name: &&str| name.starts_with(word) || name.bytes().any(|byte| byte == b'*');
        self.names_after(&format!("{key} ")).filter(is_near).collect()
    }

    fn names_after<'a>(&'a self, prefix: &str) -> impl Iterator<Item = &'a str> {
        self.packs().flat_map(move |pack| pack.keys_after(prefix)).filter_map(|rest| rest.split([' ']).next())
    }
}

/// Adds a second way to read the same words, so that the safe reading wins.
fn merge(invocation: &mut Invocation, other: Invocation) {
    let shared =
        invocation.effects.iter().zip(&other.effects).take_while(|(ours, theirs)| ours == theirs).count();
    invocation.effects.extend(other.effects.into_iter().skip(shared));
    invocation.class = invocation.class.max(other.class);
    invocation.understood &= other.understood;
    invocation.verified &= other.understood;
    invocation.only_files &= other.only_files;
    invocation.prints_secrets |= other.prints_secrets;
    if invocation.output != other.output {
        invocation.output = crate::Output::Text;
    }
}

fn distrust(invocation: &mut Invocation) {
    if invocation.class == Class::Reads {
        invocation.class = Class::Unknown;
    }
    invocation.verified = false;
    invocation.get = None;
    invocation.only_files = false;
    invocation.output = crate::Output::Text;
    for effect in &mut invocation.effects {
        if let Effect::Runs(run) = effect {
            run.transparent = false;
        }
    }
}
