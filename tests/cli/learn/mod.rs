mod refusals;
mod rules;

use serde_json::{Value, json};

use crate::scratch::Scratch;
use crate::transcript::Transcript;

const LOCAL: &str = ".claude/settings.local.json";

fn learn(scratch: &Scratch, flags: &[&str]) -> Value {
    let ran = scratch.run(&[&["learn", "--format", "json"], flags].concat());
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    ran.json()
}

fn texts<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    let mut texts: Vec<&str> =
        list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap()).collect();
    texts.sort_unstable();
    texts
}

fn after(commands: &[&str], flags: &[&str]) -> Value {
    let scratch = Scratch::new();
    Transcript::new(&scratch).approve(commands).save();
    learn(&scratch, flags)
}

fn allowed(scratch: &Scratch) -> Value {
    serde_json::from_str::<Value>(&scratch.read(LOCAL)).unwrap()["permissions"]["allow"].clone()
}

#[test]
fn suggests_a_working_directory_but_adds_it_only_when_told() {
    let scratch = Scratch::new();
    scratch
        .write("../library/.git/HEAD", "")
        .write("../library/src/a.rs", "")
        .write("../.ssh/keys/config", "");
    let mut transcript = Transcript::new(&scratch);
    for file in ["library/src/a.rs", ".ssh/keys/config"] {
        transcript.approve_call("Read", json!({"file_path": scratch.home.join(file)}));
    }
    transcript.save();
    let learnt = learn(&scratch, &["--write"]);
    assert_eq!(
        (texts(&learnt["directories"], "text"), &learnt["written"]),
        (vec!["~/library"], &json!(false))
    );
    learn(&scratch, &["--write", "--add-directories"]);
    assert_eq!(learn(&scratch, &[])["total"]["today"], 3);
}

#[test]
fn writes_only_when_told_and_only_once() {
    let scratch = Scratch::new();
    Transcript::new(&scratch).approve(&["cargo test"]).save();
    let shown = scratch.run(&["learn"]);
    assert!(
        shown.stdout.contains("3  Bash(cargo test *)") && shown.stderr.contains("--write"),
        "{}",
        shown.stdout
    );
    assert!(!scratch.project.join(LOCAL).exists());
    assert_eq!(learn(&scratch, &["--write"])["written"], true);
    assert_eq!(allowed(&scratch), json!(["Bash(cargo test *)"]));
    assert_eq!(learn(&scratch, &["--write"])["written"], false);
}

#[test]
fn leaves_a_broken_file_alone() {
    let scratch = Scratch::new();
    Transcript::new(&scratch).approve(&["cargo test"]).save();
    let ran = scratch.write(LOCAL, "{\n\"permissions\": {},\n}").run(&["learn", "--write"]);
    assert_eq!((ran.code, scratch.read(LOCAL).as_str()), (2, "{\n\"permissions\": {},\n}"));
    assert!(ran.stderr.contains("settings.local.json: line 2"), "{}", ran.stderr);
}

#[test]
fn tidies_one_offs_and_drops_unused_rules_only_when_told() {
    let scratch = Scratch::new();
    let one_offs = [
        "Bash(go test ./a)",
        "Bash(go test ./b:*)",
        "Bash(git push origin a)",
        "Bash(git push origin b)",
        "Bash(go vet ./a)",
    ];
    scratch.write(LOCAL, json!({"permissions": {"allow": one_offs}}).to_string());
    Transcript::new(&scratch).approve(&["git push origin a", "go vet ./a"]).save();
    assert_eq!(learn(&scratch, &["--tidy", "--write"])["tidy"]["unused"], json!(["Bash(git push origin b)"]));
    assert_eq!(allowed(&scratch), json!([one_offs[2], one_offs[3], one_offs[4], "Bash(go test *)"]));
    learn(&scratch, &["--tidy", "--drop-unused", "--write"]);
    assert_eq!(allowed(&scratch), json!([one_offs[2], one_offs[4]]));
}

#[test]
fn chooses_transcripts_by_time_and_path() {
    let scratch = Scratch::new();
    let mut transcript = Transcript::new(&scratch);
    transcript.approve(&["go vet"]).timestamp = "2026-03-20T12:00:00Z";
    transcript.approve(&["go build"]).save();
    assert_eq!(texts(&learn(&scratch, &["--since", "2026-03-10"])["rules"], "text"), ["Bash(go build *)"]);
    assert_eq!(learn(&scratch, &["--from", "../.claude/projects"])["total"]["calls"], 6);
    for flags in [["--from", "missing.jsonl"], ["--since", "lately"]] {
        let ran = scratch.run(&["learn", flags[0], flags[1]]);
        assert!(ran.code == 2 && ran.stderr.contains(flags[1]), "{}", ran.stderr);
    }
}
