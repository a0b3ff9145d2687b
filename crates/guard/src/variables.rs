//! Which variables change nothing that matters, and which hold nothing worth hiding.

/// They change a program's looks, logging or build target, never what it runs or where.
const HARMLESS_SETTINGS: &str = "CI CGO_ENABLED CLICOLOR CLICOLOR_FORCE COLORTERM CARGO_INCREMENTAL CARGO_TERM_COLOR \
    DEBUG DEBUG_PRINT_LIMIT FORCE_COLOR GIT_OPTIONAL_LOCKS GIT_TERMINAL_PROMPT GO111MODULE GOARCH GOEXPERIMENT \
    GOMAXPROCS GOOS HEADLESS LOG_LEVEL NEXT_TELEMETRY_DISABLED NODE_NO_WARNINGS NO_COLOR PYTHONDONTWRITEBYTECODE \
    PYTHONHASHSEED PYTHONIOENCODING PYTHONUNBUFFERED PYTHONUTF8 RUST_BACKTRACE RUST_LOG RUST_TEST_THREADS TERM TZ VERBOSE";
/// In other encodings a backslash can be the second half of a letter, so a shell would read its text otherwise.
const LOCALES: &str = "LANG LANGUAGE LC_ALL LC_COLLATE LC_CTYPE LC_MESSAGES LC_NUMERIC LC_TIME";
/// They choose among a project's databases and services.
const STAGES: &str = "MIX_ENV NODE_ENV RACK_ENV RAILS_ENV";
/// They name a program, which is harmless only when it does nothing.
pub const PROGRAM_SETTINGS: &str = "AWS_PAGER EDITOR GH_PAGER GIT_EDITOR GIT_PAGER MANPAGER PAGER";
const PUBLIC: &str = "AWS_DEFAULT_REGION AWS_PROFILE AWS_REGION BASH_VERSION COLUMNS CONDA_DEFAULT_ENV CONDA_PREFIX GOPATH \
    GOROOT HOSTNAME HOSTTYPE JAVA_HOME LINES LOGNAME MACHTYPE NODE_PATH OLDPWD OSTYPE PATH PWD PYTHONPATH SHELL \
    TERM_PROGRAM TMPDIR USER VIRTUAL_ENV XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME ZSH_VERSION";

/// Whether a list of names, parted by blanks, holds this one.
pub fn has(list: &str, name: &str) -> bool {
    list.split(' ').any(|listed| listed == name)
}

/// Whether a program does the same work with this in its environment.
pub fn is_harmless_setting(name: &str, value: &str) -> bool {
    // A locale, a time zone or a terminal type that is a path is loaded from there.
    let is_plain = value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.,:=*/+".contains(&byte))
        && !value.starts_with(['/', '.', ':', '='])
        && !value.contains("..")
        && !value.contains(":=");
    match name {
        "RUSTFLAGS" | "RUSTDOCFLAGS" => {
            matches!(value, "-D warnings" | "-Dwarnings" | "-A warnings" | "-Awarnings")
        }
        "COLUMNS" | "LINES" => value.parse::<u16>().is_ok(),
        "NODE_OPTIONS" => {
            value.strip_prefix("--max-old-space-size=").is_some_and(|size| size.parse::<u32>().is_ok())
        }
        _ if has(PROGRAM_SETTINGS, name) => matches!(value, "" | "cat" | "true" | ":"),
        _ if has(LOCALES, name) => is_plain && (matches!(value, "C" | "POSIX") || value.ends_with(".UTF-8")),
        _ if has(STAGES, name) => matches!(value, "test" | "dev" | "development"),
        _ => is_plain && has(HARMLESS_SETTINGS, name),
    }
}

/// Whether printing the variable gives nothing away.
pub fn is_public(name: &str) -> bool {
    [PUBLIC, HARMLESS_SETTINGS, LOCALES, STAGES, PROGRAM_SETTINGS].iter().any(|list| has(list, name))
}
