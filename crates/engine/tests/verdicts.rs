//! Replays verdicts recorded from the real Claude Code. `VERDICTS` names other files or folders to replay.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use sayso_engine::host::sandbox::{self, Placement};
use sayso_engine::{Call, MemoryDisk, Remedy, SandboxStart, Session, host};
use sayso_policy::{Mode, Places, Policy, Scope, SettingsFile, Verdict};
use serde::Deserialize;
use serde_json::Value;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/verdicts");

/// The calls that the model is known to get wrong. `docs/host.md` lists their kinds.
const DIFFERENCES: &str = "differences.jsonl";

#[derive(Deserialize)]
struct Scenario {
    name: String,
    #[serde(default)]
    mode: Mode,
    #[serde(default)]
    settings: BTreeMap<Scope, Value>,
    #[serde(default)]
    files: BTreeMap<String, Value>,
    #[serde(default)]
    links: BTreeMap<String, String>,
    calls: Vec<Recorded>,
}

#[derive(Deserialize)]
struct Recorded {
    #[serde(flatten)]
    call: Call,
    verdict: Option<String>,
    if_hook_allows: Option<String>,
    /// Whether it ran inside the sandbox.
    inside: Option<bool>,
    /// It really ran, and so may have made a connection.
    output: Option<String>,
    reach: Option<Verdict>,
    #[serde(default)]
    why: String,
}

fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

impl Scenario {
    fn with_session(&self, run: impl FnOnce(&Session)) {
        let mut places = Places::new("/home/dev", "/home/dev/project");
        let mut disk = MemoryDisk::default();
        places.program_folders.push("/usr/bin".into());
        for program in ["bwrap", "socat", "sandbox-exec"] {
            disk.add_file(Path::new("/usr/bin").join(program), "");
        }
        disk.add_directory(&places.project).add_directory("/tmp").add_directory("/usr");
        for (name, content) in &self.files {
            disk.add_file(places.project.join(name), &text_of(content));
        }
        for (name, target) in &self.links {
            disk.add_link(places.project.join(name), target);
        }
        let files = self
            .settings
            .iter()
            .map(|(&scope, it)| SettingsFile::parse(scope, places.file(scope), text_of(it)));
        let policy = Policy::from_files(&places, files);
        run(&Session::new(&policy, &disk).in_mode(self.mode).with_sandbox(SandboxStart::IfAvailable));
    }
}

fn scenarios(path: &Path) -> Vec<Scenario> {
    if path.is_dir() {
        let files = fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path());
        return files.filter(|file| !file.ends_with(DIFFERENCES)).flat_map(|file| scenarios(&file)).collect();
    }
    fs::read_to_string(path).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn recorded() -> Vec<Scenario> {
    let own = || vec![PathBuf::from(FOLDER)];
    let paths = env::var_os("VERDICTS").map_or_else(own, |paths| env::split_paths(&paths).collect());
    paths.iter().flat_map(|path| scenarios(path)).collect()
}

#[test]
fn the_model_gives_each_recorded_verdict() {
    let (mut calls, mut misses) = (0, 0);
    for scenario in recorded() {
        scenario.with_session(|session| {
            for Recorded { call, verdict, if_hook_allows, why, .. } in &scenario.calls {
                let plain = (verdict, host::decide(session, call));
                for (wanted, decision) in
                    [plain, (if_hook_allows, host::decide_if_hook_allows(session, call))]
                {
                    let Some(wanted) = wanted.as_ref().and_then(|it| it.parse::<Verdict>().ok()) else {
                        continue;
                    };
                    calls += 1;
                    if decision.verdict != wanted {
                        misses += 1;
                        let (name, step) = (&scenario.name, decision.deciding_step().unwrap());
                        println!(
                            "{name}: {:?}: {wanted} ({why}), not {} ({})",
                            call.to_string(),
                            step.verdict,
                            step.why()
                        );
                    }
                }
            }
        });
    }
    println!("{} of {calls} agree", calls - misses);
    assert!(calls > 0 && misses == 0);
}

/// The verdicts were recorded on Linux, whose sandbox needs other programs than that of macOS.
#[test]
#[cfg(target_os = "linux")]
fn the_model_knows_where_each_command_ran_and_what_it_reached() {
    let (mut calls, mut misses) = (0, Vec::new());
    for scenario in recorded() {
        scenario.with_session(|session| {
            for Recorded { call, inside, output, reach, .. } in &scenario.calls {
                let is_inside = sandbox::placement(session, call) == Some(Placement::Inside);
                let hosts = output.as_ref().and(call.command()).map(sandbox::hosts_in).unwrap_or_default();
                let reached = hosts.iter().map(|(host, port)| sandbox::reach(session, host, *port)).max();
                calls += usize::from(inside.is_some() || reached.is_some());
                if inside.is_some_and(|inside| inside != is_inside)
                    || reached.is_some_and(|ours| ours != reach.unwrap_or(Verdict::Allow))
                {
                    misses.push(format!("{}: {:?}", scenario.name, call.to_string()));
                }
                let ran_outside = *inside == Some(false);
                assert!(!(ran_outside && sandbox::is_confined(session, call)), "{}: {call}", scenario.name);
            }
        });
    }
    println!("{} of {calls} placed rightly", calls - misses.len());
    assert!(calls > 0 && misses.is_empty(), "{misses:#?}");
}

#[test]
fn each_known_difference_still_differs() {
    for scenario in scenarios(&Path::new(FOLDER).join(DIFFERENCES)) {
        scenario.with_session(|session| {
            for Recorded { call, verdict, .. } in &scenario.calls {
                let ours = host::decide(session, call).verdict.as_str();
                assert_ne!(Some(ours), verdict.as_deref(), "{}: {call} now agrees: move it", scenario.name);
            }
        });
    }
}

#[test]
fn adding_the_remedies_ends_the_prompt() {
    let mut remedied = 0;
    for scenario in recorded().iter().filter(|scenario| scenario.name.starts_with("syntax")) {
        scenario.with_session(|session| {
            for Recorded { call, .. } in &scenario.calls {
                let decision = host::explain(session, call);
                let prompts = decision.steps.iter().filter(|step| step.verdict == Verdict::Ask);
                let rules = prompts.map(|step| match &step.remedy {
                    Some(Remedy::Allow(rules)) => Some(rules),
                    _ => None,
                });
                let Some(rules) = rules.collect::<Option<Vec<_>>>().filter(|rules| !rules.is_empty()) else {
                    continue;
                };
                let added =
                    SettingsFile::from_rules(rules.into_iter().flatten().map(|rule| (Verdict::Allow, rule)));
                let policy = session.policy.with_file(added);
                let after = host::decide(&Session::new(&policy, session.disk).in_mode(session.mode), call);
                assert_eq!(after.verdict, Verdict::Allow, "{}: {call}", scenario.name);
                remedied += 1;
            }
        });
    }
    assert!(remedied > 20);
}
