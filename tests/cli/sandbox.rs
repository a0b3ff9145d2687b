//! The sandbox in `init`, `explain`, the guard, `check`, `diff`, `doctor` and `learn`, with stand-ins for its programs.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::scratch::{Ran, Scratch};
use crate::transcript::Transcript;

const LOCAL: &str = ".claude/settings.local.json";

/// A machine on which these programs exist, and end with this status.
fn machine(programs: &[&str], status: u8) -> Scratch {
    let scratch = Scratch::new();
    for program in programs {
        scratch.write(&format!("../tools/{program}"), format!("#!/bin/sh\nexit {status}\n"));
        fs::set_permissions(scratch.home.join("tools").join(program), fs::Permissions::from_mode(0o755))
            .unwrap();
    }
    scratch
}

fn able() -> Scratch {
    machine(&["bwrap", "socat"], 0)
}

fn run(scratch: &Scratch, args: &[&str]) -> Ran {
    let mut command = scratch.command();
    command.env("PATH", scratch.home.join("tools")).env("SHOP_API_KEY", "k3J9x7Qm2Lp8Zr5Tn1Vb").args(args);
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { code: output.status.code().unwrap(), stdout, stderr }
}

fn switch_on(scratch: &Scratch, more: Value, permissions: Value) {
    let mut sandbox = json!({"enabled": true, "autoAllowBashIfSandboxed": true, "failIfUnavailable": true});
    sandbox.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    scratch.write(LOCAL, json!({"sandbox": sandbox, "permissions": permissions}).to_string());
}

fn written(scratch: &Scratch) -> Value {
    serde_json::from_str::<Value>(&scratch.read(LOCAL)).unwrap()["sandbox"].take()
}

fn has(list: &Value, entry: impl Into<Value>) -> bool {
    list.as_array().is_some_and(|list| list.contains(&entry.into()))
}

#[test]
fn init_sets_up_what_the_project_needs_once() {
    let scratch = able();
    let lock = r#"{"a": {"resolved": "https://me:word@npm.corp.test:8443/a.tgz"},
        "b": {"funding": "https://donate.test"},
        "c": {"resolved": "git+https://github.com/c/c.git"}}"#;
    scratch.write("package.json", "{}").write("package-lock.json", lock).write("Dockerfile", "");
    scratch.write("../.kube/config", "");
    let ran = run(&scratch, &["init", "--sandbox", "--write"]);
    let sandbox = written(&scratch);
    assert_eq!(sandbox["network"]["allowedDomains"], json!(["registry.npmjs.org", "npm.corp.test:8443"]));
    assert!(ran.stdout.contains("anyone can have data sent there"), "{}", ran.stdout);
    assert_eq!(sandbox["filesystem"]["allowWrite"], json!(["~/.npm"]));
    assert!(scratch.home.join(".npm").is_dir());
    assert!(has(&sandbox["filesystem"]["denyRead"], "./**/.env"));
    assert!(has(&sandbox["filesystem"]["allowRead"], "./**/.env.example"));
    assert_eq!(sandbox["excludedCommands"], json!(["docker *"]));
    assert_eq!(sandbox["credentials"]["envVars"], json!([{"name": "SHOP_API_KEY", "mode": "deny"}]));
    assert!(!format!("{}{sandbox}", ran.stdout).contains("word@"));
    assert!(scratch.read(".claude/settings.json").contains("dangerouslyDisableSandbox:true"));

    assert!(run(&scratch, &["init", "--sandbox", "--write"]).stderr.contains("Nothing to change."));
    assert_eq!(found(&scratch), [""; 0]);
}

