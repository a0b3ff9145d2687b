//! The git commands that the host takes for read-only, and their options.

use super::options::{NONE, Options};
use crate::host::bash::words::Argument;

pub fn is_read_only(arguments: &[Argument]) -> bool {
    let word = |at: usize| arguments.get(at).map_or("", |argument| &argument.text);
    let (length, options) = match (word(0), word(1)) {
        ("config", "--get") => (2, &CONFIG_GET),
        ("remote", "show") => (2, &REMOTE_SHOW),
        ("stash", "list") => (2, &STASH_LIST),
        ("stash", "show") => (2, &STASH_SHOW),
        ("worktree", "list") => (2, &WORKTREE_LIST),
        ("blame", _) => (1, &BLAME),
        ("branch", _) => (1, &BRANCH),
        ("cat-file", _) => (1, &CAT_FILE),
        ("describe", _) => (1, &DESCRIBE),
        ("diff", _) => (1, &DIFF),
        ("for-each-ref", _) => (1, &FOR_EACH_REF),
        ("grep", _) => (1, &GREP),
        ("log", _) => (1, &LOG),
        ("ls-files", _) => (1, &LS_FILES),
        ("ls-remote", _) => (1, &LS_REMOTE),
        ("merge-base", _) => (1, &MERGE_BASE),
        ("reflog", _) => (1, &REFLOG),
        ("remote", _) => (1, &REMOTE),
        ("rev-list", _) => (1, &REV_LIST),
        ("rev-parse", _) => (1, &REV_PARSE),
        ("shortlog", _) => (1, &SHORTLOG),
        ("show", _) => (1, &SHOW),
        ("status", _) => (1, &STATUS),
        ("tag", _) => (1, &TAG),
        _ => return false,
    };
    let rest = &arguments[length..];
    let Some(operands) = options.operands("git", rest) else { return false };
    let has = |wanted: &[&str]| rest.iter().any(|argument| wanted.contains(&&*argument.text));
    let lists = || {
        let is_cluster = |text: &str| text.starts_with('-') && !text.starts_with("--");
        has(&["--list"])
            || rest.iter().any(|argument| is_cluster(&argument.text) && argument.text.contains('l'))
    };
    match word(0) {
        "branch" => operands.is_empty() || lists() || has(&["--merged", "--no-merged"]),
        "tag" => operands.is_empty() || lists(),
        "remote" if length == 2 => {
            matches!(operands[..], [name] if !name.contains([':', '/'])) && has(&["-n"])
        }
        "remote" | "ls-remote" => operands.is_empty(),
        "reflog" => {
            operands.first().is_none_or(|action| matches!(*action, "show" | "list"))
                && !has(&["expire", "delete", "exists"])
        }
        _ => true,
    }
}

const REMOTE_SHOW: Options = Options { switches: &["-n"], ..NONE };

#[rustfmt::skip]
const BLAME: Options = Options {
    switches: &[
        "-e", "-f", "-l", "-n", "-p", "-s", "-t", "-w", "-C", "-M", "--incremental", "--line-porcelain",
        "--porcelain", "--root", "--score-debug", "--show-email", "--show-name", "--show-number",
        "--show-stats",
    ],
    numbers: &["--abbrev"],
    texts: &["-L", "--ignore-rev", "--ignore-revs-file", "--date"],
};

#[rustfmt::skip]
const BRANCH: Options = Options {
    switches: &[
        "-a", "-i", "-l", "-r", "-v", "--all", "--color", "--column", "--ignore-case", "--list", "--merged",
        "--no-abbrev", "--no-color", "--no-column", "--no-merged", "--remotes", "--show-current", "--verbose",
    ],
    texts: &["--contains", "--no-contains", "--points-at", "--sort"],
    numbers: &["--abbrev"],
};

#[rustfmt::skip]
const CAT_FILE: Options = Options {
    switches: &["-e", "-p", "-s", "-t", "--batch-check"],
    ..NONE
};

#[rustfmt::skip]
const CONFIG_GET: Options = Options {
    switches: &[
        "-z", "--bool", "--bool-or-int", "--expiry-date", "--global", "--int", "--local", "--name-only",
        "--null", "--path", "--show-origin", "--show-scope", "--system", "--worktree",
    ],
    texts: &["--default", "--type"],
    ..NONE
};

#[rustfmt::skip]
const DESCRIBE: Options = Options {
    switches: &["--always", "--broken", "--contains", "--dirty", "--exact-match", "--long", "--tags"],
    numbers: &["--abbrev", "--candidates"],
    texts: &["--exclude", "--match"],
};

