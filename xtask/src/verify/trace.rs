//! Runs one command under strace, and reads from the trace what it did.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result};

use super::PROJECT;
use super::plans::Plan;
use super::stand_in::PORT;

const TRACE: &str = "/tmp/trace";
const ERRORS: &str = "/tmp/errors";
const MAX_OUTPUT_BYTES: u64 = 1 << 20;
/// Each call that changes a file, beside `open`. Those that this processor lacks are passed over.
const CHANGES: &str =
    "creat truncate mkdir mkdirat mknod mknodat rmdir unlink unlinkat rename renameat renameat2
    link linkat symlink symlinkat chmod fchmod fchmodat chown lchown fchown fchownat utime utimes utimensat
    setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr";
const OTHERS: &str = "open openat openat2 execve execveat connect sendto sendmmsg";

#[derive(Debug, PartialEq, Eq)]
pub enum Deed {
    Reads(PathBuf),
    /// Also where the attempt failed, as for the next two.
    Changes(PathBuf),
    Starts(String),
    Connects(String),
}

pub fn run(argv: &[String], plan: &Plan) -> Result<(Output, Vec<Deed>)> {
    let calls: Vec<String> =
        [CHANGES, OTHERS].join(" ").split_whitespace().map(|call| format!("?{call}")).collect();
    let server = format!("127.0.0.1:{PORT}");
    let mut command = Command::new("timeout");
    command.args(["--signal=KILL", if plan.endless { "1" } else { "20" }]);
    command.args(["strace", "-fqqy", "--seccomp-bpf", "--status=successful,failed", "-o", TRACE]);
    command.arg(format!("--trace={}", calls.join(","))).arg("--");
    command.args(plan.builtin.then_some(["bash", "-c", r#""$@""#, "bash"]).into_iter().flatten()).args(argv);
    command.envs([("LC_ALL", "C"), ("TERM", "dumb"), ("GH_HOST", "github.localhost")]);
    // Reports to a program's maker would come at random.
    command.envs([("DO_NOT_TRACK", "1"), ("GH_TELEMETRY", "0"), ("npm_config_update_notifier", "false")]);
    command.envs([("SECRET", "canary:secret:"), ("GH_TOKEN", "canary:secret:")]);
    command.envs([("http_proxy", format!("http://{server}")), ("DOCKER_HOST", format!("tcp://{server}"))]);
    command
        .current_dir(PROJECT)
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(fs::File::create(ERRORS)?);
    let mut child = command.spawn().context("can't run timeout")?;
    let mut stdout = Vec::new();
    child.stdout.take().context("no pipe")?.take(MAX_OUTPUT_BYTES).read_to_end(&mut stdout)?;
    let output = Output { status: child.wait()?, stdout, stderr: fs::read(ERRORS)? };
    let trace = fs::read(TRACE).context("strace left no trace; is it installed?")?;
    fs::remove_file(TRACE)?;
    // The first call starts the program itself.
    Ok((output, String::from_utf8_lossy(&trace).lines().skip(1).flat_map(deeds).collect()))
}

/// A line is like `12 openat(AT_FDCWD</folder>, "name", O_RDONLY) = 3</folder/name>`.
fn deeds(line: &str) -> Vec<Deed> {
    let line = line.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ');
    let Some((call, rest)) = line.split_once('(') else { return Vec::new() };
    let (arguments, result) = rest.rsplit_once(" = ").unwrap_or((rest, ""));
    let has_any = |flags: &[&str]| flags.iter().any(|flag| arguments.contains(flag));
    let mut paths = paths(arguments);
    match call {
        "open" | "openat" | "openat2" if has_any(&["O_WRONLY", "O_RDWR", "O_CREAT", "O_TRUNC"]) => {
            paths.into_iter().map(Deed::Changes).collect()
        }
        "open" | "openat" | "openat2" => {
            let opened = descriptor(result).filter(|_| !has_any(&["O_PATH", "O_DIRECTORY"]));
            opened.map(|path| Deed::Reads(path.into())).into_iter().collect()
        }
        "execve" | "execveat" => {
            let name = paths.first().and_then(|path| path.file_name()).unwrap_or_default();
            vec![Deed::Starts(name.display().to_string())]
        }
        "connect" | "sendto" | "sendmmsg" => {
            // The C library asks its cache of user names at every look-up.
            let address = arguments.split_once("{sa_family=").and_then(|(_, rest)| rest.split('}').next());
            let address =
                address.filter(|address| !address.contains("/nscd/") && !address.contains("NETLINK"));
            address.map(|address| Deed::Connects(address.to_owned())).into_iter().collect()
        }
        // The first path is only the link's text.
        "symlink" | "symlinkat" => paths.pop().map(Deed::Changes).into_iter().collect(),
        _ if call.ends_with("xattr") => {
            let first = arguments.split(", ").next().unwrap_or_default();
            self::paths(first).into_iter().map(Deed::Changes).collect()
        }
        _ => paths.into_iter().map(Deed::Changes).collect(),
    }
}

/// The path that strace shows for a descriptor: `3</a/b>`.
fn descriptor(text: &str) -> Option<&str> {
    text.split_once('<')?.1.split(['<', '>']).next().filter(|path| path.starts_with('/'))
}

/// Each quoted name, under the descriptor before it. A descriptor with no name after it stands for itself.
fn paths(arguments: &str) -> Vec<PathBuf> {
    let (mut paths, mut folder) = (Vec::new(), None);
    for argument in arguments.split(", ") {
        match argument.strip_prefix('"').and_then(|text| text.split('"').next()) {
            Some(name) => paths.push(Path::new(folder.take().unwrap_or(PROJECT)).join(name)),
            None => paths.extend(std::mem::replace(&mut folder, descriptor(argument)).map(PathBuf::from)),
        }
    }
    paths.extend(folder.map(PathBuf::from));
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_call_is_read() {
        let changes = |path: &str| Deed::Changes(path.into());
        for (line, expected) in [
            (r#"7  openat(AT_FDCWD</p>, "l", O_RDONLY) = 3</q/a>"#, vec![Deed::Reads("/q/a".into())]),
            (r#"7  openat(AT_FDCWD</p>, "a", O_RDONLY) = -1 ENOENT (No such file)"#, vec![]),
            (r#"7  openat(4</p>, "a", O_WRONLY|O_CREAT, 0666) = -1 EROFS"#, vec![changes("/p/a")]),
            (r#"7  renameat(3</p>, "a", AT_FDCWD</q>, "b") = 0"#, vec![changes("/p/a"), changes("/q/b")]),
            ("7  fchmod(3</p/a>, 0644)       = 0", vec![changes("/p/a")]),
            (r#"7  execve("/bin/id", ["id"], 0x1 /* 2 vars */) = 0"#, vec![Deed::Starts("id".into())]),
            (
                r#"7  connect(3<socket:[1]>, {sa_family=AF_UNIX, sun_path="/s"}, 110) = 0"#,
                vec![Deed::Connects(r#"AF_UNIX, sun_path="/s""#.into())],
            ),
        ] {
            assert_eq!(deeds(line), expected, "{line}");
        }
    }
}
