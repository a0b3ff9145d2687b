//! `sayso hook`, by turns with `cat` and the peers.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::home::{Home, SETTINGS, STATE};
use super::measure::{self, Job, Measured};
use super::{Bench, inputs, page};

const PEERS: [(&str, &str); 3] =
    [("rippy", "--mode claude"), ("safe-chains", ""), ("cc-safety-net", "hook --coding-cli")];
const MOST_RUNS: usize = 500;
const BUDGET: Duration = Duration::from_millis(800);

#[derive(Clone, Copy)]
enum Case {
    Usual,
    State(usize),
    /// The host has saved the file since the last call.
    NewState(usize),
    Write(usize),
    HereDocument(usize),
    Commands(usize),
    Rules(usize),
    Search(&'static str, usize),
}

const CASES: [(&str, Case); 17] = [
    ("Usual calls", Case::Usual),
    ("A project's allow rule, 0.5 MB `~/.claude.json`", Case::State(500_000)),
    ("A project's allow rule, 5 MB `~/.claude.json`", Case::State(5_000_000)),
    ("A project's allow rule, 5 MB `~/.claude.json`, just saved", Case::NewState(5_000_000)),
    ("Write of 0.2 MB", Case::Write(200_000)),
    ("Write of 2 MB", Case::Write(2_000_000)),
    ("Here-document of 0.1 MB", Case::HereDocument(100_000)),
    ("Here-document of 1 MB", Case::HereDocument(1_000_000)),
    ("Script of 0.01 MB", Case::Commands(10_000)),
    ("Script of 0.1 MB", Case::Commands(100_000)),
    ("Script of 1 MB", Case::Commands(1_000_000)),
    ("Usual calls, 1,000 rules", Case::Rules(1_000)),
    ("Usual calls, 10,000 rules", Case::Rules(10_000)),
    ("`grep -r` over 5,000 files", Case::Search("grep -rn TODO .", 5_000)),
    ("`grep -r` over 50,000 files", Case::Search("grep -rn TODO .", 50_000)),
    ("`rg` over 5,000 files", Case::Search("rg TODO", 5_000)),
    ("`rg` over 50,000 files", Case::Search("rg TODO", 50_000)),
];

pub fn table(bench: &Bench) -> Result<String> {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let mut cats = std::env::split_paths(&folders).map(|folder| folder.join("cat"));
    let mut programs = vec![
        ("`cat`", cats.find(|path| path.is_file()).context("no cat on the PATH")?, ""),
        ("sayso", bench.sayso.clone(), "hook"),
    ];
    programs.extend(PEERS.iter().filter_map(|&(name, args)| Some((name, bench.peer(name)?, args))));
    let (mut usual, mut large) = (Vec::new(), Vec::new());
    for (name, case) in CASES.into_iter().filter(|(name, _)| bench.wants(name)) {
        let (home, events) = case.lay_out(bench, name)?;
        if matches!(case, Case::Usual) {
            let results = run(&home, &events, &programs, None)?;
            for ((name, ..), result) in programs.iter().zip(&results) {
                let worst = page::time(result.wall.percentile(99));
                usual.push(row(name, result, &results[0], worst));
            }
        } else {
            let state = fs::read_to_string(home.project.join(STATE))?;
            let restore = matches!(case, Case::NewState(_)).then_some((STATE, state.as_str()));
            let results = run(&home, &events, &programs[..2], restore)?;
            let answer = if events.len() == 1 { answer(&results[1])? } else { "various".to_owned() };
            large.push(row(name, &results[1], &results[0], answer));
        }
    }
    let head = |first, last| [first, "Median", "Against `cat`", "Processor", "Memory", last];
    let usual = page::table(&head("Hook, on usual calls", "99th percentile"), &usual);
    Ok(format!("{usual}\n{}", page::table(&head("`sayso hook`, on large inputs", "Answer"), &large)))
}

fn run(
    home: &Home,
    events: &[String],
    programs: &[(&str, PathBuf, &str)],
    restore: Option<(&str, &str)>,
) -> Result<Vec<Measured>> {
    let jobs =
        programs.iter().map(|(_, path, args)| Job { inputs: events, restore, ..Job::new(home, path, args) });
    measure::by_turns(
        &Vec::from_iter(jobs),
        MOST_RUNS,
        if events.len() == 1 { BUDGET / 2 } else { BUDGET * 2 },
    )
}

fn row(name: &str, result: &Measured, floor: &Measured, last: String) -> Vec<String> {
    vec![
        name.to_owned(),
        page::time(result.wall.median()),
        page::ratio(result.wall.median(), floor.wall.median()),
        page::time(result.processor.median()),
        page::memory(result.peak_kilobytes),
        last,
    ]
}

fn answer(result: &Measured) -> Result<String> {
    let reply: Value = serde_json::from_slice(&fs::read(&result.output)?).unwrap_or_default();
    Ok(reply["hookSpecificOutput"]["permissionDecision"].as_str().unwrap_or("none").to_owned())
}

impl Case {
    fn lay_out(self, bench: &Bench, name: &str) -> Result<(Home, Vec<String>)> {
        let home = match self {
            Self::Search(_, files) => bench.monorepo(files)?,
            _ => bench.home(name)?,
        };
        home.write(SETTINGS, &bench.workload.settings[0])?;
        let code = |bytes| inputs::lines("export const title@ = view(\"Page @\");\n", bytes);
        let usual = || {
            let commands = &bench.workload.commands;
            let spread = (0..MOST_RUNS).map(|n| &commands[n * 7919 % commands.len()]);
            spread.map(|command| home.shell_event(command)).collect()
        };
        let events = match self {
            Self::Usual => usual(),
            Self::Rules(count) => {
                home.write(SETTINGS, inputs::settings(count))?;
                usual()
            }
            Self::State(bytes) | Self::NewState(bytes) => {
                home.write_state(bytes)?;
                home.write(SETTINGS, inputs::settings(135))?;
                vec![home.shell_event("CI=1 npm run job1 2>&1 | tail -20")]
            }
            Self::Write(bytes) => {
                let path = home.project.join("src/titles.ts");
                vec![home.event("Write", json!({"file_path": path, "content": code(bytes)}))]
            }
            Self::HereDocument(bytes) => {
                vec![home.shell_event(&format!("cat > titles.ts <<'EOF'\n{}EOF", code(bytes)))]
            }
            Self::Commands(bytes) => {
                vec![home.shell_event(&inputs::script(bytes))]
            }
            Self::Search(command, _) => {
                // No file matches, so that the whole tree is walked.
                let deny = [
                    "Read(.env)",
                    "Read(.env.*)",
                    "Read(**/*.pem)",
                    "Read(**/secrets/**)",
                    "Read(~/.ssh/**)",
                ];
                home.write(SETTINGS, json!({"permissions": {"deny": deny}}).to_string())?;
                vec![home.shell_event(command)]
            }
        };
        home.write("../event.json", &events[0])?;
        Ok((home, events))
    }
}
