//! Options that say where a command works, and not what it does.

use sayso_shell::Arg;

use crate::scan::{self, Given};
use crate::schema::{Kind, Trait};
use crate::{Catalog, Effect};

const MAX_ASIDES: usize = 16;

impl Catalog {
    /// `git -C src --no-pager add .` as `git add .`, so that a rule for one covers the other. The folder
    /// is in [`crate::Invocation::directory`], to be judged apart. `None` if there is nothing to drop.
    pub fn without_asides(&self, argv: &[Arg]) -> Option<Vec<Arg>> {
        let (program, mut rest) = argv.split_first()?;
        let invocation = Some(self.describe(argv)).filter(|invocation| invocation.known)?;
        let leaves_project = |word: &Arg| {
            word.literal()
                .is_none_or(|text| text.contains("..") || text.contains("=/") || text.starts_with(['/', '{']))
        };
        // The same task of another package is what `cd` into that package would run.
        let is_task = invocation.effects.iter().any(|effect| matches!(effect, Effect::Task { .. }))
            && !rest.iter().any(leaves_project);
        let is_aside = |given: &Given| {
            given.spec.is_some_and(|spec| {
                spec.role(0).kind == Kind::Dir && invocation.directory.is_some()
                    || spec.traits().any(|fact| fact == Trait::Aside || is_task && fact == Trait::Packages)
            })
        };
        let are_asides = |words: &[Arg]| {
            let scan = scan::scan(self, &invocation.program, words, false);
            scan.understood
                && scan.operands.is_empty()
                && scan.subcommands.is_empty()
                && scan.dashes.is_none()
                && scan.options.iter().all(is_aside)
        };
        for _ in 0..MAX_ASIDES {
            let Some(count) = (1..=rest.len().min(2)).find(|&count| are_asides(&rest[..count])) else {
                break;
            };
            rest = &rest[count..];
        }
        (rest.len() + 1 < argv.len()).then(|| [std::slice::from_ref(program), rest].concat())
    }
}
