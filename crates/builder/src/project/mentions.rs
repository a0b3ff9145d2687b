//! Commands that CI or a document names. Such text is untrusted: it earns a rule only by building or checking.

use std::collections::HashSet;
use std::path::PathBuf;

use rayon::prelude::*;
use sayso_engine::Session;
use sayso_engine::guard::{self, Analysis, Run, Site};
use sayso_programs::{Class, Effect};
use sayso_shell::Arg;
use sayso_tasks::files::Files;

use super::{documents, workflows};
use crate::generalise::outermost;
use crate::tasks::runs_own_program;

const MAX_MENTIONS: usize = 5000;
/// With an option, or as any other wrapper, these could fetch or change what runs.
const TOOL_RUNNERS: &[&str] =
    &["", "uv run", "poetry run", "pdm run", "bundle exec", "pnpm exec", "python -m", "python3 -m"];
/// A document that names a tool by any other path could mean a look-alike.
const TOOL_PATHS: &[&str] =
    &["./gradlew", "./mvnw", "vendor/bin/", "./vendor/bin/", "bin/rails", "bin/rspec"];

pub struct Mention {
    pub text: String,
    pub folder: PathBuf,
    /// From the project's root.
    pub file: PathBuf,
}

/// One command out of a mention.
pub struct Mentioned {
    pub argv: Vec<Arg>,
    /// The command at the heart of its wrappers: `pytest` in `uv run pytest`.
    pub inner: Vec<Arg>,
    /// By the catalog, which does not look into tasks.
    pub builds: bool,
    pub folder: PathBuf,
    pub file: PathBuf,
}

impl Mentioned {
    /// How many words come before the inner command.
    pub fn wrapper(&self) -> usize {
        self.argv.len().saturating_sub(self.inner.len())
    }

    fn is_plainly_wrapped(&self) -> bool {
        let words: Vec<String> = self.argv[..self.wrapper()].iter().map(Arg::to_string).collect();
        TOOL_RUNNERS.contains(&words.join(" ").as_str())
    }
}

pub fn commands(session: &Session, files: &Files) -> Vec<Mentioned> {
    let (mut mentions, from_ci) = rayon::join(|| documents::mentions(files), || workflows::mentions(files));
    mentions.splice(..0, from_ci);
    let mut seen = HashSet::new();
    mentions.retain(|mention| seen.insert(mention.text.clone()));
    mentions.truncate(MAX_MENTIONS);
    let in_mention = |mention: &Mention| {
        let analysis = guard::analyze(&session.clone().in_folder(&mention.folder), &mention.text);
        let command = |run: &Run| {
            let inner = innermost(&analysis, run);
            let (program, invocation) = (inner.argv[0].prefix(), &inner.invocation);
            let is_the_tool = !program.contains('/')
                || (TOOL_PATHS.iter().any(|path| program.starts_with(path)) && !program.contains(".."));
            let builds = is_the_tool
                && invocation.class == Class::Builds
                && !invocation.runs_more()
                && !runs_own_program(invocation);
            let (argv, inner) = (run.argv.clone(), inner.argv.clone());
            // A command that moves by itself is judged from where the line starts.
            let folder = run.folder.clone().filter(|_| run.invocation.directory.is_none());
            Mentioned {
                argv,
                inner,
                builds,
                folder: folder.unwrap_or(mention.folder.clone()),
                file: mention.file.clone(),
            }
        };
        outermost(&analysis).map(command).collect::<Vec<_>>()
    };
    mentions.par_iter().flat_map(in_mention).filter(Mentioned::is_plainly_wrapped).collect()
}

fn innermost<'a>(analysis: &'a Analysis, run: &'a Run) -> &'a Run {
    let wraps = run.invocation.effects.iter().any(|effect| matches!(effect, Effect::Runs(_)));
    let is_child = |other: &&Run| {
        other.site == Site::Call && other.parent.is_some_and(|at| std::ptr::eq(&analysis.runs[at], run))
    };
    let child = if wraps { analysis.runs.iter().find(is_child) } else { None };
    child.map_or(run, |child| innermost(analysis, child))
}
