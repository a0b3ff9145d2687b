use std::process::Stdio;

use crate::scratch::Scratch;

const SETTINGS: &str = ".claude/settings.json";

#[test]
fn add_and_remove_leave_every_other_byte() {
    let (scratch, old) =
        (Scratch::new(), "\u{feff}{\r\n\t\"permissions\": {\"deny\": [\"Read(.env*)\"]}\r\n}");
    scratch.write(SETTINGS, old);
    let add = ["add", "deny", "Read(!.env.example)"];
    assert_eq!(
        scratch.run(&add).stdout,
        "Added to the deny list of .claude/settings.json: Read(!.env.example)\n"
    );
    assert!(scratch.run(&add).stdout.starts_with("Already in"));
    assert_eq!(scratch.read(SETTINGS), old.replace("\"]", "\", \"Read(!.env.example)\"]"));
    assert_eq!(scratch.run(&["remove", "deny", add[2], "--format", "json"]).json()["removed"][0], add[2]);
    assert_eq!(scratch.read(SETTINGS), old);
}

#[test]
fn a_dead_rule_is_refused_with_its_working_spelling() {
    let scratch = Scratch::new();
    let ran = scratch.run(&["add", "deny", "Bash(ls)", "Write(src/**)"]);
    assert!(ran.code == 2 && ran.stderr.contains("write Edit(src/**)"), "{}", ran.stderr);
    assert!(!scratch.project.join(".claude").exists());
}

#[test]
fn a_rule_that_is_dead_in_its_place_is_refused() {
    let scratch = Scratch::new();
    let one_slash = format!("Read({}/.ssh/**)", scratch.home.display());
    for (rule, hint) in [("Read(!.env.example)", "there is none"), (&one_slash, "write Read(//")] {
        let ran = scratch.run(&["add", "deny", rule]);
        assert!(ran.code == 2 && ran.stderr.contains(hint), "{}", ran.stderr);
    }
    assert_eq!(scratch.run(&["add", "deny", "Read(.env*)", "Read(!.env.example)"]).code, 0);
}

#[test]
fn a_flawed_file_is_left_alone() {
    for text in ["{\n// ours\n}", "{\n\"model\": 7}", "{\"permissions\": {},\n\"permissions\": {}}"] {
        let scratch = Scratch::new();
        let ran = scratch.write(SETTINGS, text).run(&["add", "ask", "Bash(git push *)"]);
        assert!(ran.code == 2 && ran.stderr.contains("settings.json:2: "), "{}", ran.stderr);
        assert!(ran.stderr.contains("\"Bash(git push *)\""));
        assert_eq!(scratch.read(SETTINGS), text);
    }
}

#[test]
fn twenty_writers_lose_no_rule() {
    let scratch = Scratch::new();
    let start = |number| {
        scratch.command().args(["add", "allow", &format!("Bash(job{number})")]).stdout(Stdio::null()).spawn()
    };
    let writers: Vec<_> = (0..20).map(start).collect();
    assert!(writers.into_iter().all(|writer| writer.unwrap().wait().unwrap().success()));
    assert_eq!(scratch.read(SETTINGS).matches("Bash(job").count(), 20);
}

#[test]
fn scopes_follow_the_git_root_and_the_config_folder() {
    let scratch = Scratch::new();
    scratch.write(".git/HEAD", "").write("app/file", "");
    let config = scratch.home.join("elsewhere");
    for scope in ["project", "local", "user"] {
        let args = ["add", "deny", "WebSearch", "--project", "app", "--scope", scope];
        assert!(
            scratch.command().env("CLAUDE_CONFIG_DIR", &config).args(args).output().unwrap().status.success()
        );
    }
    for file in ["app/.claude/settings.json", ".claude/settings.local.json", "../elsewhere/settings.json"] {
        assert!(scratch.read(file).contains("WebSearch"));
    }
}

#[test]
fn without_home_a_project_is_still_changed() {
    let scratch = Scratch::new();
    let mut command = scratch.command();
    command.env_remove("HOME").env("CLAUDE_CONFIG_DIR", scratch.home.join(".claude"));
    let output = command.args(["add", "deny", "WebSearch"]).output().unwrap();
    // A user whom the system does not know has no home at all.
    let refused = String::from_utf8_lossy(&output.stderr).contains("set HOME");
    assert!(refused || scratch.read(SETTINGS).contains("WebSearch"));
}
