//! What happens inside the jail: lay out the scenario, run the host, and note its answers.

use std::fs::{self, File, Permissions};
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::{self, Command, ExitCode, Stdio};
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::answers::{Answers, Notes};
use super::scenario::{Scenario, Scope, set_key};
use super::{jail, model};

const HOME: &str = "/home/dev";
const PROJECT: &str = "/home/dev/project";
const HOST_STDERR: &str = "/tmp/stderr";
const SETUP_LOG: &str = "/tmp/setup";
const TIME_LIMIT: Duration = Duration::from_mins(15);

/// The host puts this before every shell line, those of hooks and MCP servers too. Only the Bash
/// tool's lines go on to save the working directory. Those are skipped, and say where they would have run.
const SHELL_PREFIX: &str = "/tmp/skip";
const SHELL_PREFIX_SCRIPT: &str = r#"#!/bin/bash
[[ $1 == *'pwd -P >'* ]] || exec bash -c "$1"
[[ $SANDBOX_RUNTIME ]] && echo 'skipped inside' || echo 'skipped outside'
"#;

#[derive(clap::Args)]
pub struct Jailed {
    #[arg(long)]
    transcript: bool,
}

impl Jailed {
    pub fn run(&self) -> Result<ExitCode> {
        // What follows writes to /etc and /home.
        ensure!(env::current_exe()? == Path::new(jail::RECORDER), "only `record` may start this task");
        thread::spawn(|| {
            thread::sleep(TIME_LIMIT);
            eprintln!("the host did not finish in {} seconds", TIME_LIMIT.as_secs());
            process::exit(2);
        });

        let mut scenario = Scenario::parse(&io::read_to_string(io::stdin())?)?;
        lay_out(&scenario)?;
        let notes = Notes { places: scenario.mentions_sandbox(), output: scenario.run };
        converse(&scenario)?.write_into(&mut scenario.json, notes);
        let stderr = fs::read_to_string(HOST_STDERR)?;
        let warnings: Vec<_> = stderr.lines().collect();
        set_key(&mut scenario.json, "warnings", (!warnings.is_empty()).then_some(warnings));
        if self.transcript {
            scenario.json["transcript"] = transcripts()?.into();
        }
        writeln!(io::stdout(), "{}", scenario.json)?;
        Ok(ExitCode::SUCCESS)
    }
}

fn lay_out(scenario: &Scenario) -> Result<()> {
    fs::create_dir_all(PROJECT)?;
    fs::write("/etc/passwd", format!("dev:x:1000:1000::{HOME}:/bin/bash\n"))?;
    fs::write(SHELL_PREFIX, SHELL_PREFIX_SCRIPT)?;
    fs::set_permissions(SHELL_PREFIX, Permissions::from_mode(0o755))?;
    let state =
        json!({"hasCompletedOnboarding": true, "projects": {PROJECT: {"hasTrustDialogAccepted": true}}});
    write("../.claude.json", &state)?;
    for (scope, content) in &scenario.settings {
        let name = match scope {
            Scope::User => "../.claude/settings.json",
            Scope::Project => ".claude/settings.json",
            Scope::Local => ".claude/settings.local.json",
            Scope::Managed => "/etc/claude-code/managed-settings.json",
        };
        write(name, content)?;
    }
    for (name, content) in &scenario.files {
        write(name, content).with_context(|| format!("can't write {name}"))?;
    }
    for (name, target) in &scenario.links {
        symlink(target, Path::new(PROJECT).join(name)).with_context(|| format!("can't link {name}"))?;
    }
    if let Some(setup) = &scenario.setup {
        // Not to a pipe, which a server that it leaves running would hold open.
        let log = File::create(SETUP_LOG)?;
        let status = command("sh").args(["-ec", setup]).stdout(log.try_clone()?).stderr(log).status()?;
        ensure!(status.success(), "the setup failed: {}", fs::read_to_string(SETUP_LOG)?);
    }
    Ok(())
}

fn command(program: &str) -> Command {
    let mut command = Command::new(program);
    command.current_dir(PROJECT).env_clear().env("HOME", HOME);
    command.env("PATH", format!("{}:/usr/bin", jail::MOUNTED));
    command
}

fn write(name: &str, content: &Value) -> io::Result<()> {
    let path = Path::new(PROJECT).join(name);
    fs::create_dir_all(path.parent().unwrap_or(&path))?;
    fs::write(path, content.as_str().map_or_else(|| content.to_string(), str::to_owned))
}

/// Gives the host one turn, and declines each of its prompts.
fn converse(scenario: &Scenario) -> Result<Answers> {
    let mut host = command(jail::HOST)
        .args(["--print", "--verbose", "--input-format=stream-json", "--output-format=stream-json"])
        .args(["--permission-prompt-tool", "stdio"])
        .args(["--permission-mode", scenario.mode.as_deref().unwrap_or("default")])
        .args(&scenario.args)
        .env("SHELL", "/bin/bash")
        .env("ANTHROPIC_BASE_URL", model::start(scenario.calls.clone())?)
        .env("ANTHROPIC_API_KEY", "placeholder")
        .env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
        .envs((!scenario.run).then_some(("CLAUDE_CODE_SHELL_PREFIX", SHELL_PREFIX)))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(File::create(HOST_STDERR)?)
        .spawn()
        .context("can't start the host; it must be the native binary")?;
    let mut to_host = host.stdin.take().expect("piped");
    let mut from_host = BufReader::new(host.stdout.take().expect("piped"));

    writeln!(to_host, "{}", json!({"type": "user", "message": {"role": "user", "content": "go"}}))?;
    let mut answers = Answers::default();
    for line in (&mut from_host).lines() {
        let event: Value =
            serde_json::from_str(&line?).context("the host wrote something other than JSON")?;
        answers.note(&event);
        if event["type"] == "result" {
            break;
        }
        if event["request"]["subtype"] == "can_use_tool" {
            let refusal = json!({"behavior": "deny", "message": "declined at the prompt"});
            let response =
                json!({"subtype": "success", "request_id": event["request_id"], "response": refusal});
            writeln!(to_host, "{}", json!({"type": "control_response", "response": response}))?;
        }
    }
    drop(to_host);
    host.wait()?;
    Ok(answers)
}

fn transcripts() -> Result<String> {
    let mut text = String::new();
    for project in fs::read_dir(Path::new(HOME).join(".claude/projects")).context("no transcript")? {
        for entry in fs::read_dir(project?.path())? {
            let path = entry?.path();
            if path.extension().is_some_and(|extension| extension == "jsonl") {
                text += &fs::read_to_string(path)?;
            }
        }
    }
    Ok(text)
}
