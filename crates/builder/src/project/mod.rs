//! The rules that a project's own files call for. Nothing that is found is run.

mod documents;
mod effects;
mod expectations;
mod fit;
mod followed;
mod layout;
mod mentions;
mod presets;
mod prune;
mod secrets;
mod task_rules;
mod workflows;

use std::path::PathBuf;

use rayon::prelude::*;
use sayso_engine::{Disk, Session};
use sayso_policy::{Pattern, Places, Policy, Verdict};
use sayso_programs::Class;
use sayso_shell::Arg;
use serde::Serialize;

pub use self::effects::{Change, Effects, Tally};
pub use self::expectations::{Expectation, expectations, with_expectations};
pub use self::followed::{FollowError, Followed};
pub(crate) use self::layout::Layout;
use self::mentions::Mentioned;
use self::task_rules::{Candidate, Ruling};
use crate::generalise::{Basis, Generaliser, Lesson};
use crate::tasks::Tasks;
use crate::{Origin, Proposal, Proposed};

/// Allow rules for tasks stop at this many rules beside the baseline, so that a person can still review the set.
const MOST_RULES: usize = 55;
const LEAST_TASK_RULES: usize = 20;

#[derive(Debug, Default)]
pub struct Findings {
    pub proposal: Proposal,
    /// Rules that are marked for review, and so are not written.
    pub held_back: Proposal,
    /// Tasks that get no rule, and so go on prompting.
    pub undecided: Vec<Undecided>,
    pub left_out: Vec<LeftOut>,
    /// Rules that came from a source, and that it has dropped since.
    pub stale: Vec<(Verdict, String)>,
    /// Ask rules that are not written, since a safeguard does their job with fewer prompts.
    pub safeguarded: Proposal,
    /// Files that could not be read, each with the cause.
    pub problems: Vec<(PathBuf, String)>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Undecided {
    pub command: String,
    pub why: String,
    pub file: PathBuf,
}

#[derive(Clone, Debug, Serialize)]
pub struct LeftOut {
    pub rule: String,
    pub why: String,
    /// Nothing speaks against it but the length of the set.
    pub is_surplus: bool,
}

/// The result depends on the project's files alone, not on anyone's settings.
pub fn propose(places: &Places, disk: &dyn Disk) -> Findings {
    let no_rules = Policy::from_files(places, []);
    let session = Session::new(&no_rules, disk);
    let tasks = Tasks::new(&session);
    let layout = Layout::read(&tasks);
    let mut found = Findings::default();
    found.proposal.extend(secrets::rules(&tasks.defined.files, &layout));
    found.proposal.extend(presets::rules(&tasks.defined.files, &layout));

    let (defined, mentioned) = rayon::join(
        || task_rules::candidates(&tasks, &layout),
        || mentions::commands(&session, &tasks.defined.files),
    );
    let (of_tasks, of_tools) = mentioned
        .into_iter()
        .partition::<Vec<_>, _>(|command| tasks.call(&command.inner, &command.folder).is_some());
    let candidates = task_rules::in_order(mentioned_tasks(&tasks, &of_tasks, &defined), defined);

    let mut allows = Vec::new();
    for ruling in candidates.par_iter().filter_map(|candidate| candidate.judge(&tasks)).collect::<Vec<_>>() {
        match ruling {
            Ruling::Rule(rule) if rule.verdict == Verdict::Allow => allows.push(rule),
            Ruling::Rule(rule) => found.proposal.add(rule),
            Ruling::Undecided(undecided) => found.undecided.push(undecided),
        }
    }
    found.add_tools(places, disk, &tasks, &of_tools);
    let own = found.proposal.rules().iter().filter(|rule| rule.origin != Origin::Baseline);
    let room = MOST_RULES.saturating_sub(own.count()).max(LEAST_TASK_RULES);
    found.left_out = allows
        .split_off(room.min(allows.len()))
        .into_iter()
        .map(|allow| LeftOut {
            rule: allow.rule,
            why: "safe, but the set is long enough".to_owned(),
            is_surplus: true,
        })
        .collect();
    allows.sort_by(|one, other| one.rule.cmp(&other.rule));
    if let Some(open) =
        allows.iter().find(|allow| allow.rule.starts_with("Bash(mise ") && allow.rule.ends_with(" *)"))
    {
        let chained = Proposed::new(Verdict::Ask, "Bash(mise * ::: *)", open.origin.clone());
        found.proposal.add(chained.because("runs a further task"));
    }
    found.proposal.extend(allows);
    found.problems = tasks.defined.files.problems();
    found
}

/// The deny and ask rules that suit every project.
pub fn baseline() -> Findings {
    let rules = secrets::usual().chain(presets::baseline()).filter(|rule| rule.verdict.restricts());
    Findings { proposal: rules.collect(), ..Findings::default() }
}

/// The tasks that CI and the documents call, as they spell them. A document can name only those that build.
fn mentioned_tasks(tasks: &Tasks, commands: &[Mentioned], defined: &[Candidate]) -> Vec<Candidate> {
    let candidate = |command: &Mentioned| {
        let call = tasks.call(&command.inner, &command.folder)?;
        let judgement = call.judgement?;
        let words = command.argv.get(..command.wrapper() + call.words)?;
        let words: Vec<&str> = words.iter().map(Arg::literal).collect::<Option<_>>()?;
        let is_plain = !call.name.contains(' ')
            && words.iter().all(|word| task_rules::is_bare(word.trim_start_matches('-')));
        let same = defined.iter().find(|other| other.name == call.name && other.inner[0] == command.inner[0]);
        let folders = [&command.folder].into_iter().chain(same.iter().flat_map(|same| &same.folders));
        let is_own_spelling = same.is_some_and(|same| same.command == words.join(" "));
        let counts =
            is_own_spelling || matches!(judgement.class, Class::Reads | Class::Builds | Class::Publishes);
        // An exact rule is of no use for a command that is always given arguments.
        let is_given_arguments = command.inner.len() > call.words && !call.takes_arguments;
        (is_plain && counts).then(|| Candidate {
            command: words.join(" "),
            inner: command.inner[..call.words].to_vec(),
            name: call.name,
            folders: folders.cloned().collect(),
            is_typed: !is_given_arguments,
        })
    };
    commands.iter().filter_map(candidate).collect()
}

impl Findings {
    /// Allows the build tools that CI and the documents run, where no rule so far does.
    fn add_tools(&mut self, places: &Places, disk: &dyn Disk, tasks: &Tasks, commands: &[Mentioned]) {
        let policy = Policy::from_rules(
            places,
            self.proposal.rules().iter().map(|rule| (rule.verdict, rule.rule.clone())),
        );
        let session = Session::new(&policy, disk);
        let generaliser = Generaliser::new(&session, tasks, false);
        for command in commands.iter().filter(|command| command.builds) {
            let Lesson::Allow(lesson) = generaliser.command(&command.argv, &command.folder) else { continue };
            let rule = &lesson.rules[0];
            let start = Pattern::parse(rule).content.unwrap_or_default();
            let is_ruled = Verdict::ALL.iter().any(|&verdict| {
                policy.in_force().command(verdict, start.trim_end_matches(" *")).next().is_some()
            });
            if lesson.basis == Basis::Known && !is_ruled && rule.contains(' ') {
                self.proposal.add(Proposed::new(Verdict::Allow, rule, Origin::File(command.file.clone())));
            }
        }
        self.add_fences(&generaliser, places);
    }

    /// Gives each tool's wildcard the ask rules that `learn` would.
    fn add_fences(&mut self, generaliser: &Generaliser, places: &Places) {
        let fences_of = |allow: &Proposed| {
            let words = allow.rule.strip_prefix("Bash(")?.strip_suffix(" *)")?.split(' ');
            generaliser.command(&words.map(Arg::from).collect::<Vec<_>>(), &places.project);
            let why = format!("an exception to {}", allow.rule);
            let ask = |rule| Proposed::new(Verdict::Ask, rule, allow.origin.clone()).because(&why);
            Some(generaliser.fences(&allow.rule).into_iter().map(ask).collect::<Vec<_>>())
        };
        let allows = self.proposal.rules().par_iter().filter(|rule| rule.verdict == Verdict::Allow);
        let fences: Vec<Proposed> = allows.filter_map(fences_of).flatten().collect();
        self.proposal.extend(fences);
    }
}
