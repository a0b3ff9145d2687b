//! The proof that an `allow` needs: every command is allowed or only reads, and every path is in bounds.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::Path;

use sayso_policy::{Access, Mode, Rule, Verdict, secrets, stars_match};
use sayso_programs::{Access as Use, Class, Effect, Language, Source};
use sayso_shell::{Arg, Shape};

use super::analysis::{is_harmless_setting, spell};
use super::walk::{self, Budget};
use super::{Analysis, Certainty, Run, Site, Target, Touch, path_stops, regex_rules};
use crate::{FileKind, Reason, Session, Step, host, paths};

/// They write a file's content, so what they leave behind is no link.
const PLAIN_WRITERS: [&str; 6] = ["mkdir", "touch", "tee", "sed", "sort", "go"];

/// What keeps the guard from answering `allow`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gap {
    pub part: String,
    pub why: String,
}

impl Gap {
    pub fn new(part: impl Into<String>, why: impl Into<String>) -> Self {
        Self { part: part.into(), why: why.into() }
    }
}

/// On what grounds a run may go ahead.
#[derive(Clone, Copy)]
enum Ground<'a> {
    /// It needs none: the shell's own work, or a line of a script that was allowed as a whole.
    Inherent,
    Reads,
    /// It does nothing but change files, each of which is judged.
    Files,
    Rule(&'a Rule),
}

pub fn proof<'a>(session: &Session<'a>, analysis: &Analysis) -> Result<Vec<Step<'a>>, Gap> {
    if let Some(doubt) = analysis.doubts.first() {
        return Err(Gap::new(&doubt.part, &doubt.why));
    }
    let mut grounds = Vec::with_capacity(analysis.runs.len());
    let mut steps = Vec::new();
    for run in &analysis.runs {
        let ground = ground(session, analysis, &grounds, run).map_err(|why| Gap::new(run.text(), why))?;
        let reason = |why: &'static str| Step::new(run.text(), Verdict::Allow, Reason::Other(why.into()));
        steps.extend(match ground {
            Ground::Inherent => None,
            Ground::Reads => Some(reason("it only reads")),
            Ground::Files => Some(reason("it only changes files that may be changed")),
            Ground::Rule(rule) => Some(Step::by_rule(run.text(), rule)),
        });
        grounds.push(ground);
    }
    let paths = Paths {
        session,
        analysis,
        grounds: &grounds,
        placed: placed_files(analysis),
        budget: Budget::default(),
    };
    for touch in analysis.accesses.iter().filter(|touch| touch.site == Site::Call) {
        let part = || path_stops::describe(analysis, touch);
        let rule = paths.check(touch).map_err(|why| Gap::new(part(), why))?;
        let is_new = |rule: &&Rule| {
            !steps.iter().rev().take(8).any(|step| step.rule.is_some_and(|named| std::ptr::eq(named, *rule)))
        };
        steps.extend(rule.filter(is_new).map(|rule| Step::by_rule(part(), rule)));
    }
    if steps.is_empty() {
        let run = analysis.runs.first().ok_or_else(|| Gap::new("", "it runs nothing"))?;
        steps.push(Step::new(run.text(), Verdict::Allow, Reason::Other("it only reads".into())));
    }
    Ok(steps)
}

/// Whether the run itself changes nothing and shows no secret. What it starts is a run of its own.
pub fn only_reads(run: &Run) -> bool {
    let is_followed = |effect: &Effect| match effect {
        Effect::Path { .. } | Effect::MaybePath(_) => true,
        Effect::Runs(inner) => inner.transparent && !inner.elsewhere,
        Effect::Code(code) => {
            code.language == Language::Shell && !code.elsewhere && matches!(code.source, Source::Inline(_))
        }
        Effect::Task { .. } => false,
    };
    let invocation = &run.invocation;
    invocation.understood && invocation.class == Class::Reads && invocation.effects.iter().all(is_followed)
}

