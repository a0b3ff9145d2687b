//! The other programs that the host takes for read-only as long as it knows each of their options.

use super::options::{NONE, Options};
use crate::host::bash::words::Argument;

pub fn is_read_only(program: &str, arguments: &[Argument]) -> bool {
    let (program, options, rest) = match (program, arguments) {
        ("docker", [action, rest @ ..]) if action.text == "logs" => (program, &DOCKER_LOGS, rest),
        ("docker", [action, rest @ ..]) if action.text == "inspect" => (program, &DOCKER_INSPECT, rest),
        ("egrep" | "fgrep", _) => ("grep", &GREP, arguments),
        _ => match options_of(program) {
            Some(options) => (program, options, arguments),
            None => return false,
        },
    };
    let Some(operands) = options.operands(program, rest) else { return false };
    let any = |test: fn(&str) -> bool| rest.iter().any(|argument| test(&argument.text));
    match program {
        "grep" | "rg" => !any(|word| word.contains('\n')),
        "date" => operands.iter().all(|operand| operand.starts_with('+')),

        "hostname" => operands.is_empty(),
        "ss" => !operands.iter().any(|operand| operand.contains(['.', '/'])),
        "lsof" => !any(|word| word.starts_with("+m") || word.contains('@')),
        "man" | "help" => !any(|word| word.contains('/')),
        // BSD's `e` shows each process's environment.
        "ps" => {
            let is_bsd = |word: &str| word.bytes().all(|byte| byte.is_ascii_alphabetic());
            let all_processes =
                |word: &str| word.starts_with("-e") && !matches!(word, "-e" | "-ef" | "-eF" | "-efH");
            !(rest.iter().any(|it| is_bsd(&it.text) && it.text.contains('e'))
                || any(all_processes)
                || (any(|word| word.starts_with("-e")) && !operands.is_empty()))
        }
        "tput" => !any(|word| {
            matches!(word, "clear" | "init" | "reset" | "rs1" | "rs2" | "rs3" | "smcup" | "rmcup")
        }),
        "xargs" => {
            operands.first().is_none_or(|&inner| {
                matches!(inner, "echo" | "egrep" | "fgrep" | "grep" | "head" | "printf" | "tail" | "wc")
            }) && rest.windows(2).all(|pair| match &*pair[0].text {
                "-I" => pair[1].text == "{}",
                "-d" => pair[1].text.len() == 1,
                _ => true,
            })
        }
        _ => true,
    }
}

fn options_of(program: &str) -> Option<&'static Options> {
    Some(match program {
        "base64" => &BASE64,
        "date" => &DATE,
        "fd" | "fdfind" => &FD,
        "file" => &FILE,
        "grep" => &GREP,
        "help" => &HELP,
        "hostname" => &HOSTNAME,
        "lsof" => &LSOF,
        "man" => &MAN,
        "netstat" => &NETSTAT,
        "pgrep" => &PGREP,
        "ps" => &PS,
        "rg" => &RIPGREP,
        "md5sum" | "sha1sum" | "sha256sum" => &CHECKSUM,
        "sort" => &SORT,
        "ss" => &SS,
        "tput" => &TPUT,
        "tree" => &TREE,
        "xargs" => &XARGS,
        _ => return None,
    })
}

#[rustfmt::skip]
const BASE64: Options = Options {
    switches: &["-d", "-h", "-D", "--decode", "--help", "--ignore-garbage", "--version"],
    numbers: &["-b", "-w", "--wrap"],
    texts: &["-i"],
};

#[rustfmt::skip]
const DATE: Options = Options {
    switches: &["-u", "-I", "-R", "--debug", "--help", "--rfc-email", "--universal", "--utc", "--version"],
    texts: &["-d", "-r", "--date", "--reference", "--rfc-3339", "--iso-8601"],
    ..NONE
};

#[rustfmt::skip]
const FD: Options = Options {
    switches: &[
        "-a", "-g", "-h", "-i", "-p", "-q", "-s", "-F", "-H", "-I", "-L", "-V", "-0", "-1", "--absolute-path",
        "--case-sensitive", "--fixed-strings", "--follow", "--full-path", "--glob", "--help", "--hidden",
        "--ignore-case", "--no-ignore", "--no-ignore-parent", "--no-ignore-vcs", "--no-require-git",
        "--one-file-system", "--print0", "--prune", "--quiet", "--regex", "--show-errors",
        "--strip-cwd-prefix", "--version",
    ],
    numbers: &[
        "-d", "-j", "--batch-size", "--exact-depth", "--max-depth", "--max-results", "--min-depth",
        "--threads",
    ],
    texts: &[
        "-c", "-e", "-o", "-t", "-E", "-S", "--and", "--base-directory", "--changed-before",
        "--changed-within", "--color", "--exclude", "--extension", "--format", "--hyperlink", "--ignore-file",
        "--max-buffer-time", "--owner", "--path-separator", "--search-path", "--size", "--type",
    ],
};

