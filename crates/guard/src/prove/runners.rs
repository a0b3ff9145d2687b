//! What a program starts: another command, or shell code.

use std::path::Path;

use sayso_programs::{Class, Code, CodeSource, Feed, Invocation, Launch};
use sayso_rules::Rule;
use sayso_shell::{Arg, Shape, Unknown, spell};

use super::commands::{Job, Printed};
use super::names::Found;
use super::{Gap, Ground, Lack, MAX_NESTING, Moment, Prover, Start, Unsupported, plan_of};
use crate::variables::is_harmless_setting;

/// `sh` may be dash, which reads these otherwise.
const BEYOND_POSIX: [&str; 11] =
    ["&>", "|&", "[[", "$'", "<<<", "<(", "time", "PIPESTATUS", "\\\n", "$_", "=="];

impl<'a> Prover<'_, 'a> {
    pub(super) fn launch(
        &mut self,
        job: &Job,
        outer: &Invocation,
        ground: Ground<'a>,
        launch: &Launch,
        folder: &Path,
    ) -> Result<(), Gap> {
        let gap = |why| Gap::new(spell(&job.start.words), why);
        if launch.argv.first().and_then(Arg::literal).is_none() || job.moment.depth == MAX_NESTING {
            return Err(gap(Lack::UnknownCode));
        }
        let inherited = match ground {
            Ground::Rule(rule) if self.covers(rule, &job.start.words, outer, launch) => Some(rule),
            _ => None,
        };
        if launch.elsewhere {
            let is_quiet = !self.context.config.catalog.describe(&launch.argv).prints_secrets;
            return inherited
                .filter(|_| is_quiet)
                .map(drop)
                .ok_or_else(|| Gap::new(spell(&launch.argv), Lack::NoRule));
        }
        let inner_folder = self.folder_of(job, launch.directory.as_ref(), folder).map_err(gap)?;
        let fed = match &launch.feed {
            None => None,
            Some(Feed::Listing(listing)) => {
                Some(Found::Listing { folder: folder.into(), listing: listing.clone(), is_cut: false })
            }
            Some(Feed::Stdin) => {
                let parts_alike = |printed: &Printed| {
                    printed.is_zero_parted == outer.has("--null") && !outer.has("--delimiter")
                };
                let Printed { folder, listing, .. } =
                    job.input.clone().filter(parts_alike).ok_or(gap(Lack::UnknownWord))?;
                Some(Found::Listing { folder, listing, is_cut: true })
            }
        };
        let shape = Shape::Listed(self.found.len());
        self.found.extend(fed);
        let is_fed = |word: &Arg| matches!(word, Arg::Unknown(slot) if slot.shape == Shape::Fed);
        let fill = |word: &Arg| match word {
            Arg::Unknown(slot) if is_fed(word) && slot.prefix.is_empty() && slot.suffix.is_empty() => {
                Arg::Unknown(Box::new(Unknown { shape, ..*slot.clone() }))
            }
            word => word.clone(),
        };
        let mut spellings = vec![launch.argv.iter().map(fill).collect::<Vec<_>>()];
        if launch.feed == Some(Feed::Stdin)
            && launch.argv.iter().any(|word| matches!(word, Arg::Unknown(slot) if slot.splits))
        {
            // Without input, `xargs` still runs its command.
            spellings.push(launch.argv.iter().filter(|word| !is_fed(word)).cloned().collect());
        }
        let repeats = job.moment.repeats || launch.feed.is_some();
        let moment = Moment { repeats, depth: job.moment.depth + 1, ..job.moment };
        for words in spellings {
            let environment = [&job.start.environment[..], &launch.environment].concat();
            let start = Start { words, folder: inner_folder.clone(), environment };
            self.command(Job { start, moment, input: None, is_piped: false }, inherited)?;
        }
        Ok(())
    }

    /// Whether a rule for a runner is also about what that runs: it spells the command out, or running is all the runner is for.
    fn covers(&self, rule: &Rule, words: &[Arg], outer: &Invocation, launch: &Launch) -> bool {
        let name = &launch.argv[0];
        let names_it = |word: &Arg| word.prefix().split(['@', ' ']).next() == name.literal();
        let positions: Vec<usize> = (1..words.len()).filter(|&at| names_it(&words[at])).collect();
        let [position] = positions[..] else { return false };
        let matches = |words: &[Arg]| self.rule_for("", words).is_some_and(|found| found.id == rule.id);
        let other = [&words[..position], &["other".into()], &words[position + 1..]].concat();
        let is_spelled_out = rule.text.contains(name.prefix()) && matches(words) && !matches(&other);
        let is_tail = words[position + 1..] == launch.argv[1..];
        let is_value = outer.options.iter().any(|option| option.value.as_ref() == Some(name));
        is_spelled_out || (!launch.transparent && is_tail && !is_value)
    }

    /// A script in a file is the project's own code, which the rule for it accepts. Any other is proved too.
    pub(super) fn shell(
        &mut self,
        job: &Job,
        outer: &Invocation,
        code: &Code,
        folder: &Path,
    ) -> Result<(), Gap> {
        let gap = |why| Gap::new(spell(&job.start.words), why);
        let text = match &code.source {
            CodeSource::File(Arg::Literal(name)) if !name.starts_with("/dev") && name != "-" => return Ok(()),
            CodeSource::Inline(Arg::Literal(text)) if !code.elsewhere && outer.understood => text,
            _ => return Err(gap(Lack::UnknownCode)),
        };
        let is_alike = match outer.program.as_str() {
            "bash" | "zsh" => true,
            "sh" | "dash" => !BEYOND_POSIX.iter().any(|form| text.contains(form)),
            _ => false,
        };
        // A new shell takes `CDPATH` and more from its environment.
        let is_harmless = |(name, value): &(String, Arg)| {
            value.literal().is_some_and(|value| is_harmless_setting(name, value))
        };
        if !is_alike || outer.class != Class::Reads || !job.start.environment.iter().all(is_harmless) {
            return Err(gap(Lack::Unsupported(Unsupported::ShellsDiffer)));
        }
        let shell = Start { folder: folder.into(), ..job.start.clone() };
        self.plan(&plan_of(text, None)?, &shell, Some(Moment { depth: job.moment.depth + 1, ..job.moment }))
    }
}
