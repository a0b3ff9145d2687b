//! Runs `powershell.txt`. `rules` starts a policy, with `;;` between its rules. Every other line is the answer,
//! then PowerShell code, or `bash` and bash code. `free` is no answer, `stop` is `deny` or `ask`, and `⏎` is a line break.

use sayso_guard::{Action, MemoryDisk};

const PROJECT: &str = "/home/dev/app";
const FILES: [(&str, &str); 12] = [
    (".env", "x"),
    (".claude/settings.json", "{}"),
    ("README.md", "x"),
    ("build/a.log", "x"),
    ("migrations/001.sql", "x"),
    ("secrets/key.pem", "x"),
    ("src/a.rs", "x"),
    ("ship.ps1", "param($To = 'origin')\ngit push --force $To\n"),
    ("tasks.ps1", "function Ship { git push --force }\n& $env:CC --version\n"),
    ("ship.bat", "@echo off\r\ngit push --force\r\n"),
    ("../.ssh/id_rsa", "x"),
    ("/c/Users/dev/notes.txt", "x"),
];

#[test]
fn each_case_is_answered_as_labelled() {
    let mut disk = MemoryDisk::default();
    for (name, text) in FILES {
        disk.add_file(std::path::Path::new(PROJECT).join(name), text);
    }
    let (mut rules, mut misses) = (Vec::new(), Vec::new());
    for line in
        include_str!("powershell.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        let (wanted, code) = line.split_once(' ').unwrap_or((line, ""));
        if wanted == "rules" {
            rules = code.split(";;").map(str::trim).filter(|rule| !rule.is_empty()).collect();
            continue;
        }
        let code = code.replace('⏎', "\n");
        let action = code.strip_prefix("bash ").map_or_else(|| Action::powershell(&code), Action::bash);
        let answer = crate::answer(&disk, PROJECT, &rules, &action);
        let is_right = match wanted {
            "free" => answer == "silent",
            "stop" => matches!(answer, "deny" | "ask"),
            exact => answer == exact,
        };
        misses.extend((!is_right).then(|| format!("{answer} for: {line}")));
    }
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

#[test]
fn code_without_end_asks() {
    for code in [
        "$a = 'aaaaaaaa'; ".to_owned() + &"$a = \"$a$a\"; ".repeat(60) + "& $a",
        "$c = 'iex $c'; iex $c".into(),
        "foreach ($a in 1, 2) { $b += $a; ".repeat(40) + "& $b" + &"}".repeat(40),
        "(".repeat(1000),
    ] {
        let answer =
            crate::answer(&MemoryDisk::default(), PROJECT, &["deny Bash(rm *)"], &Action::powershell(&code));
        assert_eq!(answer, "ask", "{code}");
    }
}