#[rustfmt::skip]
const FILE: Options = Options {
    switches: &[
        "-b", "-c", "-h", "-i", "-k", "-l", "-n", "-p", "-r", "-s", "-v", "-L", "-0", "--apple", "--brief",
        "--dereference", "--help", "--keep-going", "--list", "--mime", "--mime-encoding", "--mime-type",
        "--no-buffer", "--no-dereference", "--preserve-date", "--print0", "--raw", "--special-files",
        "--version",
    ],
    texts: &["-F", "--exclude", "--exclude-quiet", "--separator"],
    ..NONE
};

#[rustfmt::skip]
const GREP: Options = Options {
    switches: &[
        "-a", "-b", "-c", "-h", "-i", "-l", "-n", "-o", "-q", "-r", "-s", "-u", "-v", "-w", "-x", "-z", "-E",
        "-F", "-G", "-H", "-I", "-L", "-P", "-R", "-T", "-U", "-V", "-Z", "--basic-regexp", "--binary",
        "--byte-offset", "--count", "--dereference-recursive", "--extended-regexp", "--files-with-matches",
        "--files-without-match", "--fixed-strings", "--help", "--ignore-case", "--initial-tab",
        "--invert-match", "--line-buffered", "--line-number", "--line-regexp", "--no-filename",
        "--no-group-separator", "--no-ignore-case", "--no-messages", "--null", "--null-data",
        "--only-matching", "--perl-regexp", "--quiet", "--recursive", "--silent", "--text", "--version",
        "--with-filename", "--word-regexp",
    ],
    numbers: &["-m", "-A", "-B", "-C", "--after-context", "--before-context", "--context", "--max-count"],
    texts: &[
        "-d", "-e", "-f", "-D", "--binary-files", "--color", "--colour", "--devices", "--directories",
        "--exclude", "--exclude-dir", "--exclude-from", "--file", "--group-separator", "--include", "--label",
        "--regexp",
    ],
};

#[rustfmt::skip]
const HELP: Options = Options {
    switches: &["-d"],
    ..NONE
};

#[rustfmt::skip]
const HOSTNAME: Options = Options {
    switches: &[
        "-a", "-d", "-f", "-h", "-i", "-s", "-v", "-A", "-I", "-V", "--alias", "--all-fqdns",
        "--all-ip-addresses", "--domain", "--fqdn", "--help", "--ip-address", "--long", "--short",
        "--version",
    ],
    ..NONE
};

#[rustfmt::skip]
const LSOF: Options = Options {
    switches: &[
        "-a", "-b", "-g", "-h", "-i", "-l", "-n", "-o", "-r", "-s", "-t", "-v", "-x", "-C", "-E", "-F", "-H",
        "-K", "-L", "-N", "-O", "-P", "-Q", "-R", "-S", "-T", "-U", "-V", "-X",
    ],
    texts: &["-c", "-d", "-e", "-k", "-p", "-u", "-A"],
    ..NONE
};

#[rustfmt::skip]
const MAN: Options = Options {
    switches: &["-a", "-d", "-f", "-h", "-k", "-w", "--all", "--apropos", "--whatis"],
    texts: &["-s", "-S"],
    ..NONE
};

#[rustfmt::skip]
const NETSTAT: Options = Options {
    switches: &["-a", "-g", "-i", "-l", "-m", "-n", "-r", "-s", "-v", "-L"],
    texts: &["-f", "-I"],
    ..NONE
};

#[rustfmt::skip]
const PGREP: Options = Options {
    switches: &[
        "-a", "-c", "-f", "-i", "-l", "-n", "-o", "-v", "-w", "-x", "-L", "-V", "--count", "--exact",
        "--full", "--help", "--ignore-case", "--inverse", "--lightweight", "--list-full", "--list-name",
        "--logpidfile", "--newest", "--oldest", "--version",
    ],
    texts: &[
        "-d", "-g", "-r", "-s", "-t", "-u", "-F", "-G", "-O", "-P", "-U", "--delimiter", "--euid", "--group",
        "--ns", "--nslist", "--older", "--parent", "--pgroup", "--pidfile", "--runstates", "--session",
        "--terminal", "--uid",
    ],
    ..NONE
};

#[rustfmt::skip]
const PS: Options = Options {
    switches: &[
        "-a", "-c", "-d", "-e", "-f", "-j", "-l", "-m", "-w", "-y", "-A", "-F", "-H", "-L", "-N", "-T", "-V",
        "--deselect", "--forest", "--headers", "--help", "--no-headers", "--version",
    ],
    numbers: &["--width"],
    texts: &[
        "-g", "-n", "-p", "-q", "-s", "-t", "-u", "-C", "-G", "-U", "--pid", "--quick-pid", "--sid", "--sort",
        "--tty", "--user",
    ],
};