#[test]
fn init_names_what_it_cannot_bind_and_offers_dotenv() {
    let scratch = able();
    scratch
        .write("package.json", r#"{"dependencies": {"dotenv": "1"}}"#)
        .write(".env", "A=1")
        .write("a/b.lock", "");
    scratch.write(
        ".claude/settings.json",
        r#"{"permissions": {"deny": ["Edit(*.lock)"], "ask": ["Read(notes)"]}}"#,
    );
    let shown = run(&scratch, &["init", "--sandbox"]).stdout;
    for part in [
        "denyWrite ./a/b.lock",
        "Edit(*.lock) binds running code only",
        "not bound by Read(notes)",
        "--let-code-read .env",
    ] {
        assert!(shown.contains(part), "{part}: {shown}");
    }
    assert!(!scratch.project.join(LOCAL).exists() && !scratch.home.join(".npm").exists());
    let shown = run(&scratch, &["init", "--sandbox", "--let-code-read", ".env", "--write"]).stdout;
    assert!(
        !shown.contains("--let-code-read") && has(&written(&scratch)["filesystem"]["allowRead"], "./.env")
    );
}

#[test]
fn init_leaves_a_switch_that_the_user_has_set() {
    let scratch = able();
    scratch.write("../.claude/settings.json", r#"{"sandbox": {"autoAllowBashIfSandboxed": false}}"#);
    let shown = run(&scratch, &["init", "--sandbox", "--write"]).stdout;
    assert!(shown.contains("autoAllowBashIfSandboxed stays off"), "{shown}");
    assert_eq!(written(&scratch)["autoAllowBashIfSandboxed"], Value::Null);
}

#[test]
fn a_sandbox_that_cannot_start_is_not_switched_on() {
    for (scratch, advice) in
        [(machine(&["bwrap"], 0), "install socat"), (machine(&["bwrap", "socat"], 1), "user namespaces")]
    {
        let ran = run(&scratch, &["init", "--sandbox", "--write"]);
        assert!(ran.code == 2 && ran.stderr.contains(advice), "{}", ran.stderr);
        assert!(!scratch.project.join(".claude").exists());
        assert_eq!(run(&scratch, &["doctor"]).code, 0);
        switch_on(&scratch, json!({}), json!({}));
        let ran = run(&scratch, &["doctor"]);
        assert!(ran.code == 1 && ran.stdout.contains(advice), "{}", ran.stdout);
    }
}

#[test]
fn history_gives_hosts_and_tells_what_the_sandbox_would_save() {
    let scratch = able();
    let calls = [
        "curl https://api.shop.test/a",
        "echo https://printed.test",
        "curl localhost:3000 http://localhost:3000/",
        "./odd $X",
    ];
    Transcript::new(&scratch)
        .approve(&calls)
        .approve(&["curl https://no.test/a"])
        .refuse("curl https://no.test/b")
        .save();
    assert!(run(&scratch, &["init"]).stderr.contains("Add --sandbox to bind it, which would also end"));
    let shown = run(&scratch, &["init", "--sandbox", "--write"]).stdout;
    assert_eq!(written(&scratch)["network"]["allowedDomains"], json!(["api.shop.test"]));
    assert!(shown.contains("port 3000"), "{shown}");
}

#[test]
fn explain_says_where_a_call_runs_and_what_it_reaches() {
    let scratch = able();
    switch_on(
        &scratch,
        json!({"excludedCommands": ["docker *"], "network": {"allowedDomains": ["a.test"]}}),
        json!({}),
    );
    let shown = run(&scratch, &["explain", "curl https://a.test https://b.test"]).stdout;
    for part in ["allow  Bash", "inside the sandbox", "a.test is allowed", "b.test gets a prompt"] {
        assert!(shown.contains(part), "{shown}");
    }
    let answer = run(&scratch, &["explain", "--format", "json", "docker run a"]).json();
    assert_eq!((&answer["decision"], &answer["sandbox"]), (&json!("ask"), &json!("excluded")));
    fs::remove_file(scratch.home.join("tools/socat")).unwrap();
    let answer = run(&scratch, &["explain", "--format", "json", "make"]).json();
    assert_eq!((&answer["decision"], &answer["sandbox"]), (&json!("ask"), &json!("unavailable")));
}

const LOOP: &str = "for i in 1 2; do ./odd $i; done";

fn with_guard(scratch: &Scratch, call: &str) -> String {
    run(scratch, &["explain", "--guard", "--format", "json", call]).json()["decision"]
        .as_str()
        .unwrap()
        .into()
}

#[test]
fn the_guard_allows_what_it_can_read_and_finds_no_stop_in() {
    let scratch = able();
    let rules = json!({"ask": ["Bash(rm -rf *)", "Bash(git push *)"], "deny": ["Read(.env)"]});
    switch_on(&scratch, json!({"excludedCommands": ["docker *"]}), rules);
    scratch.write(".env", "").write("src/a", "");
    for call in [
        LOOP,
        "MODE=test ./odd a=b",
        "x=$(./odd); ./odd \"$x\"",
        "for f in $(./odd); do git log -1 -- \"$f\"; done",
    ] {
        assert_eq!(with_guard(&scratch, call), "allow", "{call}");
    }
    for call in [
        "rm -fr src",
        "for f in .env; do xxd $f; done",
        "for v in $(./odd); do git $v; done",
        "for f in $(./odd); do rm \"$f\"; done",
        "x=$(./odd); eval \"$x\"",
        "x=$(./odd); $x",
        "for i in 1; do docker run $i; done",
        "x=1; echo $x > .claude/settings.json",
        r#"Bash({"command": "x=1; ./odd", "dangerouslyDisableSandbox": true})"#,
    ] {
        assert_ne!(with_guard(&scratch, call), "allow", "{call}");
    }
}

#[test]
fn the_guard_does_not_count_on_a_doubtful_sandbox() {
    let scratch = able();
    for doubt in [
        json!({"failIfUnavailable": false}),
        json!({"autoAllowBashIfSandboxed": false}),
        json!({"excludedCommands": ["*odd*"]}),
    ] {
        switch_on(&scratch, doubt.clone(), json!({}));
        assert_eq!(with_guard(&scratch, LOOP), "ask", "{doubt}");
    }
    // No running Claude Code shows that it has started one.
    switch_on(&scratch, json!({}), json!({}));
    let file = fs::File::options().write(true).open(scratch.project.join(LOCAL)).unwrap();
    file.set_modified(std::time::UNIX_EPOCH).unwrap();
    assert_eq!((with_guard(&scratch, LOOP).as_str(), scratch.guard(LOOP).as_str()), ("allow", ""));
}

/// The sandbox's findings, each as its check, its severity and its subject.
fn found(scratch: &Scratch) -> Vec<String> {
    let report = run(scratch, &["check", "--format", "json"]).json();
    let text = |finding: &Value| {
        ["id", "severity", "rule"].map(|key| finding[key].as_str().unwrap_or_default()).join(" ")
    };
    let mut findings: Vec<String> = report["findings"].as_array().unwrap().iter().map(text).collect();
    findings.retain(|finding| finding.starts_with("sandbox-"));
    findings.sort();
    findings
}

#[test]
fn check_finds_each_hole_and_passes_its_harmless_twin() {
    let scratch = able();
    let holes = json!({
        "excludedCommands": ["python3 *", "npm test", "docker *", "gh *", "git status"],
        "filesystem": {"allowWrite": ["~/.cargo", "~/.cargo/registry", "~/tools"], "denyWrite": ["./*.lock", "./a.lock"], "denyRead": ["./**/.env"]},
        "network": {
            "allowedDomains": ["*.amazonaws.com", "raw.githubusercontent.com"], "strictAllowlist": true,
            "allowUnixSockets": ["/var/run/docker.sock", "/tmp/postgres.sock"],
        },
    });
    let rules = json!({"allow": ["Bash(npm test)", "WebFetch(domain:github.com)", "Edit(~/.zshrc)"], "deny": ["Read(.env)", "Read(*.pem)", "Read(/top)"]});
    switch_on(&scratch, holes, rules);
    let expected = [
        "sandbox-exclusion high npm test",
        "sandbox-exclusion medium python3 *",
        "sandbox-ignored high ./*.lock",
        "sandbox-ignored high sandbox.network.strictAllowlist",
        "sandbox-socket high /var/run/docker.sock",
        "sandbox-unbound medium Read(*.pem)",
        "sandbox-upload medium *.amazonaws.com",
        "sandbox-upload medium WebFetch(domain:github.com)",
        "sandbox-writable high Edit(~/.zshrc)",
        "sandbox-writable high ~/.cargo",
        "sandbox-writable high ~/tools",
    ];
    assert_eq!(found(&scratch), expected);

    switch_on(&scratch, json!({"excludedCommands": ["docker *"]}), json!({"allow": ["Bash(docker *)"]}));
    assert_eq!(found(&scratch), ["sandbox-exclusion high docker *"]);
    switch_on(&scratch, json!({"failIfUnavailable": false}), json!({}));
    assert_eq!(found(&scratch), ["sandbox-unavailable low sandbox.enabled"]);
    fs::remove_file(scratch.home.join("tools/bwrap")).unwrap();
    assert_eq!(found(&scratch), ["sandbox-unavailable high sandbox.enabled"]);
}

#[test]
fn diff_tells_a_wider_sandbox_from_a_narrower_one() {
    let scratch = able();
    scratch.write("old.json", r#"{"sandbox": {"enabled": true, "filesystem": {"denyRead": ["./a"]}}}"#);
    scratch.write(
        "new.json",
        r#"{"sandbox": {"enabled": true, "network": {"allowedDomains": ["github.com"]}}}"#,
    );
    let ran = run(&scratch, &["diff", "--fail-on-widen", "old.json", "new.json"]);
    assert!(ran.code == 1 && ran.stdout.contains("hidden path in the sandbox gone"), "{}", ran.stdout);
    assert!(ran.stdout.contains("anyone can have data sent there"), "{}", ran.stdout);
    assert_eq!(run(&scratch, &["diff", "--fail-on-widen", "new.json", "old.json"]).code, 0);
}

#[test]
fn learn_counts_with_the_sandbox_and_proposes_what_it_refused() {
    let scratch = able();
    switch_on(&scratch, json!({}), json!({}));
    let refused = |name: &str| {
        format!("touch: cannot touch '{}/{name}': Read-only file system", scratch.home.display())
    };
    let blocked = |host: &str, why: &str| {
        format!("<sandbox_violations>\ndeny network-outbound {host}:443 ({why})\n</sandbox_violations>")
    };
    Transcript::new(&scratch)
        .approve(&["cargo test"])
        .printed("a", &refused(".cache/tool/x/y"))
        .printed("b", &refused(".local/bin/tool"))
        .printed("c", &refused(".bashrc"))
        .printed("d", &blocked("cdn.test", "host is not on the allow list"))
        .printed("e", &blocked("declined.test", "user denied"))
        .save();
    let answer = run(&scratch, &["learn", "--format", "json", "--write"]).json();
    assert_eq!(answer["rules"], json!([]));
    let proposed =
        answer["sandbox"]["settings"].as_array().unwrap().iter().map(|it| json!([it["value"], it["review"]]));
    assert_eq!(
        Value::from_iter(proposed),
        json!([["cdn.test", true], ["~/.cache/tool", false], ["~/.local", true]])
    );
    assert_eq!(written(&scratch)["filesystem"]["allowWrite"], json!(["~/.cache/tool"]));
    assert_eq!(written(&scratch)["network"], Value::Null);
}