/// The allow rule in force that covers the run's words, if there is one.
pub fn allowing_rule<'a>(session: &Session<'a>, run: &Run) -> Option<&'a Rule> {
    let steering = run.environment.iter().filter(|(name, value)| !is_harmless_setting(name, value));
    let assignments: String =
        steering.map(|(name, value)| format!("{name}={} ", spell(std::slice::from_ref(value)))).collect();
    let rule = rule_for(session, &format!("{assignments}{}", run.text()));
    // Only a rule that spells the assignments out covers them.
    let names_them = |rule: &&Rule| {
        assignments.is_empty() || rule.text.contains(assignments.split('=').next().unwrap_or(""))
    };
    rule.or_else(|| rule_for(session, &format!("{assignments}{}", spell(&without_harmless_options(run)?))))
        .filter(names_them)
}

fn rule_for<'a>(session: &Session<'a>, text: &str) -> Option<&'a Rule> {
    let rules = session.policy.in_force();
    let rule = rules
        .command(Verdict::Allow, text)
        .next()
        .or_else(|| rules.whole_tool(Verdict::Allow, "Bash").next());
    rule.filter(|_| !session.guard.doubts_allow_rules)
        .or_else(|| regex_rules::allowing(session, "Bash", &[text.into()]))
}

/// `git -C src --no-pager add .` as `git add .`, since the folder is judged apart.
fn without_harmless_options(run: &Run) -> Option<Vec<Arg>> {
    // The same task of another package is what `cd` into that package would run.
    let is_package_task = matches!(run.invocation.program.as_str(), "npm" | "pnpm" | "bun")
        && run.invocation.effects.iter().any(|effect| matches!(effect, Effect::Task { .. }));
    let picks_packages = |option: &Arg, names: &[&str]| {
        is_package_task
            && option.literal().is_some_and(|option| names.iter().any(|name| stars_match(name, option)))
    };
    let mut rest = &run.argv[1..];
    loop {
        rest = match rest {
            [option, after @ ..] if option.literal() == Some("--no-pager") => after,
            [option, folder, after @ ..]
                if option.prefix().starts_with('-') && run.invocation.directory.as_ref() == Some(folder) =>
            {
                after
            }
            [option, _, after @ ..] if picks_packages(option, &["--filter", "-F", "--workspace"]) => after,
            [option, after @ ..]
                if picks_packages(
                    option,
                    &["--filter=*", "--workspace=*", "--recursive", "-r", "--workspaces"],
                ) =>
            {
                after
            }
            _ => return (rest.len() + 1 < run.argv.len()).then(|| [&run.argv[..1], rest].concat()),
        };
    }
}

fn ground<'a>(
    session: &Session<'a>,
    analysis: &Analysis,
    grounds: &[Ground<'a>],
    run: &Run,
) -> Result<Ground<'a>, String> {
    let invocation = &run.invocation;
    let is_own = |name: &str| name == "IFS" && invocation.program == "read";
    let steering =
        run.environment.iter().find(|(name, value)| !is_harmless_setting(name, value) && !is_own(name));
    match run.site {
        Site::Script | Site::ScriptBranch => return Ok(Ground::Inherent),
        Site::Call if run.builtin && steering.is_none() => return Ok(Ground::Inherent),
        Site::Call | Site::Elsewhere => {}
    }
    let folder = run.folder.as_deref().filter(|folder| session.is_in_working_directory(folder));
    let folder = folder.ok_or("it runs outside the working directories")?;
    if invocation.program == "git" && is_in_foreign_repository(session, folder) {
        return Err("it runs in another repository, whose configuration can start programs".into());
    }
    check_unknown_words(run)?;
    let inherited = || {
        let parent = run.parent?;
        let Ground::Rule(rule) = grounds[parent] else { return None };
        covers_inner(session, rule, &analysis.runs[parent], run).then_some(rule)
    };
    let is_plain = steering.is_none() && run.site == Site::Call;
    if is_plain && only_reads(run) && !invocation.runs_more() {
        return Ok(Ground::Reads);
    }
    match allowing_rule(session, run).filter(|_| run.site == Site::Call).or_else(inherited) {
        Some(_) if invocation.prints_secrets => Err("it may print a secret".into()),
        Some(rule) => Ok(Ground::Rule(rule)),
        None if is_plain && only_reads(run) => Ok(Ground::Inherent),
        None if is_plain && invocation.understood && invocation.only_files && !invocation.runs_more() => {
            Ok(Ground::Files)
        }
        None => Err(steering
            .map_or_else(|| "no rule allows it".into(), |(name, _)| format!("{name} can change what runs"))),
    }
}