#[rustfmt::skip]
const RIPGREP: Options = Options {
    switches: &[
        "-a", "-c", "-h", "-i", "-l", "-n", "-o", "-q", "-u", "-v", "-w", "-F", "-H", "-L", "-S", "--column",
        "--count", "--debug", "--files-with-matches", "--files-without-match", "--fixed-strings", "--follow",
        "--heading", "--help", "--hidden", "--ignore-case", "--invert-match", "--json", "--line-number",
        "--no-heading", "--no-ignore", "--only-matching", "--quiet", "--smart-case", "--stats", "--text",
        "--type-list", "--version", "--word-regexp",
    ],
    numbers: &[
        "-d", "-m", "-A", "-B", "-C", "--after-context", "--before-context", "--context", "--max-count",
        "--max-depth",
    ],
    texts: &["-e", "-f", "-g", "-t", "-T", "--color", "--glob", "--regexp", "--type", "--type-not"],
};

#[rustfmt::skip]
const CHECKSUM: Options = Options {
    switches: &[
        "-b", "-c", "-t", "-w", "-z", "--binary", "--check", "--help", "--ignore-missing", "--quiet",
        "--status", "--strict", "--tag", "--text", "--version", "--warn", "--zero",
    ],
    ..NONE
};

#[rustfmt::skip]
const SORT: Options = Options {
    switches: &[
        "-b", "-c", "-d", "-f", "-g", "-h", "-i", "-m", "-n", "-r", "-s", "-u", "-z", "-C", "-M", "-R", "-V",
        "--check", "--dictionary-order", "--general-numeric-sort", "--help", "--human-numeric-sort",
        "--ignore-case", "--ignore-leading-blanks", "--ignore-nonprinting", "--merge", "--month-sort",
        "--numeric-sort", "--random-sort", "--reverse", "--stable", "--unique", "--version", "--version-sort",
        "--zero-terminated",
    ],
    numbers: &["--batch-size", "--parallel"],
    texts: &["-k", "-t", "-S", "--buffer-size", "--field-separator", "--key", "--sort"],
};

#[rustfmt::skip]
const SS: Options = Options {
    switches: &[
        "-a", "-b", "-d", "-e", "-h", "-i", "-l", "-m", "-n", "-o", "-p", "-s", "-t", "-u", "-w", "-x", "-z",
        "-E", "-H", "-M", "-O", "-S", "-V", "-Z", "-0", "-4", "-6", "--all", "--bpf", "--cgroup", "--context",
        "--contexts", "--dccp", "--events", "--extended", "--help", "--inet-sockopt", "--info", "--ipv4",
        "--ipv6", "--listening", "--memory", "--mptcp", "--no-header", "--numeric", "--oneline", "--options",
        "--packet", "--processes", "--raw", "--sctp", "--summary", "--tcp", "--tipc", "--tipcinfo", "--tos",
        "--udp", "--unix", "--version", "--vsock",
    ],
    texts: &["-f", "-A", "--family", "--query", "--socket"],
    ..NONE
};

#[rustfmt::skip]
const TPUT: Options = Options {
    switches: &["-x", "-V"],
    texts: &["-T"],
    ..NONE
};

#[rustfmt::skip]
const TREE: Options = Options {
    switches: &[
        "-a", "-c", "-d", "-f", "-g", "-h", "-i", "-l", "-n", "-p", "-q", "-r", "-s", "-t", "-u", "-v", "-x",
        "-A", "-C", "-D", "-F", "-J", "-N", "-Q", "-S", "-U", "-X", "--device", "--dirsfirst", "--du",
        "--fflinks", "--filesfirst", "--fromfile", "--fromtabfile", "--gitignore", "--help", "--hyperlink",
        "--ignore-case", "--info", "--inodes", "--matchdirs", "--metafirst", "--nolinks", "--noreport",
        "--prune", "--si", "--version",
    ],
    numbers: &["-L", "--filelimit"],
    texts: &[
        "-H", "-I", "-P", "-T", "--authority", "--charset", "--gitfile", "--hintro", "--houtro", "--infofile",
        "--scheme", "--sort", "--timefmt",
    ],
};

#[rustfmt::skip]
const XARGS: Options = Options {
    switches: &["-r", "-t", "-x", "-0"],
    numbers: &["-n", "-L", "-P"],
    texts: &["-I", "-d"],
};

#[rustfmt::skip]
const DOCKER_LOGS: Options = Options {
    switches: &["-f", "-t", "--details", "--follow", "--timestamps"],
    texts: &["-n", "--since", "--tail", "--until"],
    ..NONE
};

#[rustfmt::skip]
const DOCKER_INSPECT: Options = Options {
    switches: &["-s", "--size"],
    texts: &["-f", "--format", "--type"],
    ..NONE
};
