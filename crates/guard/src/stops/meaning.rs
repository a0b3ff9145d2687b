//! What a Bash rule means: a program, its subcommands, these options and these operands.
//!
//! The rule's own words go through the catalog like a command's, so both end up in one spelling.

use std::path::Path;

use sayso_programs::{Catalog, Effect, Invocation, Opt};
use sayso_rules::stars_match;
use sayso_shell::{Arg, CommandKind, Expansion, Part, Shape, Word, parse};

use crate::search::{Analysis, Run, Site};
use crate::{Context, paths};

/// How well a run fits. The worst of its parts is the whole's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    No,
    /// An unknown word could make it fit.
    Possibly,
    Surely,
}

/// One command of a rule.
pub struct Meaning {
    invocation: Invocation,
    /// It has a wildcard, so it admits more words than it names.
    is_open: bool,
    /// A wildcard stands before its first operand.
    floats: bool,
    /// What it runs, as `rm` in `sudo rm *`.
    inner: Option<Box<Meaning>>,
}

/// What a command's words come to, in the shell that the rule is for.
type Describe = fn(&Catalog, &[Arg]) -> Invocation;

/// A rule's pipelines, each as its commands. `None` where only its text can be matched.
pub fn read(context: &Context, content: &str, describe: Describe) -> Option<Vec<Vec<Meaning>>> {
    let content = content.strip_suffix(":*").map_or_else(|| content.into(), |start| format!("{start} *"));
    let script = parse(content.trim_start_matches(['*', ' '])).ok()?;
    let command = |command: &sayso_shell::Command| match &command.kind {
        CommandKind::Simple { assignments, words }
            if assignments.is_empty() && command.redirects.is_empty() =>
        {
            let words: Option<Vec<String>> = words.iter().map(|word| text_of(word, context.home)).collect();
            Meaning::new(context, words?, describe)
        }
        _ => None,
    };
    script.items.iter().map(|item| item.pipeline.commands.iter().map(command).collect()).collect()
}

fn text_of(word: &Word, home: &Path) -> Option<String> {
    let home = home.to_string_lossy();
    let pieces = word.parts.iter().enumerate().map(|(index, part)| match part {
        Part::Bare(text) if index == 0 && (text == "~" || text.starts_with("~/")) => {
            Some(format!("{home}{}", &text[1..]))
        }
        Part::Bare(text) | Part::Quoted(text, _) => Some(text.to_string()),
        Part::Expansion { expansion: Expansion::Parameter(variable), .. } if variable.name == "HOME" => {
            Some(home.to_string())
        }
        Part::Expansion { .. } | Part::Array(_) => None,
    });
    pieces.collect()
}

