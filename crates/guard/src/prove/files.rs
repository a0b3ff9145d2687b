//! Whether each path that is read or changed is in bounds.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::Path;

use sayso_programs::{Class, PathUse};
use sayso_rules::{Access, Rule, Specifier, Verdict, secrets};
use sayso_shell::{Arg, Shape};

use super::Ground;
use crate::search::{Analysis, Certainty, Target, Touch};
use crate::walk::{self, Budget};
use crate::{Context, FileKind, paths};

/// They write a file's content, so what they leave behind is no link.
const PLAIN_WRITERS: [&str; 6] = ["mkdir", "touch", "tee", "sed", "sort", "go"];

/// With one of these in place, a command that only reads may start a program of the writer's choice.
const TOOL_CHOOSERS: [&str; 8] = [
    "HEAD",
    ".mise.toml",
    ".tool-versions",
    "go.mod",
    "go.work",
    "mise.toml",
    "rust-toolchain",
    "rust-toolchain.toml",
];

/// The paths at which the call may put a link or a tree that the disk does not show yet, each with its run.
fn placed_files(analysis: &Analysis) -> HashSet<(&Path, usize)> {
    let placed =
        analysis.accesses.iter().filter(|touch| touch.access == PathUse::Write).filter_map(|touch| {
            let Target::Path { real, .. } = &touch.target else { return None };
            let invocation = &analysis.runs[touch.run?].invocation;
            ((invocation.only_files || invocation.program == "ln")
                && !PLAIN_WRITERS.contains(&invocation.program.as_str()))
            .then_some((real.as_path(), touch.run?))
        });
    placed.collect()
}

pub struct Paths<'p, 'a> {
    context: &'p Context<'a>,
    analysis: &'p Analysis,
    grounds: &'p [Ground<'a>],
    placed: HashSet<(&'p Path, usize)>,
    budget: Budget,
}

impl<'p, 'a> Paths<'p, 'a> {
    pub(super) fn new(context: &'p Context<'a>, analysis: &'p Analysis, grounds: &'p [Ground<'a>]) -> Self {
        Self { context, analysis, grounds, placed: placed_files(analysis), budget: Budget::default() }
    }

    /// `Ok` with the rule that it takes, if it takes one.
    pub fn check(&self, touch: &Touch) -> Result<Option<&'a Rule>, String> {
        let (written, real) = match &touch.target {
            Target::Path { written, real } => (written.clone(), real.clone()),
            Target::Unknown { word, folder } => {
                let is_revision = touch.certainty == Certainty::Guessed || touch.access == PathUse::Names;
                let is_shaped = matches!(word.shape, Shape::Number | Shape::Name) && is_revision;
                let folder = folder.as_ref().filter(|_| {
                    is_shaped
                        && !format!("{}{}", word.prefix, word.suffix).split('/').any(|name| name == "..")
                });
                let folder = folder.ok_or("it uses a path that can't be read")?;
                let sample = format!("{}0{}", word.prefix, word.suffix);
                let real = paths::resolve(self.context.disk, folder, Path::new(&sample))
                    .ok_or("a link can't be followed")?;
                (real.clone(), real)
            }
        };
        let shown = || self.context.shorten(&real);
        // What these lead to depends on the process that opens them.
        if written.starts_with("/proc") || written.starts_with("/dev") || real.starts_with("/proc") {
            return Err(format!("it uses {}", written.display()));
        }
        let is_link_maker = |&(_, run): &(&Path, usize)| {
            touch.run != Some(run) && self.analysis.runs[run].invocation.program == "ln"
        };
        if self.placed.len() > 64
            || self.placed.iter().any(is_link_maker)
            || self.placed.iter().any(|&(path, run)| touch.run != Some(run) && real.starts_with(path))
        {
            return Err(format!("the call itself puts {} in place", shown()));
        }
        if touch.certainty == Certainty::Guessed
            && self.context.disk.kind(&real).is_none()
            && !real.starts_with(self.context.home)
        {
            return Ok(None);
        }
        let places_tree = touch.access == PathUse::Write
            && touch.walk.is_some()
            && touch.run.is_some_and(|run| self.placed.contains(&(real.as_path(), run)));
        if places_tree && self.context.disk.kind(&real).is_some() {
            return Err(format!("it may write anywhere in {}, protected files and links included", shown()));
        }
        let judge = |path: &Path| {
            if touch.access.changes() { self.change(touch, path) } else { self.read(touch, path) }
        };
        if written != real && self.context.is_in_working_directory(&written) {
            judge(&written)?;
        }
        let is_copied = self.placed.iter().any(|&(_, run)| touch.run == Some(run));
        if let Some(how) = touch
            .walk
            .as_deref()
            .filter(|_| touch.access.removes() || (touch.access == PathUse::Read && is_copied))
        {
            let walked = walk::visit(self.context.disk, &self.budget, &real, how, &mut |entry| {
                let is_protected = entry.is_selected && self.context.agent.protects(entry.path);
                if is_protected { ControlFlow::Break(()) } else { ControlFlow::Continue(walk::Next::Enter) }
            });
            if !matches!(walked, Ok(None)) {
                return Err(format!("{} may hold a protected path", shown()));
            }
        }
        if let Some(how) = touch.walk.as_deref().filter(|how| how.follows_links) {
            let walked = walk::visit(self.context.disk, &self.budget, &real, how, &mut |entry| {
                let leaves =
                    entry.path != entry.real && (entry.is_selected || entry.kind == FileKind::Directory);
                leaves
                    .then(|| judge(entry.real).err())
                    .flatten()
                    .map_or(ControlFlow::Continue(walk::Next::Enter), ControlFlow::Break)
            });
            walked
                .unwrap_or_else(|_| Some(format!("{} is too large to search for links", shown())))
                .map_or(Ok(()), Err)?;
        }
        judge(&real)
    }

