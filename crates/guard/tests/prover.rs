//! Holds the prover against the shells themselves. Each generated script that it allows runs under bash and,
//! where it is installed, zsh. Stand-in programs record their words, folder and environment, and each
//! record must be exactly one of the starts in the proof. `SCRIPTS` and `SEED` choose other draws.

#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use proptest::test_runner::{RngAlgorithm, TestRng};
use sayso_guard::{Action, Answer, Config, Context, MemoryDisk, Start, decide};
use sayso_rules::{Rule, RuleList, Verdict};
use sayso_shell::{Arg, Shape};

/// `one` succeeds and `two` fails. No rule allows `bad`.
const STAND_INS: [(&str, u8); 3] = [("one", 0), ("two", 1), ("bad", 0)];
const CATALOG: &str = r#"
[programs.one]
class = "builds"
options = "-m= -x"
operands = "read..."
"#;
const RULES: [&str; 4] = ["Bash(one *)", "Bash(two *)", "Bash(STAGE=b one *)", "Edit(out/**)"];
const REAL_PROGRAMS: [&str; 10] =
    ["bash", "sh", "zsh", "cat", "env", "find", "head", "nice", "sort", "xargs"];
const FILES: [&str; 7] = ["a.txt", "b.txt", "out/a", "sub/c.txt", "sub/sub/d e.txt", "odd/-x", "odd/e.txt"];
/// Every name that a script can assign to, but for the private ones. The first four are exported from the start.
const WATCHED: [&str; 6] = ["STAGE", "http_proxy", "HOME", "PATH", "CI", "NO_COLOR"];

/// In a template `Ŵ` is a word and `Ç` a command. Each kind has forms that are proved, and forms that come close.
struct Kind {
    plain: &'static [&'static str],
    nested: &'static [&'static str],
    near: &'static [&'static str],
}

#[rustfmt::skip]
const WORDS: Kind = Kind {
    plain: &[
        "a", "a.txt", "-x", "'b c'", "\"d e\"", "''", "f\\ g", "$'h\\ti'", "1", "sub", "*.txt", "s*/*", "?.txt", "no*",
        "sub/*.txt", "$x", "\"$x\"", "${x}z", "\"$x: y\"", "\"$y\"", "a~1", "@{u}", "{}", "a=b", "==", "a \\\nb", "é",
        "a#b", "a^", "!", "%1", "\"a\\$b\"", "\"a$\"", "'*'", "a]", "--in=*.go", "-m $?", "-m \"$HOME\"", "-m ~/x", "a,b",
    ],
    nested: &["ŴŴ", "Ŵ Ŵ", "-m \"$(Ç)\"", "-m \"a $(Ç) $?\"", "\"$(cat <<'E'\nŴ\nE\n)\""],
    near: &[
        "..", "=one", "\"\"=one", "=", "~", "\"\"~", "a=~", "a:~", "~+", "{p,q}", "{1..2}", "{a..c}", "{a,}", "}", "{", "a}",
        "$1", "\"$@\"", "$#", "$y", "$x[1]", "\"$x:h\"", "$=x", "\"$~x\"", "${x#a}", "${x:-a}", "${(e)x}", "$((1))", "`one`",
        "$(one)", "?.t[x]t", "**/*.txt", ".*", "*(e:bad:)", "<->", "$\"a\"", "$STAGE", "\"$STAGE\"", "$", "<(Ç)", "=(Ç)",
        ">(Ç)", "\"${PIPESTATUS[0]}\"", "$_", "$!", "odd/*", "*", "\\;", "\"\\\n\"", "$'\\u0061'", "#", "'a'\\''b'", "{\"a,b\"}",
        "\"a$é\"", "\"$xé\"", "{CI}", "$'a\\x'", "\"$x:\\\ne\"", "a:=one",
    ],
};