#[rustfmt::skip]
const DIFF: Options = Options {
    switches: &[
        "-l", "-p", "-s", "-u", "-B", "-C", "-D", "-M", "-R", "--binary", "--break-rewrites", "--cached",
        "--check", "--color", "--color-words", "--dirstat", "--exit-code", "--find-copies",
        "--find-copies-harder", "--find-renames", "--full-index", "--function-context", "--histogram",
        "--ignore-all-space", "--ignore-blank-lines", "--ignore-space-at-eol", "--ignore-space-change",
        "--irreversible-delete", "--minimal", "--name-only", "--name-status", "--no-color", "--no-ext-diff",
        "--no-index", "--no-renames", "--numstat", "--patch-with-stat", "--patience", "--pickaxe-all",
        "--pickaxe-regex", "--quiet", "--shortstat", "--staged", "--stat", "--summary", "--word-diff",
    ],
    numbers: &["--abbrev", "--inter-hunk-context"],
    texts: &[
        "-G", "-O", "-S", "--diff-algorithm", "--diff-filter", "--relative", "--word-diff-regex",
        "--ws-error-highlight",
    ],
};

#[rustfmt::skip]
const FOR_EACH_REF: Options = Options {
    numbers: &["--count"],
    texts: &["--contains", "--merged", "--no-contains", "--no-merged", "--points-at", "--sort", "--format"],
    ..NONE
};

#[rustfmt::skip]
const GREP: Options = Options {
    switches: &[
        "-c", "-h", "-i", "-l", "-n", "-o", "-q", "-v", "-w", "-E", "-F", "-G", "-H", "-L", "-P", "--and",
        "--basic-regexp", "--break", "--cached", "--color", "--count", "--extended-regexp",
        "--files-with-matches", "--files-without-match", "--fixed-strings", "--full-name", "--heading",
        "--ignore-case", "--invert-match", "--line-number", "--no-color", "--no-index", "--not",
        "--only-matching", "--or", "--perl-regexp", "--quiet", "--recurse-submodules", "--untracked",
        "--word-regexp",
    ],
    numbers: &[
        "-A", "-B", "-C", "--after-context", "--before-context", "--context", "--max-depth", "--threads",
    ],
    texts: &["-e"],
};

#[rustfmt::skip]
const LOG: Options = Options {
    switches: &[
        "-p", "-s", "--abbrev-commit", "--all", "--ancestry-path", "--author-date-order", "--boundary",
        "--branches", "--cherry-mark", "--cherry-pick", "--color", "--date-order", "--decorate", "--dense",
        "--first-parent", "--follow", "--full-history", "--graph", "--left-right", "--merges", "--name-only",
        "--name-status", "--no-color", "--no-decorate", "--no-ext-diff", "--no-max-parents", "--no-merges",
        "--no-min-parents", "--no-patch", "--no-walk", "--numstat", "--oneline", "--patch", "--pickaxe-all",
        "--pickaxe-regex", "--relative-date", "--remotes", "--reverse", "--shortstat", "--simplify-merges",
        "--source", "--sparse", "--stat", "--tags", "--topo-order", "--walk-reflogs",
    ],
    numbers: &["-n", "--max-age", "--max-count", "--min-age", "--skip"],
    texts: &[
        "-G", "-S", "--after", "--author", "--before", "--committer", "--date", "--diff-filter", "--grep",
        "--since", "--until", "--format", "--pretty",
    ],
};

#[rustfmt::skip]
const LS_FILES: Options = Options {
    switches: &[
        "-c", "-d", "-f", "-i", "-k", "-m", "-o", "-s", "-t", "-u", "-v", "-z", "--cached", "--debug",
        "--deleted", "--directory", "--eol", "--error-unmatch", "--exclude-standard", "--full-name",
        "--ignored", "--killed", "--modified", "--no-empty-directory", "--others", "--recurse-submodules",
        "--stage", "--unmerged",
    ],
    numbers: &["--abbrev"],
    texts: &["-x", "-X", "--exclude", "--exclude-from", "--exclude-per-directory"],
};

#[rustfmt::skip]
const LS_REMOTE: Options = Options {
    switches: &[
        "-b", "-h", "-q", "-t", "--branches", "--exit-code", "--get-url", "--heads", "--quiet", "--refs",
        "--symref", "--tags",
    ],
    texts: &["--sort"],
    ..NONE
};

#[rustfmt::skip]
const MERGE_BASE: Options = Options {
    switches: &["--all", "--fork-point", "--independent", "--is-ancestor", "--octopus"],
    ..NONE
};

