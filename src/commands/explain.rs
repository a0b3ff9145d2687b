//! `sayso explain`.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use sayso_engine::request::{Request, significant};
use sayso_engine::test_file::Answer;
use sayso_engine::{CachedDisk, Call, RealDisk, Session, guard, host};
use sayso_policy::Scope;
use sayso_policy::install::{Cover, Setup};

use super::Outcome;
use super::sources::{GuardArgs, SourceArgs};
use crate::output;
use crate::output::decision::{self, AnswerJson};

const LONGEST_LINE: usize = 16 << 20;
const BUFFER: usize = 64 << 10;

#[derive(clap::Args)]
pub struct Args {
    /// 'Tool(content)', a shell command in quotes, or a hook event's JSON
    #[arg(conflicts_with = "from")]
    call: Vec<String>,
    /// Decide one call a line from a file, or from standard input with -
    #[arg(long, value_name = "FILE|-")]
    from: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    guard: GuardArgs,
    #[command(flatten)]
    sources: SourceArgs,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    #[value(alias = "table")]
    Text,
    Json,
    /// Only print a hook entry that logs decisions and changes none
    Hook,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let policy = args.sources.load()?;
    if args.format == Format::Hook {
        return print_logging_hook(&policy);
    }
    let (disk, config) = (CachedDisk::new(RealDisk), guard::load_config(policy.places())?);
    if let Some(until) = guard::pause::until(policy.places()) {
        output::remark(format_args!("This is the answer without the pause: {}", output::log::pause(until)));
    }
    let session = Session::new(&policy, &disk).in_mode(args.sources.mode(&policy)).with_guard(&config);
    let session = session.with_sandbox(sayso_engine::SandboxStart::IfAvailable);
    if args.guard.choice().is_none() {
        policy.guard_warnings().into_iter().for_each(output::warning);
    }
    let cover = policy.guard_cover();
    let is_guarded = |tool: &str| cover == Cover::All || (cover == Cover::Some && policy.guards(tool));
    let with_guard = |call: &Call| args.guard.choice().unwrap_or_else(|| is_guarded(&call.tool));
    match &args.from {
        Some(path) => explain_list(&args, &session, with_guard, path),
        None => explain_one(&args, &session, with_guard),
    }
}

pub fn print_logging_hook(policy: &sayso_policy::Policy) -> anyhow::Result<Outcome> {
    output::print_json(&Setup { observe: true, ..Setup::new(Scope::User)? }.snippet(policy.places()))?;
    Ok(Outcome::Fine)
}

impl Args {
    /// `--mode` beats the mode that an event names.
    fn adjust(&self, request: Request) -> Request {
        Request { mode: self.sources.mode.or(request.mode), ..request }
    }
}

fn explain_one(
    args: &Args,
    session: &Session,
    with_guard: impl Fn(&Call) -> bool,
) -> anyhow::Result<Outcome> {
    let text = match &args.call[..] {
        [] => bail!("name a call, as in `sayso explain 'git push'`, or a file of calls with --from"),
        [text] => text.clone(),
        words => {
            ensure!(!words[0].contains(['(', ' ']), "explain takes one call; give several with --from");
            shlex::try_join(words.iter().map(String::as_str))?
        }
    };
    let request = args.adjust(Request::parse(&text).map_err(|problem| anyhow!(problem))?);
    let (session, call) = (request.session(session), &request.call);
    let with_guard = with_guard(call);
    let answer = Answer { host: host::explain(&session, call), ..Answer::decide(&session, call, with_guard) };
    if args.format == Format::Json {
        output::print_json(&AnswerJson::new(call, &answer))?;
    } else {
        let mut out = output::stdout();
        let gap = with_guard.then(|| guard::weigh(&session, call).err()).flatten();
        decision::write_full(&mut out, call, &answer, gap.as_ref(), session.places)?;
        output::sandbox::write_placement(&mut out, &session, call, &answer)?;
        out.flush()?;
    }
    Ok(Outcome::Fine)
}

fn explain_list(
    args: &Args,
    base: &Session,
    with_guard: impl Fn(&Call) -> bool,
    path: &Path,
) -> anyhow::Result<Outcome> {
    let (name, input): (String, Box<dyn Read>) = match path.to_str() {
        Some("-") => ("standard input".to_owned(), Box::new(io::stdin().lock())),
        _ => (
            path.display().to_string(),
            Box::new(File::open(path).with_context(|| path.display().to_string())?),
        ),
    };
    let json = args.format == Format::Json;
    let stream: Box<dyn Write> =
        if json { Box::new(output::raw_stdout()) } else { Box::new(output::stdout()) };
    let (mut input, mut out) =
        (BufReader::with_capacity(BUFFER, input), BufWriter::with_capacity(BUFFER, stream));
    let (mut outcome, mut decided, mut line) = (Outcome::Fine, 0_usize, Vec::new());
    // On a terminal the answers themselves show the progress.
    let mut progress = (!io::stdout().is_terminal()).then(decision::progress);
    for number in 1_usize.. {
        if input.buffer().is_empty() {
            out.flush()?;
        }
        if output::has_reader_left() {
            break;
        }
        let Some(text) = next_line(&mut input, &mut line).with_context(|| name.clone())? else { break };
        let request = match text.map(significant).and_then(|text| text.map(Request::parse_line).transpose()) {
            Ok(Some(request)) => args.adjust(request),
            Ok(None) => continue,
            Err(problem) => {
                output::error(format_args!("{name}, line {number}: {problem}"));
                outcome = Outcome::BadInput;
                continue;
            }
        };
        let answer = Answer::decide(&request.session(base), &request.call, with_guard(&request.call));
        if json {
            out.write_all(if decided == 0 { b"[\n" } else { b",\n" })?;
            output::write_json(&mut out, &serde_json::to_string(&AnswerJson::new(&request.call, &answer))?)?;
        } else {
            decision::write_brief(&mut out, &request.call, &answer, base.places)?;
        }
        decided += 1;
        progress.iter_mut().for_each(|tick| tick());
    }
    if json {
        out.write_all(if decided == 0 { b"[]\n" } else { b"\n]\n" })?;
    }
    out.flush()?;
    Ok(outcome)
}

/// The next line, or what makes it unusable; `None` at the end.
fn next_line<'l>(
    input: &mut impl BufRead,
    line: &'l mut Vec<u8>,
) -> io::Result<Option<Result<&'l str, String>>> {
    line.clear();
    if input.take(LONGEST_LINE as u64).read_until(b'\n', line)? == 0 {
        return Ok(None);
    }
    if line.len() == LONGEST_LINE {
        return Err(io::Error::other(format!("a line is longer than {} MiB", LONGEST_LINE >> 20)));
    }
    let text = str::from_utf8(line).ok().filter(|text| !text.contains('\0'));
    Ok(Some(text.ok_or_else(|| "not UTF-8 text".to_owned())))
}