/// Whether a rule for a runner is also about what that runs: it spells the command out, or running is all the runner is for.
fn covers_inner(session: &Session, rule: &Rule, outer: &Run, inner: &Run) -> bool {
    let name = &inner.argv[0];
    let Some(position) =
        outer.argv.iter().skip(1).position(|word| word.prefix().split(['@', ' ']).next() == name.literal())
    else {
        return false;
    };
    let mut changed = outer.argv.clone();
    changed[position + 1] = "\u{1}".into();
    let is_spelled_out = !rule_for(session, &spell(&changed)).is_some_and(|other| std::ptr::eq(other, rule));
    let is_tail =
        outer.argv.ends_with(&inner.argv[1..]) && position + 1 + inner.argv.len() == outer.argv.len();
    let is_option_value = outer.invocation.options.iter().any(|option| option.value.as_ref() == Some(name));
    is_spelled_out || (!inner.transparent && is_tail && !is_option_value)
}

fn check_unknown_words(run: &Run) -> Result<(), &'static str> {
    let invocation = &run.invocation;
    for arg in &run.argv {
        let Arg::Unknown(word) = arg else { continue };
        let is_value =
            !word.splits && invocation.options.iter().any(|option| option.value.as_ref() == Some(arg));
        if word.shape == Shape::Text && (invocation.remote || invocation.class == Class::Fetches) {
            return Err("it sends text that can't be read");
        }
        if !invocation.understood
            && (word.prefix.starts_with('-') || (word.shape == Shape::Text && !is_value))
        {
            return Err("a word that can't be read could be an option or a path");
        }
    }
    let is_unknown_task = |effect: &Effect| matches!(effect, Effect::Task { name: Arg::Unknown(_), .. });
    if invocation.effects.iter().any(is_unknown_task) { Err("its task is not known") } else { Ok(()) }
}

/// Whether git would find another repository from `folder` than from where the shell stands.
fn is_in_foreign_repository(session: &Session, folder: &Path) -> bool {
    let is_own = |folder: &Path| {
        session.cwd.starts_with(folder) || session.working_directories().iter().any(|root| root == folder)
    };
    let has = |folder: &Path, name| session.disk.kind(&folder.join(name)).is_some();
    folder
        .ancestors()
        .take_while(|folder| !is_own(folder))
        .any(|folder| has(folder, ".git") || has(folder, "HEAD"))
}

/// The paths at which the call may put a link or a tree that the disk does not show yet, each with its run.
fn placed_files(analysis: &Analysis) -> HashSet<(&Path, usize)> {
    let placed = analysis.accesses.iter().filter(|touch| touch.access == Use::Write).filter_map(|touch| {
        let Target::Path { real, .. } = &touch.target else { return None };
        let invocation = &analysis.runs[touch.run?].invocation;
        (invocation.only_files && !PLAIN_WRITERS.contains(&invocation.program.as_str()))
            .then_some((real.as_path(), touch.run?))
    });
    placed.collect()
}

struct Paths<'p, 'a> {
    session: &'p Session<'a>,
    analysis: &'p Analysis,
    grounds: &'p [Ground<'a>],
    placed: HashSet<(&'p Path, usize)>,
    budget: Budget,
}