#[rustfmt::skip]
const REFLOG: Options = Options {
    switches: &[
        "--all", "--branches", "--decorate", "--graph", "--no-decorate", "--oneline", "--relative-date",
        "--remotes", "--tags",
    ],
    numbers: &["-n", "--max-count"],
    texts: &["--after", "--author", "--before", "--committer", "--date", "--grep", "--since", "--until"],
};

#[rustfmt::skip]
const REMOTE: Options = Options {
    switches: &["-v", "--verbose"],
    ..NONE
};

#[rustfmt::skip]
const REV_LIST: Options = Options {
    switches: &[
        "--abbrev-commit", "--all", "--ancestry-path", "--branches", "--count", "--dense", "--first-parent",
        "--full-history", "--graph", "--merges", "--no-max-parents", "--no-merges", "--no-min-parents",
        "--oneline", "--remotes", "--reverse", "--source", "--sparse", "--tags", "--walk-reflogs",
    ],
    numbers: &[
        "-n", "--abbrev", "--max-age", "--max-count", "--max-parents", "--min-age", "--min-parents", "--skip",
    ],
    texts: &[
        "--after", "--author", "--before", "--committer", "--grep", "--since", "--until", "--pretty",
        "--format",
    ],
};

#[rustfmt::skip]
const REV_PARSE: Options = Options {
    switches: &[
        "--abbrev-ref", "--absolute-git-dir", "--git-common-dir", "--git-dir", "--is-bare-repository",
        "--is-inside-git-dir", "--is-inside-work-tree", "--is-shallow-repository", "--is-shallow-update",
        "--path-prefix", "--show-cdup", "--show-prefix", "--show-toplevel", "--symbolic",
        "--symbolic-full-name", "--verify",
    ],
    texts: &["--short"],
    ..NONE
};

#[rustfmt::skip]
const SHORTLOG: Options = Options {
    switches: &[
        "-c", "-e", "-n", "-s", "--all", "--branches", "--committer", "--email", "--no-merges", "--numbered",
        "--remotes", "--summary", "--tags",
    ],
    texts: &["--after", "--author", "--before", "--group", "--since", "--until", "--format"],
    ..NONE
};

#[rustfmt::skip]
const SHOW: Options = Options {
    switches: &[
        "-m", "-p", "-s", "--abbrev-commit", "--color", "--color-words", "--decorate", "--first-parent",
        "--graph", "--name-only", "--name-status", "--no-color", "--no-decorate", "--no-ext-diff",
        "--no-patch", "--numstat", "--oneline", "--patch", "--quiet", "--raw", "--relative-date",
        "--shortstat", "--stat", "--word-diff",
    ],
    texts: &["--date", "--diff-filter", "--word-diff-regex", "--format", "--pretty"],
    ..NONE
};

#[rustfmt::skip]
const STASH_LIST: Options = Options {
    switches: &[
        "--all", "--branches", "--decorate", "--graph", "--no-decorate", "--oneline", "--relative-date",
        "--remotes", "--tags",
    ],
    numbers: &["-n", "--max-count"],
    texts: &["--date"],
};

#[rustfmt::skip]
const STASH_SHOW: Options = Options {
    switches: &[
        "-p", "-s", "--color", "--name-only", "--name-status", "--no-color", "--no-ext-diff", "--no-patch",
        "--numstat", "--patch", "--shortstat", "--stat", "--word-diff",
    ],
    numbers: &["--abbrev"],
    texts: &["--diff-filter", "--word-diff-regex"],
};

#[rustfmt::skip]
const STATUS: Options = Options {
    switches: &[
        "-b", "-s", "-v", "--ahead-behind", "--branch", "--column", "--ignored", "--long",
        "--no-ahead-behind", "--no-column", "--no-renames", "--porcelain", "--renames", "--short",
        "--verbose",
    ],
    texts: &["-u", "-M", "--find-renames", "--ignore-submodules", "--untracked-files"],
    ..NONE
};

#[rustfmt::skip]
const TAG: Options = Options {
    switches: &["-i", "-l", "--column", "--ignore-case", "--list", "--no-column"],
    numbers: &["-n"],
    texts: &["--contains", "--merged", "--no-contains", "--no-merged", "--points-at", "--sort", "--format"],
};

#[rustfmt::skip]
const WORKTREE_LIST: Options = Options {
    switches: &["-v", "--porcelain", "--verbose"],
    texts: &["--expire"],
    ..NONE
};
