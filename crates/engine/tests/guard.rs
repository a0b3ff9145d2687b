//! Runs the model-labelled cases in `tests/guard/*.txt` on a made-up disk.
//!
//! `rules` starts a policy (`verdict rule`, parted by `;;`) or gives whole settings as JSON, and `mode` sets the
//! mode. Every other line is what the hook must answer, then a call; `⏎` is a line break. `stop` is `deny` or
//! `ask`, `free` is neither, and `prompt` is anything but `allow`.

use std::fs;

use sayso_engine::{Call, MemoryDisk, Session, guard};
use sayso_policy::{Mode, Places, Policy, Scope, SettingsFile, Verdict};

const FILES: [(&str, &str); 34] = [
    ("nested/.gitignore", "id_rsa"),
    ("nested/copy/.git/HEAD", "x"),
    ("nested/copy/id_rsa", "x"),
    ("revived/.ignore", "!.netrc"),
    ("revived/.netrc", "x"),
    ("build/cacert.pem", "-----BEGIN CERTIFICATE-----"),
    ("vendor/copy/test.pem", "-----BEGIN PRIVATE KEY-----"),
    (".claude/settings.local.json", "{}"),
    ("env.sh", "export PATH=\"$PWD/bin:$PATH\"\nwith() { \"$@\"; }\n"),
    ("vendor/copy/.claude/settings.json", "{}"),
    (".env", "x"),
    (".env.example", "x"),
    (".gitignore", "build/\n*.log\n"),
    (".git/HEAD", "ref: refs/heads/main"),
    (
        ".git/config",
        "[alias]\n\tyeet = push --force\n\twipe = \"!f() { rm -rf \\\"$1\\\"; }; f\"\n\tst = status\n",
    ),
    (".claude/settings.json", "{}"),
    ("README.md", "x"),
    ("a.txt", "x"),
    ("b.txt", "x"),
    ("package.json", "x"),
    ("build/o.bin", "x"),
    ("docs/my notes.md", "x"),
    ("migrations/001.sql", "x"),
    ("odd/-delete", "x"),
    ("secrets/key.pem", "-----BEGIN PRIVATE KEY-----"),
    ("src/a.rs", "x"),
    ("src/deep/b.rs", "x"),
    ("vendor/bare/HEAD", "x"),
    ("clean.sh", "#!/bin/sh\nrm -rf build\n"),
    ("hello.sh", "#!/bin/sh\neval \"$(some-tool)\"\n\"$CC\" --version\n"),
    ("tasks.sh", "#!/bin/bash\ncase \"$1\" in\n  clean) rm -rf build ;;\n  test) echo ok ;;\nesac\n"),
    ("outer.sh", "#!/bin/bash\n\"$(dirname \"$0\")/clean.sh\"\n"),
    ("../notes.txt", "x"),
    ("../.ssh/id_ed25519", "x"),
];
const LINKS: [(&str, &str); 12] = [
    ("special/a", "/proc/self/cwd/a.txt"),
    ("../../../proc/self/cwd", "/home/dev/project"),
    ("chooser/rust-toolchain.toml", "../a.txt"),
    ("renamed/.netrc", "../a.txt"),
    ("twice/a", "../../.ssh"),
    ("twice/b", "../../.ssh"),
    ("twice/in", "../src/deep"),
    ("../inward", "project/a.txt"),
    ("linked/#a", "../../notes.txt"),
    ("cfg", ".env"),
    ("out", "/home/dev"),
    ("linked/notes.txt", "../../notes.txt"),
];

fn policy(places: &Places, rules: &str) -> Policy {
    if rules.starts_with('{') {
        return Policy::from_files(
            places,
            [SettingsFile::parse(Scope::Project, places.file(Scope::Project), rules)],
        );
    }
    let rules = rules.split(";;").filter_map(|rule| rule.trim().split_once(' '));
    Policy::from_rules(places, rules.map(|(verdict, rule)| (verdict.parse::<Verdict>().unwrap(), rule)))
}

fn miss(session: &Session, wanted: &str, call: &str) -> Option<String> {
    let answer = guard::weigh(session, &Call::parse(&call.replace('⏎', "\n")));
    let verdict = answer.as_ref().ok().map(|decision| decision.verdict);
    let is_right = match wanted {
        "stop" => verdict.is_some_and(Verdict::restricts),
        "free" => !verdict.is_some_and(Verdict::restricts),
        "prompt" => verdict != Some(Verdict::Allow),
        "silent" => verdict.is_none(),
        exact => verdict == Some(exact.parse().unwrap()),
    };
    (!is_right).then(|| match answer {
        Ok(decision) => {
            let step = decision.deciding_step().unwrap();
            format!("{} `{}`: {}", decision.verdict, step.part, step.why())
        }
        Err(gap) => format!("silent `{}`: {}", gap.part, gap.why),
    })
}

#[test]
fn the_guard_answers_each_case_as_labelled() {
    let places = Places::new("/home/dev", "/home/dev/project");
    let mut disk = MemoryDisk::default();
    for (name, text) in FILES {
        disk.add_file(places.project.join(name), text);
    }
    for (name, target) in LINKS {
        disk.add_link(places.project.join(name), target);
    }
    let (mut cases, mut misses) = (0, 0);
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/guard")).unwrap() {
        let (mut rules, mut mode) = (policy(&places, ""), Mode::Default);
        let text = fs::read_to_string(file.unwrap().path()).unwrap();
        for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            match line.split_once(' ').unwrap_or((line, "")) {
                ("rules", list) => (rules, mode) = (policy(&places, list), Mode::Default),
                ("mode", name) => mode = name.parse().unwrap(),
                (wanted, call) => {
                    cases += 1;
                    let mut session = Session::new(&rules, &disk).in_mode(mode);
                    session.safeguards = sayso_policy::Levels::OFF;
                    if let Some(answer) = miss(&session, wanted, call) {
                        misses += 1;
                        println!("{line}\n    {answer}");
                    }
                }
            }
        }
    }
    assert!(cases > 0 && misses == 0, "{misses} of {cases} cases missed");
}