    fn rule(&self, access: Access, path: &Path) -> Option<&'a Rule> {
        let rules = self.context.rules;
        let rule = rules.path(Verdict::Allow, access, path, self.context.project);
        let for_whole_tool = || {
            rules
                .whole_tool(Verdict::Allow, access.tool())
                .next()
                .filter(|_| self.context.is_in_working_directory(path))
        };
        rule.or_else(for_whole_tool).filter(|_| !self.context.config.doubts_allow_rules)
    }

    fn read(&self, touch: &Touch, path: &Path) -> Result<Option<&'a Rule>, String> {
        let shown = || self.context.shorten(path);
        let is_secret = path.file_name().and_then(|name| secrets::secret_file(name.to_str()?)).is_some();
        if is_secret
            && matches!(touch.access, PathUse::Load | PathUse::Read)
            && touch.certainty != Certainty::Guessed
            && self.context.disk.kind(path) != Some(FileKind::Directory)
        {
            return Err(format!("{} may hold secrets", shown()));
        }
        if self.context.is_in_working_directory(path) {
            return Ok(None);
        }
        self.rule(Access::Read, path)
            .filter(|_| self.context.stance.reads_outside)
            .map(Some)
            .ok_or_else(|| format!("{} is outside the working directories", shown()))
    }

    fn change(&self, touch: &Touch, path: &Path) -> Result<Option<&'a Rule>, String> {
        let context = self.context;
        let shown = context.shorten(path);
        let is_root = touch.access.removes() && context.folders.iter().any(|folder| folder.starts_with(path));
        let reads_as_option = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"-"));
        let picks_programs = path
            .file_name()
            .is_some_and(|name| TOOL_CHOOSERS.iter().any(|known| name.eq_ignore_ascii_case(known)));
        if is_root || reads_as_option || picks_programs || context.agent.protects(path) {
            return Err(format!("it changes {shown}, which needs a yes"));
        }
        // A rule for a program that mostly reads, such as `sed` or `find`, does not mean its options that write.
        let is_meant = touch.run.is_some_and(|index| {
            let Ground::Rule(rule) = self.grounds[index] else { return false };
            let invocation = &self.analysis.runs[index].invocation;
            let words: Vec<Arg> = match &rule.pattern.specifier {
                Specifier::Command(pattern) => {
                    pattern.literal_start().split_whitespace().map(Arg::from).collect()
                }
                Specifier::Any => Vec::new(),
                _ => [&invocation.program]
                    .into_iter()
                    .chain(&invocation.subcommands)
                    .map(|word| word.as_str().into())
                    .collect(),
            };
            context.config.catalog.describe(&words).class != Class::Reads || invocation.class == Class::Reads
        });
        if context.is_in_working_directory(path) && (is_meant || context.stance.edits_freely) {
            return Ok(None);
        }
        let rule = self.rule(Access::Edit, path).filter(|_| touch.access == PathUse::Write || is_meant);
        rule.map(Some).ok_or_else(|| format!("no rule allows it to change {shown}"))
    }
}
