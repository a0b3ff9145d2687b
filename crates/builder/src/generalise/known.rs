//! Rules for commands that the catalog explains: the program and its subcommands, where that is safe.

use std::path::Path;

use sayso_programs::{Access, Class, Effect, Invocation};
use sayso_shell::Arg;

use super::command::{Named, Naming, exact, form, title};
use super::{Basis, Caution, Generaliser, Lesson, names};

/// Changes that stay within the project and are easily undone. Other changes get no wildcard.
const ROUTINE_CHANGES: &str = "mkdir, touch, gofmt, goimports, rustfmt, swift format, mise fmt, nix fmt, \
    git add, git commit, git branch, git tag, git switch, git checkout -b, git merge, git rebase, git cherry-pick, \
    git revert, git fetch, git pull, git mv, git stash, git stash push, git stash pop, git stash apply, \
    jj new, jj describe, jj commit, jj edit, jj squash, jj split, jj rebase, jj git fetch, \
    go mod tidy, go mod download, go mod vendor, cargo fetch, npm ci, uv sync, uv lock, bundle install";

impl Generaliser<'_> {
    pub(super) fn known(&self, argv: &[Arg], folder: &Path, invocation: &Invocation) -> Naming {
        let (title, bare) = (title(invocation, argv), self.bare(invocation));
        let is_listed = |name: &str| ROUTINE_CHANGES.split(", ").any(|routine| routine == name);
        let is_whole_program = invocation.subcommands.is_empty();
        let only_reads = bare.class == Class::Reads && !invocation.remote;
        let is_unsure = invocation.class == Class::Unknown || !invocation.understood;
        // A rule for `cat` or `cp` would reach every file, whatever the rules on paths say.
        let is_about_files =
            invocation.only_files || (only_reads && (invocation.class == Class::Reads || is_unsure));
        if is_whole_program && is_about_files && !is_listed(&title) {
            return Err(Lesson::Nothing);
        }
        if self.guarded && invocation.reads_only() {
            return Err(Lesson::Nothing);
        }
        if only_reads && is_unsure {
            return Err(Lesson::keep(title, Caution::Unreadable));
        }
        if self.discards_edits(argv, folder, invocation) {
            return Err(Lesson::keep(title, Caution::Deletes));
        }
        // Working elsewhere is a matter of working directories, not of rules.
        let directory = invocation.directory.as_ref();
        if directory.is_some_and(|to| to.literal().is_none_or(|to| !self.is_the_projects(to, folder)))
            && only_reads
        {
            return Err(Lesson::Nothing);
        }

        let (words, canonical) = naming_words(argv, invocation);
        let is_option = |word: &&Arg| word.prefix().starts_with('-') && word.literal() != Some("--");
        let option = argv.get(words).filter(is_option);
        let with_option = option.map(|option| [&canonical[..], std::slice::from_ref(option)].concat());
        let is_routine =
            invocation.class <= Class::Builds || bare.class == Class::Builds || is_listed(&title);
        let prefixes = match option {
            _ if is_routine => vec![Some(&canonical[..]), Some(&argv[..words]), with_option.as_deref()],
            Some(option) if is_listed(&format!("{title} {option}")) => vec![with_option.as_deref()],
            _ if is_whole_program && !writes_files(invocation) => {
                return Err(Lesson::keep(title, Caution::TooWide));
            }
            _ => Vec::new(),
        };
        let basis = if prefixes.is_empty() { Basis::Consent } else { Basis::Known };
        let told = names::of_command(&title).filter(|why| matches!(why, Caution::Deletes | Caution::Secret));
        if let Some(why) = told.filter(|_| basis == Basis::Consent) {
            return Err(Lesson::keep(title, why));
        }
        let open = prefixes.into_iter().flatten().filter_map(|prefix| form(prefix, true, Some(0)));
        let forms: Vec<_> = open.chain(exact(argv)).collect();
        if forms.is_empty() { Err(Lesson::keep(title, Caution::TooWide)) } else { Ok(Named { forms, basis }) }
    }

    /// The command without its options and operands.
    pub(super) fn bare(&self, invocation: &Invocation) -> Invocation {
        let words = [&invocation.program].into_iter().chain(&invocation.subcommands);
        self.catalog.describe(&words.map(|word| word.as_str().into()).collect::<Vec<Arg>>())
    }

    /// `git checkout` and `git restore` of files, as opposed to a branch.
    fn discards_edits(&self, argv: &[Arg], folder: &Path, invocation: &Invocation) -> bool {
        let is_file = |word: &Arg| {
            word.literal().is_none_or(|name| self.session.disk.kind(&folder.join(name)).is_some())
        };
        let names_files =
            match (invocation.program.as_str(), invocation.subcommands.first().map(String::as_str)) {
                ("git" | "jj", Some("restore")) => true,
                ("git", Some("checkout")) => {
                    argv.contains(&"--".into())
                        || invocation.operands.len() > 1
                        || invocation.operands.iter().any(is_file)
                }
                _ => false,
            };
        names_files && writes_files(invocation)
    }
}

fn writes_files(invocation: &Invocation) -> bool {
    invocation.effects.iter().any(|effect| matches!(effect, Effect::Path { access: Access::Write, .. }))
}

/// How many words it takes to reach the last subcommand, and those words without the options among them.
fn naming_words(argv: &[Arg], invocation: &Invocation) -> (usize, Vec<Arg>) {
    let mut words = 1;
    let mut canonical = argv[..1].to_vec();
    for subcommand in &invocation.subcommands {
        let named = argv[words..].iter().position(|word| word.literal() == Some(subcommand));
        // An alias is not found under its canonical name; it is then the next plain word.
        let next_plain = || argv.get(words).filter(|word| !word.prefix().starts_with(['-', '+'])).map(|_| 0);
        let Some(offset) = named.or_else(next_plain) else { break };
        words += offset + 1;
        canonical.push(argv[words - 1].clone());
    }
    (words, canonical)
}
