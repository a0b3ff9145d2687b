//! `sayso serve` beside host-terminal-mcp, over standard input and output.

use std::fs;
use std::io::{BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::home::Home;
use super::measure::Times;
use super::{Bench, page};

const PEER: &str = "host-terminal-mcp";
const STARTS: usize = 5;
const ECHOES: usize = 100;

#[derive(Default)]
struct Figures {
    start: Times,
    echo: Times,
    peak_kilobytes: u64,
    private_kilobytes: u64,
}

pub fn table(bench: &Bench) -> Result<String> {
    let home = bench.home("serve")?;
    home.write(
        "../.config/host-terminal-mcp/config.yaml",
        "allowed_commands:\n  - pattern: echo\n    description: Print\n",
    )?;
    let mut servers = vec![("`sayso serve`", bench.sayso.clone(), Some("serve"), Figures::default())];
    servers.extend(bench.peer(PEER).map(|path| (PEER, path, None, Figures::default())));
    servers.retain(|(name, ..)| bench.wants(name));
    for _ in 0..STARTS {
        for (name, program, argument, figures) in &mut servers {
            one_session(&home, program, *argument, figures).context(*name)?;
        }
    }
    let rows = servers.iter().map(|(name, _, _, figures)| {
        let [start, echo] = [&figures.start, &figures.echo].map(|times| page::time(times.median()));
        let [peak, private] = [figures.peak_kilobytes, figures.private_kilobytes].map(page::memory);
        vec![name.to_string(), start, echo, peak, private]
    });
    Ok(page::table(
        &["Server", "Start to first answer", "Each `echo`", "Memory", "Of that, private"],
        &Vec::from_iter(rows),
    ))
}

fn one_session(home: &Home, program: &Path, argument: Option<&str>, figures: &mut Figures) -> Result<()> {
    let started = Instant::now();
    let mut command = home.command(program);
    let mut child =
        command.args(argument).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let replies = BufReader::new(child.stdout.take().context("no pipe")?).lines();
    let mut server = Server { child, replies, requests: 0 };
    let client = json!({"name": "bench", "version": "1"});
    server.ask(
        "initialize",
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
    )?;
    server.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
    server.echo()?;
    figures.start.push(started.elapsed());
    for _ in 0..ECHOES {
        let started = Instant::now();
        server.echo()?;
        figures.echo.push(started.elapsed());
    }
    let status = fs::read_to_string(format!("/proc/{}/status", server.child.id()))?;
    let kilobytes = |name| {
        let line = status.lines().find_map(|line| line.strip_prefix(name)?.strip_suffix("kB"));
        line.and_then(|number| number.trim().parse().ok()).with_context(|| format!("/proc has no {name}"))
    };
    figures.peak_kilobytes = figures.peak_kilobytes.max(kilobytes("VmHWM:")?);
    figures.private_kilobytes = figures.private_kilobytes.max(kilobytes("RssAnon:")?);
    // Waiting closes its input, which ends it.
    server.child.wait()?;
    Ok(())
}

struct Server {
    child: Child,
    replies: Lines<BufReader<ChildStdout>>,
    requests: u64,
}

impl Server {
    fn send(&mut self, message: &Value) -> Result<()> {
        Ok(self.child.stdin.as_mut().context("no pipe")?.write_all(format!("{message}\n").as_bytes())?)
    }

    fn ask(&mut self, method: &str, params: Value) -> Result<Value> {
        self.requests += 1;
        self.send(&json!({"jsonrpc": "2.0", "id": self.requests, "method": method, "params": params}))?;
        loop {
            let reply: Value = serde_json::from_str(&self.replies.next().context("the server has ended")??)?;
            if reply["id"] == self.requests {
                return Ok(reply);
            }
        }
    }

    /// The shell joins the two words with one space, which a refusal that quotes the command would not.
    fn echo(&mut self) -> Result<()> {
        let call = json!({"name": "execute_command", "arguments": {"command": "echo it  ran"}});
        let reply = self.ask("tools/call", call)?;
        ensure!(reply["result"]["content"].to_string().contains("it ran"), "echo did not run: {reply}");
        Ok(())
    }
}