#[rustfmt::skip]
const COMMANDS: Kind = Kind {
    plain: &[
        "one Ŵ", "one Ŵ Ŵ", "two Ŵ", "two a", "one", "y=Ŵ", "y='p q'; one \"$y\"", "CI=1 one Ŵ", "STAGE=b one Ŵ", "export NO_COLOR=1",
        "cd sub", "cd odd", "cd nowhere", "cd sub || exit", "echo Ŵ", "printf '%s\\n' Ŵ", "[ Ŵ = Ŵ ]", "[[ -f a.txt ]]",
        "[ -n Ŵ ]", "true", "false", "set -e", "set -uo pipefail", "env CI=1 one Ŵ", "nice one Ŵ", "one > out/a", "one < a.txt",
        "one <<< Ŵ", "find sub -name 'c*' -exec one {} +", "find sub -name 'c*' | sort | xargs one", "command -v one",
    ],
    nested: &[
        "Ç; Ç", "Ç\nÇ", "Ç && Ç", "Ç || Ç", "Ç && Ç || Ç", "{ Ç; } | { Ç; }", "one | Ç", "( Ç )", "{ Ç; }", "! { Ç; }",
        "if Ç; then Ç; fi", "if Ç; then Ç; else Ç; fi", "if Ç; then Ç; elif Ç; then Ç; fi", "for y in Ŵ Ŵ; do Ç; done",
        "for y in Ŵ; do Ç && break; one \"$y\"; done", "while Ç; false; do Ç; done", "until Ç; true; do Ç; done",
        "{ Ç; } < missing", "! { Ç; } < missing || Ç", "{ Ç; } 2>&1", "{ Ç; } &>/dev/null", "y=$(Ç)", "time { Ç; }", "bash -c 'cd sub; one a'; Ç",
        "cat <<E\n$x $(Ç)\nE\nÇ", "cat <(Ç)", "cd sub && { Ç; } && cd ..",
    ],
    near: &[
        "bad", "Ŵ Ŵ", "x=Ŵ", "x+=a", "y=(a b)", "x=Ŵ one Ŵ", "STAGE=b", "http_proxy=b", "path=a", "HOME=sub", "export STAGE=b",
        "export x", "for STAGE in b; do one; done", "for x in Ŵ; do Ç; done", "cd Ŵ", "cd", "cd -", "cd ..", "cd link", "cd link/..",
        "pushd sub", "chdir sub", "unset x", "set -- a", "set -a", "set -f", "break", "for y in a b; do Ç || continue; cd sub; done", "return", "exit", "exit 1 2",
        "read x <<< Ŵ", "printf -v x a", "printf %d 'x[$(bad)]'", "printf Ŵ Ŵ", "eval Ŵ", "command one Ŵ", "exec one", "noglob one *",
        "[[ Ŵ == Ŵ ]]", "[[ Ŵ -eq 1 ]]", "[ Ŵ Ŵ ]", "[ Ŵ Ŵ Ŵ ]", "[[ -v 'x[$(bad)]' ]]", "((x = 1))", "sh -c 'one &>/dev/null bad'",
        "sh -c 'one a'", "bash -c 'one $x'", "one() { bad; }; Ç", "{ Ç; } & wait", "Ç |& Ç", "> out/a", "one 3> out/a", "time y=a",
        "case a in a) Ç ;; esac", "STAGE=b CI=$STAGE one", "CI=1 :", "y=a > out/a", "{one}", "! !", "! ! one", "time", "time -p one", "! time one", "((one) )", "((cat <<E\nbad\nE\n) )", "cat <<-'\tE'\n\tE\nbad\n",
        "one Ŵ >/dev/null", "one Ŵ&>/dev/null", "one s<->/dev/null", "y=Ŵ; one $y", "find . | xargs one", "echo a | xargs one",
    ],
};

fn fill(template: &str, depth: usize, roll: &mut impl FnMut(usize) -> usize) -> String {
    let mut text = String::new();
    for character in template.chars() {
        let (kind, nests) = match character {
            'Ŵ' => (&WORDS, 6),
            'Ç' => (&COMMANDS, 2),
            _ => {
                text.push(character);
                continue;
            }
        };
        let forms = match () {
            () if roll(14) == 0 => kind.near,
            () if depth > 0 && roll(nests) == 0 => kind.nested,
            () => kind.plain,
        };
        text += &fill(forms[roll(forms.len())], depth.saturating_sub(1), roll);
    }
    text
}

