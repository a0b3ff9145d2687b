//! `learn` and `report` on transcripts shaped as the host writes them.

use std::fs::{self, File};
use std::io::{BufWriter, Write};

use anyhow::Result;
use serde_json::json;

use super::home::{Home, SETTINGS};
use super::measure::Job;
use super::{Bench, inputs, page};

const SESSION_MEGABYTES: usize = 5;
/// Of the results of calls, in turn: most are short, and a few hold a whole file.
const RESULT_BYTES: [usize; 8] = [80, 300, 150, 2_000, 600, 40, 12_000, 1_200];
const COMMANDS: [&str; 3] = ["learn", "learn --with-hook", "report --html ../report.html"];

pub fn table(bench: &Bench) -> Result<String> {
    let commands = Vec::from_iter(COMMANDS.into_iter().filter(|command| bench.wants(command)));
    let home = bench.home("history")?;
    home.write(SETTINGS, &bench.workload.settings[0])?;
    let (mut rows, mut sessions, mut calls) = (Vec::new(), 0, 0);
    for megabytes in [100, 1_000].into_iter().chain(bench.args.huge.then_some(10_000)) {
        while sessions * SESSION_MEGABYTES < megabytes && !commands.is_empty() {
            write_session(bench, &home, sessions, &mut calls)?;
            sessions += 1;
        }
        for command in commands.iter().take(if megabytes > 1_000 { 1 } else { usize::MAX }) {
            let result = Job::new(&home, &bench.sayso, command).alone()?;
            let name = command.trim_end_matches(" ../report.html");
            rows.push(vec![
                format!("`{name}`, {} MB with {} calls", page::grouped(megabytes), page::grouped(calls)),
                page::time(result.wall.median()),
                format!("{:.2}", megabytes as f64 / 1e3 / result.wall.median().as_secs_f64()),
                page::time(result.processor.median()),
                page::memory(result.peak_kilobytes),
            ]);
        }
    }
    Ok(page::table(&["History", "Time", "GB a second", "Processor", "Memory"], &rows))
}

/// Half of the calls are shell commands, of which one in four is new; the rest read and edit files.
fn write_session(bench: &Bench, home: &Home, session: usize, calls: &mut usize) -> Result<()> {
    let slug = home.project.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let folder = home.path.join(".claude/projects").join(slug);
    fs::create_dir_all(&folder)?;
    let mut file = BufWriter::new(File::create(folder.join(format!("session-{session}.jsonl")))?);
    let texts =
        RESULT_BYTES.map(|bytes| json!(inputs::lines("  @\tconst title = \"Page @\";\n", bytes)).to_string());
    let (project, commands) = (home.project.display(), &bench.workload.commands);
    let mut written = 0;
    while written < SESSION_MEGABYTES * 1_000_000 {
        let n = *calls;
        let path = format!("{project}/src/part{}/view{}.ts", n % 37, n % 53);
        let (tool, input) = match n % 8 {
            0 => ("Bash", format!(r#"{{"command":"grep -n 'name{n}' {path} | head -20"}}"#)),
            1..4 => ("Bash", format!(r#"{{"command":{}}}"#, json!(commands[n / 2 % commands.len()]))),
            4..7 => ("Read", format!(r#"{{"file_path":"{path}"}}"#)),
            _ => ("Edit", format!(r#"{{"file_path":"{path}","old_string":{0},"new_string":{0}}}"#, texts[1])),
        };
        let (day, result, thought) = (1 + session % 28, &texts[n % 7 + n % 2], &texts[4]);
        let own = format!(
            r#""uuid":"{n:036}","parentUuid":"{n:036}","isSidechain":false,"timestamp":"2026-03-{day:02}T12:00:00.000Z","userType":"external","cwd":"{project}","sessionId":"session-{session}","gitBranch":"main""#
        );
        let usage = r#""usage":{"input_tokens":4,"cache_creation_input_tokens":812,"cache_read_input_tokens":48210,"output_tokens":164}"#;
        let lines = format!(
            r#"{{"type":"assistant","message":{{"role":"assistant","content":[{{"type":"text","text":{thought}}}],{usage}}},{own}}}
{{"type":"assistant","message":{{"role":"assistant","content":[{{"type":"tool_use","id":"toolu_{n:024}","name":"{tool}","input":{input}}}],{usage}}},{own}}}
{{"type":"user","message":{{"role":"user","content":[{{"tool_use_id":"toolu_{n:024}","type":"tool_result","content":{result},"is_error":false}}]}},"toolUseResult":{{"stdout":{result}}},{own}}}
"#
        );
        file.write_all(lines.as_bytes())?;
        written += lines.len();
        *calls += 1;
    }
    Ok(file.flush()?)
}
