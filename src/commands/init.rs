//! `sayso init`.

use std::convert::Infallible;
use std::path::PathBuf;

use anyhow::ensure;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use sayso_audit::{Audit, Context, Finding, Severity};
use sayso_builder::Proposal;
use sayso_builder::generalise::Generaliser;
use sayso_builder::history::{self, History};
use sayso_builder::plan::Plan;
use sayso_builder::project::{self, Effects, Followed};
use sayso_builder::sandbox::Proposal as SandboxProposal;
use sayso_builder::tasks::Tasks;
use sayso_engine::{CachedDisk, Disk, RealDisk, SandboxStart, Session, guard, test_file};
use sayso_policy::install::{self, Setup};
use sayso_policy::{Places, Policy, Scope, Sources, Verdict, is_recorded_as_trusted};

use super::rules::writable_scope;
use super::sources::load_and_warn;
use super::{Outcome, history as transcripts, mcp, sandbox};
use crate::output::init::Report;
use crate::output::{self, Format};

/// What the catalog vouches for needs no habit: the project's own rules come with no use at all.
const KNOWN_USES: u64 = 1;

#[derive(clap::Args)]
pub struct Args {
    /// Apply the proposal without asking
    #[arg(long)]
    write: bool,
    /// Whose settings get the rules. With `user`, the deny and ask rules that suit every project
    #[arg(long, default_value = "project",
        value_parser = PossibleValuesParser::new(["project", "user"]).try_map(|scope| scope.parse::<Scope>()))]
    scope: Scope,
    /// Also install the guard, in these settings [default: user]
    #[arg(long, value_name = "SCOPE", num_args = 0..=1, default_missing_value = "user", value_parser = writable_scope())]
    with_hook: Option<Scope>,
    #[command(flatten)]
    sandbox: sandbox::Options,
    /// Add the team's own rules: a settings file, or lines of `deny|ask|allow RULE` (repeatable). `sayso sync` keeps them up to date
    #[arg(long, value_name = "FILE")]
    source: Vec<PathBuf>,
    /// Also write the rules that are marked for review
    #[arg(long)]
    include_review: bool,
    /// Leave your transcripts unread
    #[arg(long)]
    no_history: bool,
    /// Which settings take the rules learnt from your transcripts
    #[arg(long, value_name = "SCOPE", default_value = "local", value_parser = writable_scope(), conflicts_with = "no_history")]
    history_scope: Scope,
    /// Start the MCP servers that you have approved, and add a rule for each tool
    #[arg(long)]
    mcp: bool,
    /// Also show each file's exact diff, and every task that gets no rule
    #[arg(long, short, alias = "diff")]
    verbose: bool,
    /// The folder in which Claude Code starts [default: the current one]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let places = Places::discover(args.project.as_deref())?;
    let is_for_project = args.scope == Scope::Project;
    ensure!(
        !is_for_project || places.file(Scope::Project) != places.file(Scope::User),
        "this is your home folder; run `sayso init` in a project, or protect them all with --scope user"
    );
    ensure!(is_for_project || !args.mcp, "--mcp is for one project; `sayso mcp --scope user` is for all");
    let before = load_and_warn(&Sources::trusted(&places));
    let disk = CachedDisk::new(RealDisk);

    ensure!(is_for_project || !args.sandbox.sandbox, "--sandbox is for one project; leave out --scope user");
    let choices = args.sandbox.choices(&before)?;
    let followed = (!args.source.is_empty())
        .then(|| Followed::read(&before, args.scope, &args.source, &[]))
        .transpose()?;
    let survey = args.mcp.then(|| mcp::survey(&places, &mcp::Selection::default())).transpose()?;
    let mut plan = Plan::default();
    let mut found = if is_for_project { project::propose(&places, &disk) } else { project::baseline() };
    let will_be_guarded =
        before.is_guarded() || args.with_hook.is_some_and(|scope| before.hooks_disabled(scope).is_none());
    if will_be_guarded {
        found.leave_to_safeguards(before.safeguards());
    }
    if let Some(followed) = &followed {
        followed.remove_stale(&mut plan, &places)?;
        found.add_sources(&followed.sources);
        found.stale.clone_from(&followed.stale);
    }
    let own = plan.policy(&before);
    let sandboxed = choices.as_ref().map(|_| SandboxProposal::trial(&own, &History::default(), &disk));
    found.fit(sandboxed.as_ref().unwrap_or(&own), args.scope, &disk);
    found.prune(&own, &disk, will_be_guarded);
    for (file, cause) in &found.problems {
        output::warning(format_args!("skipped {}: {cause}", file.display()));
    }

    plan.add_rules(&places, &found.proposal)?;
    followed.iter().try_for_each(|followed| followed.record(&mut plan, &own, &found.proposal))?;
    if let Some(survey) = &survey {
        // Which servers are configured and approved is personal.
        plan.edit(&places.local_file, Some(Scope::Local), |text| {
            survey.apply(text, false).map(|update| update.text)
        })?;
        found.proposal.extend(survey.proposal(Scope::Local));
    }
    if let Some(scope) = args.with_hook.filter(|_| before.guard_cover() != install::Cover::All) {
        let (setup, places) = (Setup::new(scope)?, &places);
        plan.edit(&install::file(places, scope), Some(scope), move |text| setup.insert(text, places))?;
    }
    let store = history::Origin::ThisProject(places.claude_dir.join("projects"));
    let past = if args.no_history || !is_for_project {
        History::default()
    } else {
        transcripts::read(&places, store, None)?
    };
    let ruled = plan.policy(&before);
    let sandbox = choices.map(|choices| SandboxProposal::for_project(&ruled, &past, &choices, &disk));
    sandbox.iter().try_for_each(|sandbox| sandbox.plan(&mut plan, args.include_review))?;
    let learnt = args.learn(&plan.policy(&before), &past, &disk)?;
    let (to_write, held_back) = learnt.split(|rule| args.include_review || !rule.review);
    plan.add_rules(&places, &to_write)?;
    found.add_learnt(to_write, held_back);

    let after = plan.policy(&before);
    let expected = project::expectations(&found.proposal, &after, &disk);
    let effects = Effects::new(&before, &after, &expected, &past, &disk);
    if is_for_project {
        plan.edit(&places.project.join(test_file::DEFAULT_PATH), None, move |text| {
            Ok::<_, Infallible>(project::with_expectations(text, &expected))
        })?;
    }
    plan.keep_local_file_out_of_git(&places)?;

    let sandbox = sandbox.as_ref().map(|proposal| (proposal, args.include_review));
    let broad = broad_rules(&before, &after);
    let report =
        Report { found: &found, before: &before, after: &after, plan: &plan, effects, broad, sandbox };
    args.conclude(&report, &plan, &places)?;
    if is_for_project {
        sandbox::mention(&after, &past, &disk);
    }
    Ok(Outcome::Fine)
}