fn installed(name: &str) -> Option<PathBuf> {
    ["/bin", "/usr/bin"].iter().map(|folder| Path::new(folder).join(name)).find(|path| path.exists())
}

/// The same project on the real disk and in memory.
fn lay_out(root: &Path) -> MemoryDisk {
    let (mut disk, project) = (MemoryDisk::default(), root.join("project"));
    for file in FILES.map(|file| project.join(file)) {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, "").unwrap();
        disk.add_file(file, "");
    }
    symlink("sub/sub", project.join("link")).unwrap();
    disk.add_link(project.join("link"), "sub/sub");
    fs::create_dir(root.join("bin")).unwrap();
    let values = WATCHED.map(|name| format!("${{{name}-unset}}")).join(" ");
    for (name, status) in STAND_INS {
        // One write, so that the records of a pipeline don't mix.
        let record = format!(r#"printf '%s\001' "$NUMBER" "$PWD" "{values}" {name} "$@" '{}'"#, '\u{2}');
        let path = root.join("bin").join(name);
        fs::write(&path, format!("#!/bin/sh\ncd -P .\n{record} >> {}/log\nexit {status}\n", root.display()))
            .unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }
    for name in REAL_PROGRAMS {
        installed(name).inspect(|path| symlink(path, root.join("bin").join(name)).unwrap());
    }
    disk
}

fn inherited(root: &Path) -> [(&'static str, String); 4] {
    let path = |name: &str| format!("{}{name}", root.display());
    [("STAGE", "a".into()), ("http_proxy", "a".into()), ("HOME", path("")), ("PATH", path("/bin"))]
}

/// Each record is the script's number, the folder, the environment, and the words.
fn run(root: &Path, shell: &Path, scripts: &[(String, Vec<Start>)]) -> Vec<Vec<String>> {
    fs::write(
        root.join("scripts"),
        scripts.iter().map(|(script, _)| format!("{script}\0")).collect::<String>(),
    )
    .unwrap();
    fs::write(root.join("log"), "").unwrap();
    let each = r#"export NUMBER=0
        while IFS= read -r -d '' CODE; do (eval "$CODE") </dev/null; NUMBER=$((NUMBER + 1)); done < ../scripts"#;
    let mut command = Command::new(shell);
    command
        .args(["-c", each])
        .env_clear()
        .env("LANG", "C.UTF-8")
        .envs(inherited(root))
        .current_dir(root.join("project"));
    // Reading the output to its end also waits for what a script left running.
    command.stdin(Stdio::null()).output().unwrap();
    let log = fs::read_to_string(root.join("log")).unwrap();
    log.split_terminator("\u{1}\u{2}\u{1}")
        .map(|record| record.split('\u{1}').map(str::to_owned).collect())
        .collect()
}

fn are_words(proved: &[Arg], words: &[String]) -> bool {
    let Some((first, rest)) = proved.split_first() else { return words.is_empty() };
    let fits = |word: &String| match first {
        Arg::Literal(text) => word == text,
        Arg::Unknown(unknown) => {
            let middle =
                word.strip_prefix(&unknown.prefix).and_then(|text| text.strip_suffix(&unknown.suffix));
            middle.is_some_and(|middle| match unknown.shape {
                Shape::Number => middle.parse::<u8>().is_ok(),
                Shape::Listed(_) => !word.starts_with('-'),
                _ => true,
            })
        }
    };
    let most = if matches!(first, Arg::Unknown(unknown) if unknown.splits) { words.len() } else { 1 };
    (1..=words.iter().take(most).take_while(|word| fits(word)).count())
        .any(|count| are_words(rest, &words[count..]))
}

fn is_start(root: &Path, start: &Start, record: &[String]) -> bool {
    let value = |name: &str| {
        let set =
            start.environment.iter().rev().find(|(set, _)| set == name).map(|(_, value)| value.to_string());
        let kept = || inherited(root).into_iter().find(|(kept, _)| *kept == name).map(|(_, value)| value);
        set.or_else(kept).unwrap_or("unset".into())
    };
    start.folder == Path::new(&record[1])
        && WATCHED.map(value).join(" ") == record[2]
        && are_words(&start.words, &record[3..])
}

#[test]
fn what_runs_is_exactly_what_was_proved() {
    let scratch = tempfile::tempdir().unwrap();
    let root = scratch.path().canonicalize().unwrap();
    let (disk, config) = (lay_out(&root), Config::parse(Path::new("guard.toml"), CATALOG).unwrap());
    let rules =
        RuleList::new(&root, &root.join("project"), RULES.map(|rule| Rule::new(Verdict::Allow, rule)).into());
    let context = Context::new(rules.rules(), &disk, &config);
    let number = |name, default: usize| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[number("SEED", 1) as u8; 32]);
    let mut roll = |sides: usize| proptest::prelude::Rng::next_u32(&mut random) as usize % sides;
    let (total, mut allowed, mut started, mut misses) = (number("SCRIPTS", 1000), 0, 0, 0);
    for first in (0..total).step_by(5000) {
        let proved = |_| {
            let script = fill("x=a; Ç; Ç", 3, &mut roll);
            let Answer::Allow(proof) = decide(&context, &Action::bash(&script)) else { return None };
            Some((script, proof.grants().iter().filter_map(|grant| grant.start.clone()).collect()))
        };
        let scripts: Vec<(String, Vec<Start>)> =
            (first..total.min(first + 5000)).filter_map(proved).collect();
        allowed += scripts.len();
        for shell in ["bash", "zsh"].into_iter().filter_map(installed) {
            for record in run(&root, &shell, &scripts) {
                let (script, starts) = &scripts[record[0].parse::<usize>().unwrap()];
                started += 1;
                if !starts.iter().any(|start| is_start(&root, start, &record)) {
                    misses += 1;
                    println!("{} ran {:?} in {script:?}", shell.display(), &record[1..]);
                }
            }
        }
    }
    println!("{allowed} of {total} scripts were allowed, and started {started} programs");
    assert!(misses == 0 && started > total / 10, "{misses} starts were not proved");
}