impl Meaning {
    fn new(context: &Context, words: Vec<String>, describe: Describe) -> Option<Self> {
        // `*-X*` and `*--method*` mean that option, wherever it stands.
        let apart = |word: String| match word.strip_prefix('*').and_then(|rest| rest.strip_suffix('*')) {
            Some(option)
                if option.len() == 2 && option.starts_with('-')
                    || option.len() > 3 && option.starts_with("--") =>
            {
                vec![option.to_owned(), "*".into()]
            }
            _ => vec![word],
        };
        let mut words: Vec<String> = words.into_iter().flat_map(apart).collect();
        let is_open = words.iter().any(|word| word.contains('*'));
        let last = words.len().checked_sub(1)?;
        // In `git push*` and `rm -rf*` the star stands for more words. It is matched as text too.
        let is_name = |word: &str| {
            !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || c == '-') && !word.ends_with('-')
        };
        if words[last].strip_suffix('*').is_some_and(is_name) {
            words[last].pop();
        }
        // A lone star is kept only where it may be an option's value.
        let is_kept =
            |&index: &usize| words[index] != "*" || (index > 0 && words[index - 1].starts_with('-'));
        let argv: Vec<Arg> = (0..=last).filter(is_kept).map(|index| words[index].as_str().into()).collect();
        let mut invocation = describe(&context.config.catalog, &argv);
        invocation.operands.retain(|operand| operand.prefix() != "*");
        let first_operand = invocation
            .operands
            .first()
            .and_then(|first| words.iter().rposition(|word| word == first.prefix()));
        let floats = first_operand.is_some_and(|position| words[..position].iter().any(|word| word == "*"));
        let inner = invocation.effects.iter().find_map(|effect| match effect {
            Effect::Runs(run)
                if run.feed.is_none() || argv.ends_with(&run.argv[..1]) || run.argv.len() > 2 =>
            {
                let words = run.argv.iter().filter_map(Arg::literal).map(str::to_owned);
                Self::new(context, words.chain(is_open.then(|| "*".into())).collect(), describe).map(Box::new)
            }
            _ => None,
        });
        (!invocation.program.is_empty()).then_some(Self { invocation, is_open, floats, inner })
    }

    /// Whether it stands for a shell that reads code from its input.
    pub fn is_shell(&self) -> bool {
        let reads_code = |effect: &Effect| matches!(effect, Effect::Code(code) if code.language == sayso_programs::Language::Shell);
        self.invocation.effects.iter().any(reads_code)
            || self.inner.as_ref().is_some_and(|inner| inner.is_shell())
    }

    pub fn fit(&self, context: &Context, analysis: &Analysis, index: usize) -> Fit {
        let run = &analysis.runs[index];
        let (wanted, given) = (&self.invocation, &run.invocation);
        if !stars_match(&wanted.program.to_lowercase(), &given.program.to_lowercase()) {
            return Fit::No;
        }
        // `pnpm ship` is `pnpm run ship`.
        let task = |invocation: &'_ Invocation| {
            invocation.effects.iter().find(|effect| matches!(effect, Effect::Task { .. })).cloned()
        };
        let is_same_task =
            wanted.operands.len() <= 1 && task(wanted).is_some_and(|task| given.effects.contains(&task));
        let mut fit = if is_same_task { Fit::Surely } else { self.subcommand_fit(run) };
        for option in &wanted.options {
            fit = fit.min(self.option_fit(option, run));
        }
        if fit == Fit::No {
            return fit;
        }
        fit = fit.min(match &self.inner {
            Some(inner) => {
                let later = analysis
                    .runs
                    .iter()
                    .enumerate()
                    .skip(index + 1)
                    .take_while(|(_, run)| run.parent >= Some(index));
                later.map(|(child, _)| inner.fit(context, analysis, child)).max().unwrap_or(Fit::No)
            }
            None if is_same_task => Fit::Surely,
            None => self.operand_fit(context, run),
        });
        // Scripts are full of unknown words, and only what they spell out counts.
        if fit == Fit::Possibly && run.site != Site::Call { Fit::No } else { fit }
    }

    fn subcommand_fit(&self, run: &Run) -> Fit {
        let (wanted, given) = (&self.invocation.subcommands, &run.invocation.subcommands);
        let is_exact = !self.is_open && self.invocation.operands.is_empty();
        if given.starts_with(wanted)
            && !(is_exact && given.len() > wanted.len() && self.invocation.options.is_empty())
        {
            return Fit::Surely;
        }
        let next = wanted.get(given.len()).filter(|_| wanted.starts_with(given));
        let may_be_next = next
            .zip(run.invocation.operands.first())
            .is_some_and(|(name, word)| word_fit(name, word) != Fit::No);
        let is_subcommand = |arg: &&Arg| given.first().is_some_and(|name| name == arg.prefix());
        let may_shift = run.argv.iter().take_while(|arg| !is_subcommand(arg)).any(spills);
        if may_be_next || (may_shift && !run.invocation.understood) { Fit::Possibly } else { Fit::No }
    }

    fn option_fit(&self, wanted: &Opt, run: &Run) -> Fit {
        let invocation = &run.invocation;
        let one = |given: &Opt| {
            // Most programs take a long option by any unique start of its name.
            let is_cut_short = !invocation.understood
                && given.name.len() > 4
                && given.name.starts_with("--")
                && wanted.name.starts_with(&given.name);
            match (&wanted.value, &given.value) {
                _ if !stars_match(&wanted.name, &given.name) && !is_cut_short => Fit::No,
                (None, _) => Fit::Surely,
                (Some(value), _) if value.prefix() == "*" => Fit::Surely,
                (Some(value), Some(given))
                    if given.literal().is_some_and(|text| text.eq_ignore_ascii_case(value.prefix())) =>
                {
                    Fit::Surely
                }
                (Some(value), Some(given)) => word_fit(value.prefix(), given),
                (Some(value), None) => invocation
                    .operands
                    .iter()
                    .map(|word| word_fit(value.prefix(), word))
                    .max()
                    .unwrap_or(Fit::No),
            }
        };
        // With its only operand taken for an option, a command such as `rm` has nothing left to work on.
        let has_room = invocation.operands.len() > 1 || !invocation.subcommands.is_empty();
        let may_hide =
            run.argv.iter().any(spills) || (has_room && invocation.operands.iter().any(Arg::may_hide_option));
        let hidden = if may_hide && !invocation.understood { Fit::Possibly } else { Fit::No };
        invocation.options.iter().map(one).fold(hidden, Fit::max)
    }

    fn operand_fit(&self, context: &Context, run: &Run) -> Fit {
        let wanted = &self.invocation;
        let further = run.invocation.subcommands.iter().skip(wanted.subcommands.len());
        let given: Vec<Arg> =
            further.map(|name| name.as_str().into()).chain(run.invocation.operands.iter().cloned()).collect();
        let is_complete = self.is_open
            || !wanted.options.is_empty()
            || wanted.operands.iter().any(|word| self.is_unordered(word));
        if !is_complete
            && (given.len() > wanted.operands.len()
                || (given.is_empty() && run.invocation.runs_more() && !wanted.runs_more()))
        {
            return Fit::No;
        }
        let mut fit = Fit::Surely;
        let mut next = 0;
        for (position, word) in wanted.operands.iter().enumerate() {
            let fit_at = |index: usize| self.path_fit(context, word, run, &given[index]);
            let places = if self.is_unordered(word) {
                0..given.len()
            } else if position == 0 && !self.floats {
                0..first_positions(run, &given)
            } else {
                next..given.len()
            };
            let best = places.rev().max_by_key(|&index| fit_at(index));
            fit = fit.min(best.map_or(Fit::No, fit_at));
            if !self.is_unordered(word) {
                next = best.map_or(next, |index| index + usize::from(!spills(&given[index])));
            }
        }
        fit
    }

    /// A file or a task is the same one wherever it stands among its like.
    fn is_unordered(&self, word: &Arg) -> bool {
        let is_make_target = |effect: &Effect| matches!(effect, Effect::Task { name, runner } if name == word && !matches!(runner.as_str(), "npm" | "pnpm" | "yarn" | "bun"));
        self.is_path(word) || self.invocation.effects.iter().any(is_make_target)
    }

    fn is_path(&self, word: &Arg) -> bool {
        self.invocation.effects.iter().any(|effect| matches!(effect, Effect::Path { arg, .. } if arg == word))
    }

    fn path_fit(&self, context: &Context, wanted: &Arg, run: &Run, given: &Arg) -> Fit {
        let looks_like_path = || self.is_path(wanted) || wanted.prefix().contains('/');
        let is_same_path = |folder: &Path, name: &str| {
            let path = paths::normalize(folder, Path::new(name));
            let is_at = |start: &Path| {
                stars_match(
                    &paths::normalize(start, Path::new(wanted.prefix())).to_string_lossy(),
                    &path.to_string_lossy(),
                )
            };
            // `rm -rf /*` is about the root's own entries, not about every relative name.
            (!wanted.prefix().contains('*')
                || !wanted.prefix().starts_with('/')
                || !context.is_in_working_directory(&path))
                && is_at(&context.cwd)
        };
        match (run.folder.as_deref(), given.literal()) {
            (Some(folder), Some(name)) if looks_like_path() && is_same_path(folder, name) => Fit::Surely,
            (_, Some(name)) if run.invocation.program == "git" && run.invocation.subcommands == ["push"] => {
                let branch = name.rsplit(':').next().unwrap_or(name).trim_start_matches("refs/heads/");
                word_fit(wanted.prefix(), given).max(word_fit(wanted.prefix(), &branch.into()))
            }
            _ => word_fit(wanted.prefix(), given),
        }
    }
}

