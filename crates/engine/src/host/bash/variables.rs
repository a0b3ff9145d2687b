//! The variables that the host knows by name.

/// An allow rule matches past an assignment to one of these.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "ANTHROPIC_API_KEY", "BLOCKSIZE", "BLOCK_SIZE", "CGO_ENABLED", "CHARSET", "CI", "CLICOLOR",
    "CLICOLOR_FORCE", "COLORTERM", "COLUMNS", "DEBIAN_FRONTEND", "FORCE_COLOR", "GCC_COLORS",
    "GIT_TERMINAL_PROMPT", "GO111MODULE", "GOARCH", "GOEXPERIMENT", "GOOS", "GREP_COLOR", "GREP_COLORS",
    "LANGUAGE", "LC_TIME", "LINES", "LSCOLORS", "LS_COLORS", "NODE_ENV", "NO_COLOR", "PYTEST_DEBUG",
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD", "PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED", "RUST_BACKTRACE",
    "RUST_LOG", "TERM", "TIME_STYLE", "TZ",
];

/// These may stand in double quotes, among other text.
#[rustfmt::skip]
const ALWAYS_SET: &[&str] = &[
    "#", "$", "-", "?", "BASHPID", "BASH_VERSION", "EUID", "HISTFILE", "HOSTNAME", "IFS", "LINENO", "LOGNAME",
    "OLDPWD", "PATH", "PPID", "PWD", "RANDOM", "SECONDS", "SHELL", "SHLVL", "TMPDIR", "UID", "USER",
];

/// Assigning to one of these changes how bash or zsh runs what follows.
#[rustfmt::skip]
const SPECIAL: &[&str] = &[
    "BASHOPTS", "BASHPID", "BASH_ENV", "COLUMNS", "ENV", "EUID", "GLOBIGNORE", "HISTFILE", "HISTSIZE", "IFS",
    "LANG", "LC_ALL", "LC_CTYPE", "LINENO", "LINES", "OLDPWD", "OPTIND", "PPID", "PWD", "RANDOM", "SECONDS",
    "SHELL", "SHELLOPTS", "SHLVL", "TMOUT", "TMPDIR", "UID", "ZDOTDIR", "_", "status",
];
const SPECIAL_IN_LOOPS: &[&str] = &["PROMPT", "PS1", "PS2", "PS4", "REPLY", "argv"];
const SPECIAL_IN_ANY_CASE: &[&str] = &["cdpath", "fpath", "home", "manpath", "path"];
const SPECIAL_PREFIXES: &[&str] = &["DYLD_", "LD_"];

/// Whether `assignment`, as written, is one that allow rules look past.
pub fn is_harmless(assignment: &str) -> bool {
    let Some((name, value)) = assignment.split_once('=') else { return false };
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_./:-".contains(&byte);
    let is_safe_locale = || {
        let encoding = value.rsplit_once('.').map_or("", |(_, encoding)| encoding);
        matches!(value, "C" | "POSIX") || ["utf-8", "utf8"].iter().any(|it| it.eq_ignore_ascii_case(encoding))
    };
    !value.is_empty()
        && value.bytes().all(is_plain)
        && if matches!(name, "LANG" | "LC_ALL" | "LC_CTYPE") {
            is_safe_locale()
        } else {
            HARMLESS.contains(&name)
        }
}

/// The sandbox minds the name alone, unless it is a locale's or the value is expanded.
pub fn is_harmless_in_sandbox(assignment: &str) -> bool {
    let is_listed = |(name, value): (&str, &str)| HARMLESS.contains(&name) && !value.contains(['$', '`']);
    assignment.split_once('=').is_some_and(is_listed) || is_harmless(assignment)
}

pub fn is_always_set(name: &str) -> bool {
    ALWAYS_SET.contains(&name)
}

pub fn is_special(name: &str) -> bool {
    SPECIAL.contains(&name)
        || SPECIAL_IN_ANY_CASE.iter().any(|special| special.eq_ignore_ascii_case(name))
        || SPECIAL_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

pub fn is_special_in_loop(name: &str) -> bool {
    is_special(name) || is_always_set(name) || SPECIAL_IN_LOOPS.contains(&name)
}

pub fn declares(program: &str) -> bool {
    matches!(program, "export" | "declare" | "typeset" | "local" | "readonly")
}

pub fn names_environment_file(text: &str) -> bool {
    text.split_once("/proc/").is_some_and(|(_, rest)| rest.contains("/environ"))
}
