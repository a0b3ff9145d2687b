//! On what ground each program may run.

use std::path::{Path, PathBuf};

use sayso_programs::{Class, CodeSource, Effect, Invocation, Language, Listing, Output, PathUse, Walk};
use sayso_rules::{Rule, Specifier, Verdict};
use sayso_shell::{Arg, Shape, spell};

use super::files::{PathJob, Writer};
use super::names::Found;
use super::{Gap, Grant, Ground, Lack, Moment, Prover, Start, Upheaval, files, tools};
use crate::variables::is_harmless_setting;

/// They write a file's content or make a folder, so what they leave behind is no link.
const PLAIN_WRITERS: [&str; 5] = ["mkdir", "sed", "sort", "tee", "touch"];
/// The commands of git that leave the work tree as it is.
const GIT_SPARES_FILES: [&str; 8] = ["add", "branch", "commit", "config", "fetch", "push", "remote", "tag"];

/// The paths that a command prints, and the folder that they start from.
#[derive(Clone)]
pub struct Printed {
    pub folder: PathBuf,
    pub listing: Listing,
    pub is_zero_parted: bool,
}

pub struct Job {
    pub start: Start,
    pub moment: Moment,
    pub input: Option<Printed>,
    pub is_piped: bool,
}

impl<'a> Prover<'_, 'a> {
    pub(super) fn builtin(&mut self, words: &[Arg]) -> Result<(), Lack> {
        if !self.context.stance.reads_freely && words[0].prefix() != "cd" {
            let ground = Ground::Rule(self.rule_for("", words).ok_or(Lack::NoRule)?);
            self.grants.push(Grant { part: spell(words), ground, start: None });
        }
        Ok(())
    }

    /// Returns the paths that it prints, if that is all that it prints.
    /// `inherited` is the rule of the program that starts this one, if that is about this one too.
    pub(super) fn command(&mut self, job: Job, inherited: Option<&'a Rule>) -> Result<Option<Printed>, Gap> {
        let (start, part) = (&job.start, spell(&job.start.words));
        let gap = |why| Gap::new(&part, why);
        let invocation = self.context.config.catalog.describe(&start.words);
        let folder = self.folder_of(&job, invocation.directory.as_ref(), &start.folder).map_err(gap)?;
        let ground = self.ground(start, &invocation, inherited).map_err(gap)?;
        self.check_words(start, &invocation, ground).map_err(gap)?;
        self.check_folder(&folder, &invocation).map_err(gap)?;
        self.grants.push(Grant { part: part.clone(), ground, start: Some(start.clone()) });
        if matches!(ground, Ground::Rule(_)) && invocation.class != Class::Reads && !invocation.only_files {
            let (is_by_git, names) = (invocation.program == "git", &invocation.subcommands);
            let spares_files = names.first().is_some_and(|name| GIT_SPARES_FILES.contains(&name.as_str()));
            let checks_out = is_by_git && !spares_files || names.iter().any(|name| name == "checkout");
            self.upheavals.push(Upheaval { moment: job.moment, is_by_git, checks_out });
        }
        let writer = match invocation.class {
            Class::Reads | Class::Builds => Writer::Plain,
            _ if PLAIN_WRITERS.contains(&invocation.program.as_str()) => Writer::Plain,
            _ => Writer::Placing,
        };
        let path_job = |access| PathJob {
            writer,
            is_meant: self.means_changes(ground, &invocation),
            is_only_files: invocation.only_files || invocation.class == Class::Reads,
            ..PathJob::new(part.clone(), job.moment, access)
        };
        let mut uses: Vec<_> = invocation
            .repository_files
            .iter()
            .map(|arg| {
                (
                    arg,
                    PathJob {
                        walk: Some(Walk { tracked_only: true, ..Walk::default() }),
                        ..path_job(PathUse::Read)
                    },
                )
            })
            .collect();
        let from_top = uses.len();
        let top = (from_top > 0).then(|| crate::paths::checkout_around(self.context.disk, &folder)).flatten();
        for effect in &invocation.effects {
            match effect {
                Effect::Path { walk: Some(walk), .. }
                    if walk.unless_piped && job.is_piped && !invocation.names_input() => {}
                Effect::Path { arg, access, walk } => {
                    uses.push((arg, PathJob { walk: walk.clone(), ..path_job(*access) }))
                }
                Effect::MaybePath(arg) => {
                    uses.push((arg, PathJob { is_guessed: true, ..path_job(PathUse::Load) }))
                }
                Effect::Runs(_) | Effect::Code(_) | Effect::Task { .. } => {}
            }
        }
        for (index, (arg, path)) in uses.into_iter().enumerate() {
            self.use_path(arg, top.filter(|_| index < from_top).unwrap_or(&folder), path).map_err(gap)?;
        }
        for effect in &invocation.effects {
            match effect {
                Effect::Runs(launch) => self.launch(&job, &invocation, ground, launch, &folder)?,
                Effect::Code(code) if code.language == Language::Shell => {
                    self.shell(&job, &invocation, code, &folder)?
                }
                _ => {}
            }
        }
        Ok(match invocation.output.clone() {
            _ if !invocation.verified || !matches!(ground, Ground::Reads) => None,
            // Below the top, git prints some names from there and some from the top.
            Output::Paths(Listing { walk: Some(Walk { tracked_only: true, .. }), .. })
                if crate::paths::checkout_around(self.context.disk, &folder) != Some(&folder) =>
            {
                None
            }
            Output::Paths(listing) => {
                let is_zero_parted = start.words.contains(&"-print0".into())
                    || ["--null", "--print0", "-z"].iter().any(|name| invocation.has(name));
                Some(Printed { folder, listing, is_zero_parted })
            }
            Output::InputLines => job.input.filter(|printed| !printed.is_zero_parted),
            _ => None,
        })
    }

    fn ground(
        &self,
        start: &Start,
        invocation: &Invocation,
        inherited: Option<&'a Rule>,
    ) -> Result<Ground<'a>, Lack> {
        let is_in_project =
            |folders: &str| folders.split(':').all(|it| !it.starts_with(['/', '~']) && !it.contains(".."));
        let steers = |(name, value): &&(String, Arg)| match (name.as_str(), value.literal()) {
            // A build runs the project's own code anyway.
            ("PYTHONPATH", Some(folders)) if invocation.class == Class::Builds => !is_in_project(folders),
            (name, value) => !value.is_some_and(|value| is_harmless_setting(name, value)),
        };
        let steering: Vec<_> = start.environment.iter().filter(steers).collect();
        let is_set_again =
            |name: &String| start.environment.iter().filter(|(other, _)| other == name).count() > 1;
        if let Some((name, _)) = steering.iter().find(|(name, _)| is_set_again(name)) {
            return Err(Lack::Setting(name.clone()));
        }
        let is_followed = |effect: &Effect| match effect {
            Effect::Path { .. } | Effect::MaybePath(_) => true,
            Effect::Runs(launch) => launch.transparent && !launch.elsewhere,
            Effect::Code(code) => {
                code.language == Language::Shell
                    && !code.elsewhere
                    && matches!(code.source, CodeSource::Inline(_))
            }
            Effect::Task { .. } => false,
        };
        let is_known = self.context.stance.reads_freely
            && steering.is_empty()
            && invocation.verified
            && invocation.effects.iter().all(is_followed);
        let spelled =
            |(name, value): &&(String, Arg)| format!("{name}={} ", spell(std::slice::from_ref(value)));
        let settings: String = steering.iter().map(spelled).collect();
        let rule = || {
            let plainer =
                || self.rule_for(&settings, &self.context.config.catalog.without_asides(&start.words)?);
            self.rule_for(&settings, &start.words).or_else(plainer).or(inherited)
        };
        let is_local = |get: &sayso_programs::Get| {
            !get.follows_redirects && get.urls.iter().all(|url| tools::is_loopback(url))
        };
        match () {
            () if invocation.prints_secrets => Err(Lack::PrintsSecrets),
            () if is_known && invocation.class == Class::Reads => Ok(Ground::Reads),
            () if let Some(rule) = rule() => Ok(Ground::Rule(rule)),
            () if is_known && invocation.only_files => Ok(Ground::Files),
            () if is_known && invocation.get.as_ref().is_some_and(is_local) => Ok(Ground::Loopback),
            () => Err(steering.first().map_or(Lack::NoRule, |(name, _)| Lack::Setting(name.clone()))),
        }
    }

    /// Only a rule that spells `settings` out covers them, and only a star stands for unknown text.
    pub(super) fn rule_for(&self, settings: &str, words: &[Arg]) -> Option<&'a Rule> {
        // In a rule these are the shell's syntax, and here they are plain text.
        if words.first()?.prefix().contains('=') || words.iter().any(|word| word.prefix().starts_with('~')) {
            return None;
        }
        let (rules, text) = (self.context.rules, format!("{settings}{}", spell(words)));
        let is_exact = words.iter().all(|word| word.literal().is_some());
        let by_regex =
            || tools::allowing_regex(self.context, "Bash", std::slice::from_ref(&text)).filter(|_| is_exact);
        let mut matching =
            rules.command(Verdict::Allow, &text).chain(rules.whole_tool(Verdict::Allow, "Bash"));
        let spells_them = |rule: &Rule| settings.is_empty() || rule.text.contains(&format!("({settings}"));
        let rule = matching.find(|rule| spells_them(rule) && (is_exact || !rule.text.contains('…')));
        rule.filter(|_| !self.context.config.doubts_allow_rules)
            .or_else(|| by_regex().filter(|rule| spells_them(rule)))
    }

    /// A rule for a program that mostly reads, such as `sed` or `find`, does not mean its options that write.
    fn means_changes(&self, ground: Ground, invocation: &Invocation) -> bool {
        let Ground::Rule(rule) = ground else { return false };
        let words: Vec<Arg> = match &rule.pattern.specifier {
            Specifier::Command(pattern) => {
                pattern.literal_start().split_whitespace().map(Arg::from).collect()
            }
            Specifier::Any => return true,
            _ => [&invocation.program]
                .into_iter()
                .chain(&invocation.subcommands)
                .map(|word| Arg::from(&**word))
                .collect(),
        };
        self.context.config.catalog.describe(&words).class != Class::Reads
    }

    /// Unknown text may only be an option's value that stays on this machine, and names of files only paths.
    fn check_words(&self, start: &Start, invocation: &Invocation, ground: Ground) -> Result<(), Lack> {
        let is_path = |word: &Arg| {
            invocation
                .effects
                .iter()
                .any(|it| matches!(it, Effect::Path { arg, .. } | Effect::MaybePath(arg) if arg == word))
        };
        let is_passed_on = |word: &Arg| {
            invocation.effects.iter().any(
                |it| matches!(it, Effect::Runs(launch) if launch.argv.contains(word) && !launch.elsewhere),
            )
        };
        let is_value = |word: &Arg| {
            let is_its = |value: &Arg| {
                value == word
                    || word
                        .prefix()
                        .split_once('=')
                        .is_some_and(|(name, _)| *value == word.after(name.len() + 1))
            };
            invocation.options.iter().filter_map(|option| option.value.as_ref()).any(is_its)
        };
        let stays_here = !invocation.remote && invocation.class != Class::Fetches;
        let is_sound = |word: &Arg| match word {
            Arg::Literal(_) => true,
            // An equal word elsewhere could not be told from it.
            _ if start.words.iter().filter(|other| *other == word).count() > 1 => false,
            _ if is_passed_on(word) => invocation.understood,
            Arg::Unknown(names) if let Shape::Listed(index) = names.shape => {
                is_path(word)
                    && (matches!(ground, Ground::Reads) || !matches!(self.found[index], Found::Pipe))
            }
            Arg::Unknown(_) => {
                invocation.understood && stays_here && is_value(word) && !invocation.operands.contains(word)
            }
        };
        let is_complete = invocation.understood || !invocation.only_files;
        (is_complete && start.words.iter().all(is_sound)).then_some(()).ok_or(Lack::UnknownWord)
    }

    /// Where a program moves to from `folder`.
    pub(super) fn folder_of(
        &mut self,
        job: &Job,
        directory: Option<&Arg>,
        folder: &Path,
    ) -> Result<PathBuf, Lack> {
        let Some(directory) = directory else { return Ok(folder.into()) };
        self.use_path(directory, folder, PathJob::new(spell(&job.start.words), job.moment, PathUse::Names))?;
        directory
            .literal()
            .and_then(|name| files::locate(self.context.disk, folder, name))
            .ok_or(Lack::UnknownFolder)
    }

    fn check_folder(&self, folder: &Path, invocation: &Invocation) -> Result<(), Lack> {
        let (context, disk) = (self.context, self.context.disk);
        if !context.is_in_working_directory(folder) {
            return Err(Lack::RunsOutside);
        }
        let has = |folder: &Path, name| disk.kind(&folder.join(name)).is_some();
        let is_own = |top: &Path| {
            let store = |folder| Some(disk.repository(folder)?.store().to_owned());
            let shares_store =
                || store(top).zip(store(context.project)).is_some_and(|(its, own)| its.starts_with(own));
            context.project.starts_with(top) || context.folders.iter().any(|own| own == top) || shares_store()
        };
        if invocation.options.iter().any(|option| option.name.contains("submodule"))
            && invocation.class == Class::Reads
        {
            return Err(Lack::OtherRepository);
        }
        let reads_git = matches!(invocation.program.as_str(), "git" | "gh");
        let top =
            reads_git.then(|| folder.ancestors().find(|top| has(top, ".git") || has(top, "HEAD"))).flatten();
        top.is_none_or(|top| has(top, ".git") && is_own(top)).then_some(()).ok_or(Lack::OtherRepository)
    }
}
