//! What `learn`, `report` and `init` share: choosing transcripts, reading them and replaying them.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, bail};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime};
use sayso_builder::generalise::Generaliser;
use sayso_builder::history::{self, History, Learnt, MIN_USES, Origin, Selection, Skipped, Transcripts};
use sayso_builder::tasks::Tasks;
use sayso_engine::host::sandbox::obstacle;
use sayso_engine::{CachedDisk, RealDisk, SandboxStart, Session, guard};
use sayso_policy::{Mode, Places, Scope, SettingsFile, Sources};

use super::sources::load_and_warn;
use crate::output::{self, count::counted};

/// Less than this is read before a progress bar could be seen.
const BAR_FROM_BYTES: u64 = 100 << 20;
const SPINNER_FROM_CALLS: usize = 5000;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The project's folder [default: the current one]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Read every project's transcripts, and replay their calls as if made in this one
    #[arg(long, conflicts_with = "from")]
    pub all_projects: bool,
    /// Read this transcript, or folder of transcripts, instead (repeatable)
    #[arg(long, value_name = "PATH")]
    from: Vec<PathBuf>,
    /// Only calls since a date (2026-03-01) or within a span (7d, 2w)
    #[arg(long, value_name = "WHEN", value_parser = parse_since)]
    since: Option<Timestamp>,
    /// Replay as if the guard were installed
    #[arg(long)]
    with_hook: bool,
    /// How often a rule's calls must have run; what is marked for review takes more
    #[arg(long, value_name = "N", default_value_t = MIN_USES, value_parser = clap::value_parser!(u64).range(1..))]
    min_uses: u64,
}

pub struct Replayed<'a> {
    pub session: &'a Session<'a>,
    pub generaliser: &'a Generaliser<'a>,
    pub history: &'a History,
    pub learnt: Learnt,
    /// What a reader of the figures should know: what was ignored, skipped or left out.
    pub caveats: Vec<String>,
}

impl Args {
    /// `scope` is where the rules would go.
    pub fn replay<T>(
        &self,
        scope: Scope,
        then: impl FnOnce(Replayed) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let places = Places::discover(self.project.as_deref())?;
        let policy = load_and_warn(&Sources::trusted(&places));
        let store = places.claude_dir.join("projects");
        let origin = match (self.from.is_empty(), self.all_projects) {
            (false, _) => Origin::Paths(self.from.clone()),
            (_, true) => Origin::AllProjects(store),
            _ => Origin::ThisProject(store),
        };
        let is_named = matches!(origin, Origin::Paths(_));
        let history = read(&places, origin, self.since)?;
        if let Some(message) = history.skipped.unreadable.first().filter(|_| is_named) {
            bail!("{message}");
        }
        if history.entries.is_empty() {
            let hint =
                if is_named || self.all_projects { "" } else { "; try --all-projects, or --from PATH" };
            output::remark(format_args!("No tool calls were found{hint}."));
        }
        let (disk, config) = (CachedDisk::new(RealDisk), guard::load_config(&places)?);
        let session = asking_session(Session::new(&policy, &disk).with_guard(&config));
        let tasks = Tasks::new(&session);
        let generaliser =
            Generaliser::new(&session, &tasks, self.with_hook || policy.is_guarded()).for_scope(scope);
        let session = session.clone().with_sandbox(SandboxStart::IfAvailable);
        let learnt = learn(&session, &generaliser, &history, self.min_uses);
        let mut caveats: Vec<String> = policy.files().iter().filter_map(SettingsFile::warning).collect();
        caveats.extend(history.skipped.unreadable.iter().cloned().chain(skipped_lines(&history.skipped)));
        caveats.extend(self.narrowing());
        then(Replayed { session: &session, generaliser: &generaliser, history: &history, learnt, caveats })
    }

    /// How the choice of transcripts differs from the project's whole history.
    fn narrowing(&self) -> impl Iterator<Item = String> {
        let since = self.since.map(|since| {
            let start = TimeZone::system().to_datetime(since).strftime("%F %R");
            format!("Only calls since {start} are counted (--since).")
        });
        let others = self
            .all_projects
            .then_some("Every project's calls are replayed as if made here (--all-projects).");
        let named = (!self.from.is_empty()).then_some("Only the transcripts that --from names are read.");
        since.into_iter().chain(others.or(named).map(str::to_owned))
    }
}

impl Replayed<'_> {
    pub fn conditions(&self) -> String {
        let guard = if self.generaliser.is_guarded() { "with" } else { "without" };
        let is_sandboxed = self.session.policy.sandbox().is_on() && obstacle(self.session).is_none();
        let sandbox = if is_sandboxed { ", in the sandbox" } else { "" };
        format!("in {} mode, {guard} the guard{sandbox}", self.session.mode)
    }
}

/// The session in a mode that prompts: in the others there would be nothing to count.
pub fn asking_session(session: Session) -> Session {
    let mode = if session.mode == Mode::AcceptEdits { Mode::AcceptEdits } else { Mode::Default };
    session.in_mode(mode)
}

/// Reads transcripts behind a progress bar, and remarks on what was skipped.
pub fn read(places: &Places, origin: Origin, since: Option<Timestamp>) -> anyhow::Result<History> {
    let selection = Selection { project: places.project.clone(), origin, since, zone: TimeZone::system() };
    let transcripts = Transcripts::find(&selection)?;
    let style =
        ProgressStyle::with_template("Reading transcripts {wide_bar} {bytes} of {total_bytes}, {eta} left")?;
    let bar = progress(transcripts.bytes() >= BAR_FROM_BYTES).with_style(style);
    bar.set_length(transcripts.bytes());
    let history = transcripts.read(|bytes| bar.inc(bytes));
    bar.finish_and_clear();
    history.skipped.unreadable.iter().for_each(output::warning);
    skipped_lines(&history.skipped).for_each(output::remark);
    Ok(history)
}

pub fn learn(session: &Session, generaliser: &Generaliser, history: &History, min_uses: u64) -> Learnt {
    let distinct = history.entries.len();
    let spinner = progress(distinct >= SPINNER_FROM_CALLS).with_style(ProgressStyle::default_spinner());
    spinner.set_message(format!("Replaying {}", counted(distinct as u64, "distinct call")));
    spinner.enable_steady_tick(Duration::from_millis(100));
    let learnt = history::learn(session, generaliser, history, min_uses);
    spinner.finish_and_clear();
    learnt
}

fn progress(visible: bool) -> ProgressBar {
    ProgressBar::with_draw_target(
        None,
        if visible { ProgressDrawTarget::stderr() } else { ProgressDrawTarget::hidden() },
    )
}

fn skipped_lines(skipped: &Skipped) -> impl Iterator<Item = String> {
    [
        (skipped.damaged_lines, "cut off, or not a JSON object in UTF-8"),
        (skipped.long_lines, "longer than 4 MB"),
    ]
    .into_iter()
    .filter(|(count, _)| *count > 0)
    .map(|(count, why)| format!("Skipped {} of the transcripts: {why}.", counted(count, "line")))
}

pub fn parse_since(text: &str) -> anyhow::Result<Timestamp> {
    let now = ZonedDateTime::now();
    let start_of =
        |date: Date| date.to_zoned_datetime(now.time_zone().clone()).map(|start| start.timestamp());
    let before_now = |span: Span| now.checked_sub(span.abs()).map(|then| then.timestamp());
    let since = text
        .parse()
        .or_else(|_| text.parse().and_then(start_of))
        .or_else(|_| text.parse().and_then(before_now));
    since.ok().context("give a date such as 2026-03-01, or a span such as 12h, 7d or 2w")
}