#[test]
fn no_builtin_or_special_name_of_a_shell_is_taken_for_a_plain_one() {
    let lists = [
        ("bash", "compgen -b; compgen -k", "compgen -v"),
        ("zsh", "print -l ${(k)builtins} ${(k)reswords} ${(k)aliases}", "print -l ${(k)parameters}"),
    ];
    let (disk, config) = (MemoryDisk::default(), Config::builtin());
    let rules =
        RuleList::new(Path::new("/home"), Path::new("/project"), vec![Rule::new(Verdict::Allow, "Bash")]);
    let context = Context::new(rules.rules(), &disk, &config);
    for (shell, builtins, variables) in lists {
        let Some(shell) = installed(shell) else { continue };
        let ask = |code| {
            String::from_utf8(Command::new(&shell).args(["-c", code]).env_clear().output().unwrap().stdout)
                .unwrap()
        };
        let as_program = |name: &&str| match decide(&context, &Action::bash(&format!("'{name}' a"))) {
            Answer::Allow(proof) => {
                proof.grants()[0].start.is_some() && !["kill", "pwd", "type", "which"].contains(name)
            }
            _ => false,
        };
        let as_private = |name: &&str| {
            matches!(decide(&context, &Action::bash(&format!("{name}=a; echo"))), Answer::Allow(_))
        };
        let (builtins, variables) = (ask(builtins), ask(variables));
        assert!(builtins.contains("cd") && variables.contains("PWD"));
        assert_eq!(
            builtins
                .lines()
                .filter(as_program)
                .chain(variables.lines().filter(|name| sayso_shell::is_name(name)).filter(as_private))
                .collect::<Vec<_>>(),
            [""; 0]
        );
    }
}
