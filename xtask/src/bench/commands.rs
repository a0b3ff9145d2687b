//! The commands that read settings and projects, each at two sizes.

use anyhow::Result;
use serde_json::{Map, json};

use super::home::{Home, SETTINGS, STATE};
use super::measure::{Job, Measured};
use super::{Bench, inputs, page};

#[derive(Clone, Copy)]
enum Input {
    Calls,
    Cases,
    Rules,
    UserRules,
    ScriptKilobytes,
    SettingsFiles,
    ProjectFiles,
    Servers,
}

/// The name of a row, its arguments, and what it is given at the usual size.
const ROWS: &[(&str, &str, Input, usize)] = &[
    ("init", "init", Input::ProjectFiles, 5_000),
    ("explain", "explain git push", Input::Rules, 1_000),
    ("explain", "explain --guard --from calls", Input::ScriptKilobytes, 100),
    ("explain --from", "explain --from calls", Input::Calls, 10_000),
    ("explain --from --format json", "explain --from calls --format json", Input::Calls, 10_000),
    ("explain --from --guard", "explain --from calls --guard", Input::Calls, 10_000),
    ("test", "test cases", Input::Cases, 1_000),
    ("load", "load", Input::Rules, 1_000),
    ("add", "add deny Read(/vault/**)", Input::Rules, 1_000),
    ("remove", "remove allow mcp__tracker__get_item1", Input::Rules, 1_000),
    ("merge", "merge --current .claude/settings.json --source more.json", Input::Rules, 1_000),
    ("check", "check", Input::Rules, 1_000),
    ("check --format sarif", "check --format sarif", Input::Rules, 1_000),
    ("check FILE...", "check", Input::SettingsFiles, 100),
    ("lint", "lint", Input::Rules, 1_000),
    ("bypass", "bypass", Input::Rules, 1_000),
    ("diff", "diff .claude/settings.json more.json", Input::Rules, 1_000),
    ("doctor", "doctor", Input::Rules, 1_000),
    ("install", "install --scope project", Input::Rules, 1_000),
    ("uninstall", "uninstall --scope project", Input::Rules, 1_000),
    ("profile import", "profile import more.json --name team --force", Input::Rules, 1_000),
    ("profile activate", "profile activate read_only", Input::UserRules, 1_000),
    ("mcp", "mcp", Input::Servers, 2),
];

pub fn table(bench: &Bench) -> Result<String> {
    let mut rows = Vec::new();
    for &(name, args, input, size) in ROWS.iter().filter(|(name, ..)| bench.wants(name)) {
        let mut row = vec![format!("`{name}`, {} {}", page::grouped(size), input.unit())];
        for size in [size, size * 10] {
            let result = input.measure(bench, args, size)?;
            let times = [result.wall, result.processor].map(|times| page::time(times.median()));
            row.extend(times.into_iter().chain([page::memory(result.peak_kilobytes)]));
        }
        rows.push(row);
    }
    Ok(page::table(
        &["Command", "Time", "Processor", "Memory", "Ten times the size", "Processor", "Memory"],
        &rows,
    ))
}

impl Input {
    fn unit(self) -> &'static str {
        match self {
            Self::Calls => "calls",
            Self::Cases => "cases",
            Self::Rules => "rules",
            Self::UserRules => "rules of the user's",
            Self::ScriptKilobytes => "kB of script",
            Self::SettingsFiles => "settings files",
            Self::ProjectFiles => "files",
            Self::Servers => "servers",
        }
    }

    fn measure(self, bench: &Bench, args: &str, size: usize) -> Result<Measured> {
        let home = match self {
            Self::ProjectFiles => bench.monorepo(size)?,
            _ => bench.home(&format!("{size} {}", self.unit()))?,
        };
        let (file, settings) = match self {
            Self::Rules => (SETTINGS, inputs::settings(size)),
            Self::UserRules => ("../.claude/settings.json", inputs::settings(size)),
            _ => (SETTINGS, bench.workload.settings[0].clone()),
        };
        let mut job = Job { restore: Some((file, &settings)), ..Job::new(&home, &bench.sayso, args) };
        job.args.extend(self.lay_out(bench, &home, size)?);
        job.alone()
    }

    /// Gives the arguments to add.
    fn lay_out(self, bench: &Bench, home: &Home, size: usize) -> Result<Vec<String>> {
        let calls = |start: &str| {
            let call = |command| json!({"tool_name": "Bash", "tool_input": {"command": command}});
            let lines =
                Vec::from_iter(bench.workload.commands.iter().map(|text| format!("{start}{}\n", call(text))));
            lines.iter().map(String::as_str).cycle().take(size).collect::<String>()
        };
        match self {
            Self::Calls => home.write("calls", calls(""))?,
            Self::Cases => home.write("cases", calls("ask "))?,
            Self::Rules => home.write("more.json", inputs::settings(size + size / 10))?,
            Self::ScriptKilobytes => home.write("calls", home.shell_event(&inputs::script(size * 1000)))?,
            Self::SettingsFiles => {
                let names = Vec::from_iter((0..size).map(|n| format!("repos/r{n}/{SETTINGS}")));
                let texts = bench.workload.settings.iter().cycle();
                names.iter().zip(texts).try_for_each(|(name, text)| home.write(name, text))?;
                return Ok(names);
            }
            Self::ProjectFiles | Self::UserRules => {}
            Self::Servers => {
                let server = json!({"command": bench.sayso, "args": ["serve"]});
                let servers = Map::from_iter((0..size).map(|n| (format!("terminal{n}"), server.clone())));
                home.write(STATE, json!({"mcpServers": servers}).to_string())?;
            }
        }
        Ok(Vec::new())
    }
}
