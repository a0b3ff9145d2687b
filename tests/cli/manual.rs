//! Runs the `console` blocks of the manual and compares what they show. CONTRIBUTING.md has the convention.

use std::fs;
use std::path::Path;
use std::time::Duration;

use crate::scratch::Scratch;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const SHOWN_HOME: &str = "/home/dev";
const RUNNABLE: [&str; 4] = ["sayso ", "cat ", "echo ", "printf "];

#[test]
fn the_examples_show_real_output() {
    let root = Path::new(ROOT);
    let pages = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut stale = String::new();
    for path in
        pages.filter(|path| path.extension().is_some_and(|end| end == "md")).chain([root.join("README.md")])
    {
        let (name, page) = (path.display().to_string(), fs::read_to_string(&path).unwrap());
        let real = with_real_output(&name, &page);
        if real != page && std::env::var_os("UPDATE_DOCS").is_some() {
            fs::write(&path, real).unwrap();
        } else {
            stale +=
                &similar::TextDiff::from_lines(&page, &real).unified_diff().header(&name, "real").to_string();
        }
    }
    assert!(stale.is_empty(), "{stale}\nUPDATE_DOCS=1 cargo test writes the real output into the pages");
}

#[test]
fn stale_output_is_noticed() {
    let page =
        |shown| format!("<!-- file: a -->\n```\none 1\ntwo\nthree\n```\n```console\n$ cat a\n{shown}```\n");
    let whole = page("one 1\ntwo\nthree\n");
    for fitting in ["one 1\ntwo\nthree\n", "one …\n…\n", "…\nthree\n"] {
        assert_eq!(with_real_output("", &page(fitting)), page(fitting));
    }
    for stale in ["", "one 1\ntwo\n", "one …\nthree\n", "…\nfour\n"] {
        assert_eq!(with_real_output("", &page(stale)), whole);
    }
}

/// The page, with each output that no longer fits replaced by the real one.
fn with_real_output(name: &str, page: &str) -> String {
    let (mut scratch, mut real) = (Scratch::new(), String::new());
    let (mut file, mut skips) = (None, false);
    let mut lines = page.split_inclusive('\n');
    while let Some(line) = lines.next() {
        real += line;
        let comment = line.trim().strip_prefix("<!-- ").and_then(|rest| rest.strip_suffix(" -->"));
        match comment.and_then(|comment| comment.split_once(": ")) {
            Some(("project", folder)) => {
                scratch = Scratch::new();
                if folder != "empty" {
                    set_up(name, &scratch, &format!("cp -R '{ROOT}/tests/manual/{folder}/.' ."));
                }
            }
            Some(("run", command)) => set_up(name, &scratch, command),
            Some(("file", path)) => file = Some(path),
            Some(("not run", _)) => skips = true,
            _ => {}
        }
        let Some(language) = line.strip_prefix("```") else { continue };
        let block: String = lines.by_ref().take_while(|line| !line.starts_with("```")).collect();
        if let Some(path) = file.take() {
            scratch.write(&path.replace("~/", "../"), &block);
        }
        let runs = language.trim() == "console" && !std::mem::take(&mut skips);
        real += &if runs { replay(name, &scratch, &block) } else { block };
        real += "```\n";
    }
    real
}

fn replay(name: &str, scratch: &Scratch, block: &str) -> String {
    let mut real = String::new();
    let mut lines = block.split_inclusive('\n').peekable();
    while let Some(first) = lines.next() {
        let mut command = first.strip_prefix("$ ").unwrap_or_default().to_owned();
        assert!(
            RUNNABLE.iter().any(|start| command.starts_with(start)),
            "{name}: mark as `not run`: {first}"
        );
        while command.ends_with("\\\n") {
            command += lines.next().unwrap();
        }
        let shown: String = std::iter::from_fn(|| lines.next_if(|line| !line.starts_with("$ "))).collect();
        let (_, output) = shell(scratch, &command);
        let is_fresh =
            fits(&Vec::from_iter(shown.trim_end().lines()), &Vec::from_iter(output.trim_end().lines()));
        real += &format!("$ {command}{}", if is_fresh { shown } else { output });
    }
    real
}

fn fits(shown: &[&str], real: &[&str]) -> bool {
    match (shown, real) {
        ([gap, rest @ ..], _) if gap.trim() == "…" => {
            (0..=real.len()).any(|skip| fits(rest, &real[skip..]))
        }
        ([shown, more_shown @ ..], [real, more_real @ ..]) => {
            line_fits(shown.trim_end(), real.trim_end()) && fits(more_shown, more_real)
        }
        _ => shown.is_empty() && real.is_empty(),
    }
}

fn line_fits(shown: &str, real: &str) -> bool {
    let Some((start, rest)) = shown.split_once('…') else { return shown == real };
    real.strip_prefix(start)
        .is_some_and(|real| (0..=real.len()).filter_map(|at| real.get(at..)).any(|end| line_fits(rest, end)))
}

fn set_up(name: &str, scratch: &Scratch, command: &str) {
    let (succeeded, output) = shell(scratch, command);
    assert!(succeeded, "{name}: {command}: {output}");
}

/// Whether the command succeeded, and all that it printed.
fn shell(scratch: &Scratch, command: &str) -> (bool, String) {
    let programs = Path::new(env!("CARGO_BIN_EXE_sayso")).parent().unwrap().to_str().unwrap();
    let home = scratch.home.to_str().unwrap();
    let output = assert_cmd::Command::new("/bin/sh")
        .args(["-c", &format!("exec 2>&1\n{}", command.replace(SHOWN_HOME, home))])
        .env_clear()
        .envs([("HOME", home), ("PATH", &format!("{programs}:/usr/bin:/bin"))])
        .current_dir(&scratch.project)
        .timeout(Duration::from_secs(120))
        .output()
        .unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    let mut text = text.replace(home, SHOWN_HOME).replace(programs, "/usr/local/bin");
    text.extend((!text.is_empty() && !text.ends_with('\n')).then_some('\n'));
    (output.status.success(), text)
}