/// How many of the leading words may be the first operand: one after an unknown option may be its value.
fn first_positions(run: &Run, given: &[Arg]) -> usize {
    let follows_option = |word: &&Arg| {
        run.argv.windows(2).any(|pair| {
            pair[1] == **word && pair[0].prefix().starts_with('-') && !pair[0].prefix().contains('=')
        })
    };
    let skipped =
        if run.invocation.understood { 0 } else { given.iter().take(8).take_while(follows_option).count() };
    given.len().min(skipped + 1)
}

/// Whether it can become any number of any words.
fn spills(arg: &Arg) -> bool {
    matches!(arg, Arg::Unknown(word) if word.splits && word.shape == Shape::Text)
}

fn word_fit(pattern: &str, word: &Arg) -> Fit {
    let Arg::Unknown(unknown) = word else {
        return if stars_match(pattern, word.prefix()) { Fit::Surely } else { Fit::No };
    };
    if stars_match(pattern, &word.to_string()) {
        return Fit::Surely;
    }
    let (start, end) = (pattern.split('*').next().unwrap_or(""), pattern.rsplit('*').next().unwrap_or(""));
    let has_star = pattern.contains('*');
    let edges_agree = (start.starts_with(&unknown.prefix) || (has_star && unknown.prefix.starts_with(start)))
        && (end.ends_with(&unknown.suffix) || (has_star && unknown.suffix.ends_with(end)));
    let shape_agrees = match unknown.shape {
        Shape::Number => pattern.contains(|c: char| c.is_ascii_digit()),
        Shape::Name => !pattern.starts_with(['/', '.', '-']),
        Shape::Listed(_) => false,
        Shape::Text | Shape::Fed => true,
    };
    if spills(word) || (edges_agree && shape_agrees) { Fit::Possibly } else { Fit::No }
}
