//! Which variables steer other programs, and which hold nothing worth hiding.

use sayso_shell::Arg;

/// They change a program's looks, language, logging or build target, never what it runs or where.
const HARMLESS_SETTINGS: &str = "AWS_DEFAULT_REGION AWS_PROFILE AWS_REGION CI CGO_ENABLED CLICOLOR CLICOLOR_FORCE COLORTERM COLUMNS CARGO_INCREMENTAL \
    CARGO_TERM_COLOR DEBUG DEBUG_PRINT_LIMIT FORCE_COLOR GIT_OPTIONAL_LOCKS GIT_TERMINAL_PROMPT GO111MODULE GOARCH \
    GOEXPERIMENT GOMAXPROCS GOOS HEADLESS LANG LANGUAGE LC_ALL LC_COLLATE LC_CTYPE LC_MESSAGES LC_NUMERIC LC_TIME \
    LINES LOG_LEVEL MIX_ENV NEXT_TELEMETRY_DISABLED NODE_ENV NODE_NO_WARNINGS NO_COLOR PYTHONDONTWRITEBYTECODE \
    PYTHONHASHSEED PYTHONIOENCODING PYTHONUNBUFFERED PYTHONUTF8 RACK_ENV RAILS_ENV RUST_BACKTRACE RUST_LOG \
    RUST_TEST_THREADS TERM TZ VERBOSE";

/// They name a program, which is harmless only when it does nothing.
const PROGRAM_SETTINGS: &str = "AWS_PAGER EDITOR GH_PAGER GIT_EDITOR GIT_PAGER MANPAGER PAGER";

const COMMAND_SETTINGS: &str = "BROWSER CC CXX GIT_ASKPASS GIT_EXTERNAL_DIFF GIT_SEQUENCE_EDITOR GIT_SSH GIT_SSH_COMMAND \
    KUBE_EDITOR LESSOPEN PROMPT_COMMAND RSYNC_RSH SSH_ASKPASS SUDO_ASKPASS VISUAL";

/// Printing them gives nothing away.
const PUBLIC: &str = "BASH_VERSION CONDA_DEFAULT_ENV CONDA_PREFIX GOPATH GOROOT HOSTNAME HOSTTYPE JAVA_HOME LOGNAME \
    MACHTYPE NODE_PATH OLDPWD OSTYPE PATH PYTHONPATH SHELL TERM_PROGRAM TMPDIR USER VIRTUAL_ENV XDG_CACHE_HOME \
    XDG_CONFIG_HOME XDG_DATA_HOME ZSH_VERSION";

const NUMBERS: &str = "! BASHPID EPOCHSECONDS EUID LINENO PIPESTATUS PPID SHLVL UID pipestatus";

/// The shells' own, and those that a user's profile commonly exports. zsh ties its lower-case ones to others.
const STEERING: &str = "BROWSER CC CXX DIRSTACK ENV FCEDIT FIGNORE FUNCNEST GLOBIGNORE EXECIGNORE HISTCMD IFS NULLCMD \
    OLDPWD OPTIND POSIXLY_CORRECT PS1 PS2 PS3 PS4 PWD RANDOM READNULLCMD SECONDS SHELL SRANDOM TMP TEMP TMPDIR \
    TMPPREFIX VISUAL ZDOTDIR ARGV0 STTY UID EUID GID EGID PPID USERNAME LINENO SHLVL COLUMNS LINES GROUPS PIPESTATUS \
    ARGC BAUD DIRSTACKSIZE ERRNO KEYTIMEOUT LISTMAX LOGCHECK MAILCHECK MBEGIN MEND PERIOD REPORTMEMORY REPORTTIME \
    SAVEHIST TMOUT TRY_BLOCK_ERROR TRY_BLOCK_INTERRUPT TTYIDLE ZLE_RPROMPT_INDENT \
    VIRTUAL_ENV GZIP MAKEFILES _ aliases argv builtins commands dirstack functions galiases histchars nameddirs \
    options parameters saliases signals status watch";
const STEERING_STARTS: &str = "AWS_ AZURE_ BASH BUN_ BUNDLE_ CARGO_ CLAUDE_ CLOUDSDK_ COMP_ CONDA_ CURL_ DENO_ DOCKER_ \
    DOTNET_ DYLD_ GCONV GEM_ GH_ GITHUB_ GIT_ GO GRADLE_ HELM_ HIST JAVA_ KUBE LD_ LESS MAVEN_ MISE_ NODE_ NPM_ NVM_ \
    PERL PIP_ PNPM_ PROMPT PYENV_ PYTHON RIPGREP_ RUBY RUST SSH_ SSL_ TF_ UV_ XDG_ YARN_ ZSH_ npm_ zsh_";
const STEERING_ENDS: &str = "_CONFIG FLAGS HOME OPTIONS OPTS _PROXY _proxy";
const SEARCH_PATHS: &str = "path cdpath fpath mailpath manpath module_path psvar fignore";

/// Whether a list of names, parted by blanks, holds this one.
pub fn has(list: &str, name: &str) -> bool {
    list.split(' ').any(|listed| listed == name)
}

/// Whether a program does the same work with this in its environment.
pub fn is_harmless_setting(name: &str, value: &Arg) -> bool {
    let Some(value) = value.literal() else { return false };
    if has(PROGRAM_SETTINGS, name) {
        return matches!(value, "" | "cat" | "true" | ":");
    }
    if matches!(name, "RUSTFLAGS" | "RUSTDOCFLAGS") {
        return matches!(value, "-D warnings" | "-Dwarnings" | "-A warnings" | "-Awarnings");
    }
    if matches!(name, "COLUMNS" | "LINES") {
        return value.parse::<u16>().is_ok();
    }
    if name == "NODE_OPTIONS" {
        return value.strip_prefix("--max-old-space-size=").is_some_and(|size| size.parse::<u32>().is_ok());
    }
    // A locale, a time zone or a terminal type that is a path is loaded from there.
    let is_plain = value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.,:=*/+".contains(&byte));
    has(HARMLESS_SETTINGS, name) && is_plain && !value.starts_with(['/', '.', ':']) && !value.contains("..")
}

/// Whether setting it, even without `export`, may change what the shell or a program does.
pub fn steers(name: &str) -> bool {
    let is_search_path =
        name.strip_suffix("PATH").is_some_and(|start| !start.ends_with('_') && start != "FILE");
    [STEERING, SEARCH_PATHS, PROGRAM_SETTINGS].iter().any(|list| has(list, name))
        || is_search_path
        || name.ends_with("LIBRARY_PATH")
        || STEERING_STARTS.split(' ').any(|start| name.starts_with(start))
        || STEERING_ENDS.split(' ').any(|end| name.ends_with(end))
}

/// Whether programs run its value as a command.
pub fn holds_command(name: &str) -> bool {
    has(PROGRAM_SETTINGS, name) || has(COMMAND_SETTINGS, name) || name.starts_with("GIT_CONFIG_VALUE_")
}

pub fn is_public(name: &str) -> bool {
    [PUBLIC, HARMLESS_SETTINGS, PROGRAM_SETTINGS].iter().any(|list| has(list, name))
}

pub fn holds_number(name: &str) -> bool {
    has(NUMBERS, name)
}