impl Args {
    fn learn(&self, policy: &Policy, past: &History, disk: &dyn Disk) -> anyhow::Result<Proposal> {
        let config = guard::load_config(policy.places())?;
        let session = transcripts::asking_session(Session::new(policy, disk).with_guard(&config));
        let tasks = Tasks::new(&session);
        let generaliser =
            Generaliser::new(&session, &tasks, policy.is_guarded()).for_scope(self.history_scope);
        let session = session.clone().with_sandbox(SandboxStart::IfAvailable);
        Ok(transcripts::learn(&session, &generaliser, past, KNOWN_USES).proposal(self.history_scope))
    }

    fn conclude(&self, report: &Report, plan: &Plan, places: &Places) -> anyhow::Result<()> {
        let has_changes = plan.changes().next().is_some();
        if self.format == Format::Text {
            report.print(self.verbose)?;
        }
        let writes =
            has_changes && (self.write || (self.format == Format::Text && output::confirm("Apply this?")));
        if writes {
            report
                .sandbox
                .into_iter()
                .try_for_each(|(proposal, all)| sandbox::make_folders(proposal, all))?;
            plan.apply()?;
        }
        if self.format == Format::Json {
            output::print_json(&report.json(writes))?;
        }
        let files: Vec<String> = plan.changes().map(|file| places.shorten(&file.path)).collect();
        match (has_changes, writes) {
            (false, _) => output::remark("Nothing to change."),
            (_, true) => output::remark(format_args!("Wrote {}.", files.join(", "))),
            (_, false) => output::remark("Nothing was written. Add --write to apply this."),
        }
        if writes && self.scope == Scope::Project && !is_recorded_as_trusted(places) {
            output::remark("The allow rules hold once you have trusted this folder in Claude Code.");
        }
        if report.after.shuts_out(Scope::Project) {
            output::warning("the managed settings allow only their own rules, so these have no effect");
        }
        match self.with_hook {
            Some(scope) => report.after.hooks_disabled(scope).into_iter().for_each(|why| {
                output::warning(format_args!("Claude Code will not run the guard here: {why}"));
            }),
            None if report.after.is_guarded() => {}
            None => output::remark(
                "Claude Code matches rules as text. Add --with-hook to make them hold in every spelling.",
            ),
        }
        Ok(())
    }
}

/// The user's own allow rules that permit much more than they name.
fn broad_rules(before: &Policy, after: &Policy) -> Vec<Finding> {
    let own: Vec<&str> = before
        .all_rules()
        .filter(|rule| rule.verdict == Verdict::Allow)
        .map(|rule| rule.text.as_str())
        .collect();
    if own.is_empty() {
        return Vec::new();
    }
    let mut findings = Audit::new(after, &Context::default()).findings(None);
    let mut seen = std::collections::HashSet::new();
    findings.retain(|finding| {
        let is_own = finding
            .rule
            .as_ref()
            .is_some_and(|rule| own.contains(&rule.as_str()) && seen.insert(rule.clone()));
        is_own && finding.severity >= Severity::Medium && finding.accepted.is_none()
    });
    findings
}