impl<'a> Paths<'_, 'a> {
    /// `Ok` with the rule that it takes, if it takes one.
    fn check(&self, touch: &Touch) -> Result<Option<&'a Rule>, String> {
        let (written, real) = match &touch.target {
            Target::Path { written, real } => (written.clone(), real.clone()),
            Target::Unknown { word, folder } => {
                let is_revision = touch.certainty == Certainty::Guessed || touch.access == Use::Names;
                let is_shaped = word.shape == Shape::Number || (word.shape == Shape::Name && is_revision);
                let folder = folder
                    .as_ref()
                    .filter(|_| is_shaped && !word.prefix.ends_with('.') && !word.suffix.starts_with("../"));
                let folder = folder.ok_or("it uses a path that can't be read")?;
                let sample = format!("{}0{}", word.prefix, word.suffix);
                let real = paths::resolve(self.session.disk, folder, Path::new(&sample))
                    .ok_or("a link can't be followed")?;
                (real.clone(), real)
            }
        };
        let shown = || self.session.places.shorten(&real);
        // What these lead to depends on the process that opens them.
        if written.starts_with("/proc") || written.starts_with("/dev") || real.starts_with("/proc") {
            return Err(format!("it uses {}", written.display()));
        }
        if self.placed.len() > 64
            || self.placed.iter().any(|&(path, run)| touch.run != Some(run) && real.starts_with(path))
        {
            return Err(format!("the call itself puts {} in place", shown()));
        }
        if touch.certainty == Certainty::Guessed
            && self.session.disk.kind(&real).is_none()
            && !real.starts_with(&self.session.places.home)
        {
            return Ok(None);
        }
        let judge = |path: &Path| {
            if touch.access >= Use::Write { self.change(touch, path) } else { self.read(touch, path) }
        };
        if touch.access >= Use::Write && self.session.is_in_working_directory(&written) {
            judge(&written)?;
        }
        if let Some(how) = touch.walk.as_deref().filter(|how| how.follows_links) {
            let walked = walk::visit(self.session.disk, &self.budget, &real, how, &mut |entry| {
                let leaves =
                    entry.path != entry.real && (entry.is_selected || entry.kind == FileKind::Directory);
                leaves
                    .then(|| judge(entry.real).err())
                    .flatten()
                    .map_or(ControlFlow::Continue(walk::Step::Enter), ControlFlow::Break)
            });
            walked
                .unwrap_or_else(|_| Some(format!("{} is too large to search for links", shown())))
                .map_or(Ok(()), Err)?;
        }
        judge(&real)
    }

    fn rule(&self, access: Access, path: &Path) -> Option<&'a Rule> {
        let rules = self.session.policy.in_force();
        let rule = rules.path(Verdict::Allow, access, path, &self.session.places.project);
        let for_whole_tool = || {
            rules
                .whole_tool(Verdict::Allow, access.tool())
                .next()
                .filter(|_| self.session.is_in_working_directory(path))
        };
        rule.or_else(for_whole_tool).filter(|_| !self.session.guard.doubts_allow_rules)
    }

    fn read(&self, touch: &Touch, path: &Path) -> Result<Option<&'a Rule>, String> {
        let shown = || self.session.places.shorten(path);
        let is_secret = path.file_name().and_then(|name| secrets::secret_file(name.to_str()?)).is_some();
        if is_secret
            && touch.access == Use::Read
            && touch.certainty != Certainty::Guessed
            && touch.walk.is_none()
        {
            return Err(format!("{} may hold secrets", shown()));
        }
        if self.session.is_in_working_directory(path) {
            return Ok(None);
        }
        self.rule(Access::Read, path)
            .filter(|_| !self.session.policy.blocks_reads_outside())
            .map(Some)
            .ok_or_else(|| format!("{} is outside the working directories", shown()))
    }

    fn change(&self, touch: &Touch, path: &Path) -> Result<Option<&'a Rule>, String> {
        let session = self.session;
        let shown = session.places.shorten(path);
        let is_root = touch.access == Use::Delete
            && session.working_directories().iter().any(|folder| folder.starts_with(path));
        let reads_as_option = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"-"));
        if is_root || reads_as_option || host::is_protected(path) {
            return Err(format!("it changes {shown}, which needs a yes"));
        }
        // A rule for a program that mostly reads, such as `sed` or `find`, does not mean its options that write.
        let is_meant = touch.run.is_some_and(|index| {
            let Ground::Rule(rule) = self.grounds[index] else { return false };
            let words = rule.pattern.command().map_or("", |pattern| pattern.literal_start());
            let words: Vec<Arg> = words.split_whitespace().map(Arg::from).collect();
            session.guard.catalog.describe(&words).class != Class::Reads
                || self.analysis.runs[index].invocation.class == Class::Reads
        });
        if session.is_in_working_directory(path) && (is_meant || session.mode == Mode::AcceptEdits) {
            return Ok(None);
        }
        let rule = self.rule(Access::Edit, path).filter(|_| touch.access == Use::Write || is_meant);
        rule.map(Some).ok_or_else(|| format!("no rule allows it to change {shown}"))
    }
}
