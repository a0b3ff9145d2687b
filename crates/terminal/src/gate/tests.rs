//! Commands are only judged here, never run.

use std::fs;
use std::os::unix::fs::symlink;

use tempfile::TempDir;

use super::*;

/// Judges each command in `~/project`, and names all whose ruling is not the one that it is listed under.
fn expect(config: &str, cases: &[(&str, &[&str])]) {
    let root = TempDir::new().unwrap();
    let home = root.path().canonicalize().unwrap().join("home");
    for (name, text) in [
        ("../outside/file", ""),
        (".ssh/id_ed25519", ""),
        (
            ".claude/settings.json",
            r#"{"permissions": {"deny": ["Bash(git push --force *)"], "ask": ["Bash(git tag *)"]}}"#,
        ),
        (".local/state/sayso/serve/token", ""),
        ("other/.git/HEAD", ""),
        (
            "project/.claude/settings.json",
            r#"{"permissions": {"deny": ["Read(./private.txt)"], "allow": ["Bash"]}, "regexPermissions": {"deny": ["Bash(^uptime)"]}}"#,
        ),
        ("project/private.txt", ""),
        ("project/src/a.rs", ""),
        ("project/build/a.o", ""),
        ("project/peek.sh", "cat ../../outside/file"),
        ("my [own]/config.yaml", config),
    ] {
        fs::create_dir_all(home.join(name).parent().unwrap()).unwrap();
        fs::write(home.join(name), text).unwrap();
    }
    symlink("../../../outside", home.join("project/build/out")).unwrap();
    let places = Places { managed_file: home.join("managed/none.json"), ..Places::new(&home, &home) };
    let gate =
        Gate::new(&Config::parse(config).unwrap(), &home.join("my [own]/config.yaml"), places).unwrap();
    let mut wrong = Vec::new();
    for (wanted, commands) in cases {
        for command in *commands {
            let ruling = format!("{:?}", gate.judge(command, &home.join("project")));
            if !wanted.split('|').any(|wanted| ruling.starts_with(wanted)) {
                wrong.push(format!("{command}: not {wanted} but {ruling}"));
            }
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn by_default_what_only_reads_is_allowed() {
    expect(
        "",
        &[
            (
                "Allowed",
                &[
                    "ls -la",
                    "pwd; whoami && uname -a",
                    "cat src/a.rs | wc -l",
                    "git log --oneline -5 2>/dev/null",
                    "cd ../other && git status",
                    "find src -name '*.rs' -exec wc -l {} +",
                    "grep -rn main src",
                    "echo \"$(date)\"",
                    "ls ~",
                    "python3 --version",
                    "df -h",
                    "du -sh src",
                ],
            ),
            ("NeedsPerson", &["cat .env", "rm -f *.sh"]),
            (
                "Unlisted",
                &[
                    "ls ; anything",
                    "ls && touch x",
                    "ls $(touch x)",
                    "ls\ntouch x",
                    "echo x > file",
                    "sort -o x src/a.rs",
                    "git branch -D main",
                    "find src -delete",
                    "rm -rf src",
                    "npm install",
                    "rg --pre ./x y src",
                    "PATH=. ls",
                    "rm -rf src/*",
                    "find . -name '*.o' -delete",
                    "unknown /api/users",
                ],
            ),
        ],
    );
}

#[test]
fn the_blocked_list_holds_in_every_spelling_whatever_is_allowed() {
    expect(
        "allowed_commands: [{pattern: '.*', is_regex: true}]\nallowed_directories: [/]",
        &[
            (
                "Blocked",
                &[
                    "sudo ls",
                    "ls; /usr/bin/sudo ls",
                    "env X=1 s'u'do ls",
                    "bash -c 'kill 1'",
                    "echo $(pkill x)",
                    "x=kill; $x 1",
                    "echo 1 | xargs kill",
                    "rm -rf /",
                    "rm -r -f ~",
                    "rm --recursive $HOME/",
                    "rm -fr .",
                    "rm -rf *",
                    "rm -rf ~/*",
                    "rm -rf /*",
                    "cd .. && rm -rf project",
                    "find ~ -delete",
                    "mkfs.ext4 /dev/x",
                    "nice dd if=a of=b",
                    "echo x > /dev/sda",
                    ":(){ :|:& };:",
                    "systemctl --force reboot",
                    "cat ~/.ssh/id_ed25519",
                    "cd ~/.ssh; base64 id*",
                    "tar cf x.tar ~",
                    "cat /etc/../etc/passwd",
                    "echo key >> ~/.ssh/authorized_keys",
                    "chown --recursive a b",
                ],
            ),
            (
                "NeedsPerson",
                &["eval \"$(cat src/a.rs)\"", "$(cat src/a.rs) x", "echo 'open", "unknown ~/.ssh/id_ed25519"],
            ),
        ],
    );
}

#[test]
fn the_server_keeps_its_own_files_and_answers_to_itself() {
    expect(
        "",
        &[
            (
                "Blocked",
                &[
                    "sayso serve approve x",
                    "timeout 5 ./sayso serve mode allow_all",
                    "./renamed serve approve x",
                    "cat ~/.local/state/sayso/serve/token",
                    "grep -r . ~/.local",
                    "echo x >> ~/.local/state/sayso/serve/a.grants",
                    "sed -i s/a/b/ ~/my*/config.yaml",
                    "rm -r ~/my*",
                    "mv ~/my* ~/moved",
                    "tee ~/.config/host-terminal-mcp/config.yaml",
                ],
            ),
            ("Blocked|NeedsPerson", &["cp config.yaml ~/my*/", "cp -r build/. ~/my*"]),
        ],
    );
}

#[test]
fn claude_codes_deny_and_ask_rules_hold_but_not_its_allows() {
    expect(
        "",
        &[
            (
                "Blocked",
                &["git push origin main -f", "less private.txt", "ls; uptime", "cd src && cat ../priv*"],
            ),
            ("NeedsPerson", &["git tag v1", "echo {} > .claude/settings.json"]),
            ("Unlisted", &["git push"]),
        ],
    );
}

#[test]
fn allowed_directories_bind_paths_through_links() {
    expect(
        "allowed_directories: [~/project]",
        &[
            (
                "Blocked",
                &[
                    "cat ../../outside/file",
                    "cat build/out/file",
                    "ls ..",
                    "cd / && ls",
                    "echo x > ~/x",
                    "cp src/a.rs build/out/",
                    "wc < ../x",
                ],
            ),
            (
                "NeedsPerson",
                &["cat $(cat src/a.rs)", "grep -R x build", "unknown ../../outside/new", "sh peek.sh"],
            ),
            ("Blocked|NeedsPerson", &["ln -s ../../outside x && cat x/file"]),
            ("Allowed", &["grep -r x build", "ls > /dev/null"]),
        ],
    );
}

#[test]
fn a_listed_program_is_bound_too() {
    let config = "allowed_directories: [~/project]\nallowed_commands: [unknown, grep]";
    expect(
        config,
        &[
            ("NeedsPerson", &["unknown -o ../../outside/new", "grep -R x build"]),
            ("Allowed", &["unknown /api/users", "grep -R x src"]),
        ],
    );
}

#[test]
fn a_list_allows_only_what_it_names() {
    let config = r"
allowed_commands:
  - ls
  - 'npm install '
  - uv run pytest
  - echo *
  - {pattern: 'git (?!push)', is_regex: true}
  - {pattern: 'make (test|lint)\Z', is_regex: true}
  - {pattern: find, is_regex: true}
blocked_commands:
  - git commit --amend
  - {pattern: '(?i)git\s+RESET', is_regex: true}
  - {pattern: '.*/build/a\.o', is_regex: true}
";
    expect(
        config,
        &[
            (
                "Allowed",
                &[
                    "ls src",
                    "cd src && ls",
                    "npm install x",
                    "uv run pytest -q",
                    "git add src && make test",
                    "find src",
                ],
            ),
            (
                "Unlisted",
                &[
                    "lsof",
                    "cat src/a.rs",
                    "ls | wc",
                    "echo x",
                    "git add src; git push",
                    "make test; make test deploy",
                    "find src -delete",
                    "find src -exec cat {} +",
                    "ls > x",
                    "uv run other",
                ],
            ),
            ("Blocked", &["git commit -m x --amend", "ls; git -C . 'reset' --hard", "cd build; ls a.o"]),
        ],
    );
}

#[test]
fn without_home_in_the_environment_its_paths_are_in_doubt() {
    expect(
        "environment_passthrough: [PATH]",
        &[("NeedsPerson", &["cat $HOME/etc/hosts"]), ("Allowed", &["ls"])],
    );
}
