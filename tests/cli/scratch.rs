//! A throw-away home with a trusted project in it.

use std::fs;
use std::path::PathBuf;

use assert_cmd::Command;
use serde_json::json;
use tempfile::TempDir;

pub struct Scratch {
    _root: TempDir,
    pub home: PathBuf,
    pub project: PathBuf,
}

pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    pub fn new() -> Self {
        let root = TempDir::new().unwrap();
        let home = root.path().canonicalize().unwrap().join("home");
        let project = home.join("project");
        fs::create_dir_all(&project).unwrap();
        let state = json!({"projects": {project.to_str().unwrap(): {"hasTrustDialogAccepted": true}}});
        fs::write(home.join(".claude.json"), state.to_string()).unwrap();
        Self { _root: root, home, project }
    }

    /// Writes a file, named from the project.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.project.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    /// Writes git's index with these names, which must be in order. It knows nothing of their content.
    pub fn track(&self, names: &[&str]) -> &Self {
        let mut index = [*b"DIRC", 2u32.to_be_bytes(), (names.len() as u32).to_be_bytes()].concat();
        for name in names {
            let (mode, length) = (0o100644u32.to_be_bytes(), (name.len() as u16).to_be_bytes());
            let entry = [&[0; 24][..], &mode, &[0; 32], &length, name.as_bytes()].concat();
            index.extend(entry.iter().chain(&[0; 8][entry.len() % 8..]));
        }
        self.write(".git/index", [index, vec![0; 20]].concat())
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.project.join(name)).unwrap()
    }

    pub fn command(&self) -> std::process::Command {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_sayso"));
        command.env_clear().env("HOME", &self.home).env("PATH", "/usr/bin:/bin").current_dir(&self.project);
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        self.run_with_input(args, "")
    }

    /// The hook's answer to a shell command in the default mode. Empty for silence.
    pub fn guard(&self, command: &str) -> String {
        let event = json!({"tool_name": "Bash", "tool_input": {"command": command}, "cwd": self.project});
        let ran = self.run_with_input(&["hook"], &event.to_string());
        assert_eq!(ran.code, 0, "{}", ran.stderr);
        let answer: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap_or_default();
        answer["hookSpecificOutput"]["permissionDecision"].as_str().unwrap_or_default().into()
    }

    pub fn run_with_input(&self, args: &[&str], input: &str) -> Ran {
        let output = Command::from_std(self.command()).args(args).write_stdin(input).output().unwrap();
        Ran {
            code: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Ran {
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}: {}{}", self.stdout, self.stderr))
    }
}
