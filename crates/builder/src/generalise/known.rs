//! Rules for commands that the catalog explains: the program and its subcommands, where that is safe.

use std::path::Path;

use sayso_programs::{Class, Effect, Invocation, PathUse};
use sayso_shell::Arg;

use super::command::{Named, Naming, exact, form, title};
use super::{Basis, Caution, Generaliser, Lesson, names};

/// Changes that stay within the project and are easily undone. Other changes get no wildcard.
const ROUTINE_CHANGES: &str = "mkdir, touch, gofmt, goimports, rustfmt, swift format, mise fmt, nix fmt, \
    git add, git commit, git branch, git tag, git switch, git switch -c, git checkout -b, git merge, git rebase, git cherry-pick, \
    git revert, git fetch, git pull, git mv, git stash, git stash push, git stash pop, git stash apply, \
    jj new, jj describe, jj commit, jj edit, jj squash, jj split, jj rebase, jj git fetch, \
    cmake --build, go mod tidy, go mod download, go mod vendor, cargo fetch, npm ci, uv sync, uv lock, bundle install";
/// Build tools that an option turns into a general runner: `cmake -E`.
const MULTI_TOOLS: [&str; 1] = ["cmake"];
/// Build tools that take each operand for one more task.
const MANY_TASKS: [&str; 5] = ["gradle", "gradlew", "mvn", "mvnd", "mvnw"];
/// They can change the rules themselves.
const RULE_KEEPERS: [&str; 2] = ["claude", "sayso"];

impl Generaliser<'_> {
    pub(super) fn known(&self, argv: &[Arg], folder: &Path, invocation: &Invocation) -> Naming {
        let (title, bare) = (title(invocation, argv), self.bare(invocation));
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
        if RULE_KEEPERS.contains(&invocation.program.as_str()) && !invocation.reads_only() {
            return Err(Lesson::keep(title, Caution::Configures));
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

        let prefixes = self.prefixes(argv, invocation, &bare, &title);
        let basis = if prefixes.is_empty() { Basis::Consent } else { Basis::Known };
        let told = names::of_command(&title).filter(|why| matches!(why, Caution::Deletes | Caution::Secret));
        if let Some(why) = told.filter(|_| basis == Basis::Consent) {
            return Err(Lesson::keep(title, why));
        }
        // The likes of `kill` and `mount`, whose arguments mean something else each time.
        let acts_on_the_machine =
            is_whole_program && invocation.class == Class::Changes && !writes_files(invocation);
        let is_one_off = (acts_on_the_machine && prefixes.is_empty())
            || invocation.operands.iter().any(|word| names::is_one_thing(word.prefix()));
        let exact = exact(argv).filter(|_| !is_one_off);
        let open = prefixes.iter().filter_map(|prefix| form(prefix, true, Some(0)));
        let forms: Vec<_> = open.chain(exact).collect();
        if forms.is_empty() { Err(Lesson::keep(title, Caution::TooWide)) } else { Ok(Named { forms, basis }) }
    }

    /// A subcommand that only reads, which needs a rule where the guard can't see through its wrapper.
    pub(super) fn reading_subcommand(&self, argv: &[Arg]) -> Option<Named> {
        let invocation = self.catalog.describe(argv);
        let reads = !invocation.subcommands.is_empty()
            && invocation.reads_only()
            && self.bare(&invocation).reads_only();
        let open = form(&naming_words(argv, &invocation).1, true, Some(0)).filter(|_| reads)?;
        Some(Named { forms: vec![open], basis: Basis::Known })
    }

    /// The starts of the command that a wildcard might follow, the best first.
    fn prefixes(
        &self,
        argv: &[Arg],
        invocation: &Invocation,
        bare: &Invocation,
        title: &str,
    ) -> Vec<Vec<Arg>> {
        let (words, canonical) = naming_words(argv, invocation);
        let option = argv.get(words).filter(|option| is_listed(&format!("{title} {option}")));
        let with_option = option.map(|option| [&canonical[..], std::slice::from_ref(option)].concat());
        if bare.class == Class::RunsAnything {
            // An interpreter that the catalog knows to be building here: `python manage.py test`.
            let plain = argv.iter().take_while(|word| !word.prefix().starts_with('-')).count();
            let builds = |prefix: &&[Arg]| self.catalog.describe(prefix).class == Class::Builds;
            return (words..=plain)
                .map(|length| &argv[..length])
                .find(builds)
                .map(<[Arg]>::to_vec)
                .into_iter()
                .collect();
        }
        let is_routine = invocation.class <= Class::Builds || bare.class == Class::Builds || is_listed(title);
        let plain = (is_routine && !MULTI_TOOLS.contains(&title) && !MANY_TASKS.contains(&title))
            .then(|| [canonical, argv[..words].to_vec()]);
        plain.into_iter().flatten().chain(with_option).collect()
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

fn is_listed(name: &str) -> bool {
    ROUTINE_CHANGES.split(", ").any(|routine| routine == name)
}

fn writes_files(invocation: &Invocation) -> bool {
    invocation.effects.iter().any(|effect| matches!(effect, Effect::Path { access: PathUse::Write, .. }))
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
