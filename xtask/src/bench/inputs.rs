//! Rules, commands and folders of any size. The same on every run.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::home::Home;

/// `@` stands for a number that makes each one differ.
const COMMANDS: [&str; 16] = [
    "git status --short",
    "git log --oneline -@",
    "git diff --stat HEAD~@ -- src/",
    "git add src/view@.ts && git commit -m \"$(cat <<'EOF'\nMend view @\n\nIt lost its title.\nEOF\n)\"",
    "git push origin topic-@",
    "gh pr view @ --json title,state --jq .state",
    "npm run job@ -- --watch=false 2>&1 | tail -20",
    "npm test 2>&1 | grep -E 'FAIL|passed' | head -@",
    "cd packages/p@ && npx tsc --noEmit",
    "cargo test -p crate@ --lib",
    "ls -la src/part@",
    "sed -n '1,@p' src/main.ts",
    "grep -rn 'handler@' src --include='*.ts' | wc -l",
    "find . -name '*.test@.ts' -not -path './node_modules/*'",
    "for f in a@.txt b@.txt; do echo \"$f\"; cat \"$f\"; done",
    "python3 -c 'print(@)'",
];
const RULES: [(&str, &str); 10] = [
    ("allow", "Bash(npm run job@ *)"),
    ("allow", "Bash(cargo test -p crate@ *)"),
    ("allow", "Bash(./scripts/step@.sh)"),
    ("allow", "Bash(make target@:*)"),
    ("allow", "Edit(/packages/p@/src/**)"),
    ("allow", "WebFetch(domain:docs@.example.com)"),
    ("allow", "mcp__tracker__get_item@"),
    ("ask", "Bash(git push origin release-@ *)"),
    ("deny", "Bash(kubectl delete namespace live-@ *)"),
    ("deny", "Read(/packages/p@/keys/*.pem)"),
];

/// Shell commands as an agent writes them, and the settings that they meet.
pub struct Workload {
    pub description: String,
    pub commands: Vec<String>,
    /// Longest first.
    pub settings: Vec<String>,
}

impl Workload {
    pub fn generated() -> Self {
        let commands = (1..=100).flat_map(|n| COMMANDS.map(|command| numbered(command, n))).collect();
        Self::new("generated", commands, [135, 100, 40, 20, 10, 10, 5].map(settings).into())
    }

    pub fn real(folder: &Path) -> Result<Self> {
        let histories = texts(&folder.join("commands"))?;
        let lines = histories.iter().flat_map(|text| text.lines());
        let commands: Vec<String> = lines.map(serde_json::from_str).collect::<Result<_, _>>()?;
        let mut settings = texts(&folder.join("settings"))?;
        ensure!(!commands.is_empty() && !settings.is_empty(), "{}: no cases", folder.display());
        settings.sort_by_key(|text| std::cmp::Reverse(rule_count(text)));
        Ok(Self::new("real", commands, settings))
    }

    fn new(kind: &str, commands: Vec<String>, settings: Vec<String>) -> Self {
        let description = format!(
            "{} {kind} commands; {} {kind} settings files, of which the longest, with {} rules, is the usual one",
            super::page::grouped(commands.len()),
            settings.len(),
            rule_count(&settings[0]),
        );
        Self { description, commands, settings }
    }
}

fn texts(folder: &Path) -> Result<Vec<String>> {
    let entries = fs::read_dir(folder).with_context(|| folder.display().to_string())?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    paths.iter().map(|path| fs::read_to_string(path).with_context(|| path.display().to_string())).collect()
}

fn rule_count(settings: &str) -> usize {
    let settings: Value = serde_json::from_str(settings).unwrap_or_default();
    ["allow", "ask", "deny"]
        .iter()
        .filter_map(|list| settings["permissions"][list].as_array())
        .map(Vec::len)
        .sum()
}

fn numbered(template: &str, number: usize) -> String {
    template.replace('@', &number.to_string())
}

/// A settings file with so many different rules, of every kind.
pub fn settings(count: usize) -> String {
    let rules = || (1..).flat_map(|n| RULES.map(|(list, rule)| (list, numbered(rule, n)))).take(count);
    let list = |name| Vec::from_iter(rules().filter(|(list, _)| *list == name).map(|(_, rule)| rule));
    format!(
        "{:#}\n",
        json!({"permissions": {"allow": list("allow"), "ask": list("ask"), "deny": list("deny")}})
    )
}

/// Lines of a template, each with its own number, up to a size.
pub fn lines(template: &str, bytes: usize) -> String {
    let mut text = String::new();
    for number in 1.. {
        if text.len() >= bytes {
            break;
        }
        text += &numbered(template, number);
    }
    text
}

pub fn script(bytes: usize) -> String {
    lines("grep -n 'title@' src/view@.ts | head -3\n", bytes)
}

/// A pnpm workspace of so many files: a package for each 250, ten to a folder.
pub fn monorepo(home: &Home, files: usize) -> Result<()> {
    let scripts =
        json!({"build": "tsc -b", "test": "vitest run", "lint": "eslint .", "release": "npm publish"});
    home.write("package.json", json!({"name": "shop", "private": true, "scripts": scripts}).to_string())?;
    home.write("pnpm-workspace.yaml", "packages:\n  - packages/*\n")?;
    home.write("pnpm-lock.yaml", "lockfileVersion: '9.0'\n")?;
    home.write(".gitignore", "node_modules/\ndist/\n*.log\n.env\n")?;
    for package in 0..files / 250 {
        let manifest = json!({"name": format!("@shop/p{package}"), "scripts": scripts});
        home.write(&format!("packages/p{package}/package.json"), manifest.to_string())?;
        for file in 1..250 {
            home.write(&format!("packages/p{package}/src/part{}/view{file}.ts", file / 10), "")?;
        }
    }
    Ok(())
}
