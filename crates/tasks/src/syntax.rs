//! How each task runner's command line names a task.

use crate::sources::Runner;

/// Lists are words with a blank between them.
#[derive(Clone, Copy)]
pub struct Syntax {
    pub runner: Runner,
    /// Subcommands that come before a task's name. If there are none, the name comes first.
    pub verbs: &'static str,
    /// The verb may be left out, unless the name is one of the program's own subcommands.
    pub verb_optional: bool,
    /// Subcommands that run the task of the same name.
    pub shortcuts: &'static str,
    /// Each further word is another task, not an argument.
    pub many: bool,
    /// It runs the task in every package of the workspace.
    pub everywhere: bool,
    /// It goes on reading its own options after the task's name.
    pub late_options: bool,
    pub flags: &'static str,
    pub valued: &'static str,
    pub directory: &'static str,
    pub file: &'static str,
    pub filter: &'static str,
    pub all_packages: &'static str,
    /// Options whose value is a list of tasks.
    pub selects: &'static str,
}

const PLAIN: Syntax = Syntax {
    runner: Runner::Node,
    verbs: "",
    verb_optional: false,
    shortcuts: "",
    many: false,
    everywhere: false,
    late_options: false,
    flags: "",
    valued: "",
    directory: "",
    file: "",
    filter: "",
    all_packages: "",
    selects: "",
};

const MANY: Syntax = Syntax { many: true, late_options: true, ..PLAIN };

pub fn of(program: &str) -> Option<Syntax> {
    Some(match program {
        "npm" => Syntax {
            verbs: "run run-script",
            shortcuts: "test start stop",
            late_options: true,
            flags: "-s --silent -q --quiet --if-present --ignore-scripts --foreground-scripts --no-color --color",
            valued: "--loglevel",
            directory: "--prefix -C",
            filter: "-w --workspace",
            all_packages: "--workspaces -ws --ws --include-workspace-root",
            ..PLAIN
        },
        "pnpm" => Syntax {
            verbs: "run run-script",
            verb_optional: true,
            shortcuts: "test start",
            flags: "-s --silent --if-present --stream --sequential --no-bail --aggregate-output --no-color --color",
            valued: "--reporter --workspace-concurrency --loglevel",
            directory: "-C --dir",
            filter: "-F --filter",
            all_packages: "-r --recursive --parallel -w --workspace-root",
            ..PLAIN
        },
        "yarn" => Syntax {
            verbs: "run",
            verb_optional: true,
            shortcuts: "test start",
            flags: "-s --silent",
            directory: "--cwd",
            filter: "workspace",
            all_packages: "workspaces foreach -A --all -p --parallel -t --topological -pt -Apt -T --top-level",
            ..PLAIN
        },
        "bun" => Syntax {
            verbs: "run",
            verb_optional: true,
            flags: "--silent --bun -b --if-present",
            valued: "--elide-lines",
            directory: "--cwd",
            filter: "-F --filter",
            all_packages: "--workspaces",
            ..PLAIN
        },
        "turbo" | "lerna" => Syntax {
            verbs: "run",
            verb_optional: program == "turbo",
            everywhere: true,
            flags: "--parallel --continue --force --no-cache --no-daemon --affected --only --stream --no-bail",
            valued: "--filter -F --scope --ignore --concurrency --output-logs --log-order --log-prefix --ui",
            ..MANY
        },
        "npm-run-all" | "run-s" | "run-p" => Syntax {
            flags: "-s -p -l -n -c -r --serial --sequential --parallel --print-label --print-name --silent --race \
                    --continue-on-error --aggregate-output",
            ..MANY
        },
        "deno" => {
            Syntax { runner: Runner::Deno, verbs: "task", flags: "-q --quiet", directory: "--cwd", ..PLAIN }
        }
        "make" | "gmake" => Syntax {
            runner: Runner::Make,
            flags: "-s --silent --quiet -k --keep-going -B --always-make --no-print-directory -w -j --jobs",
            directory: "-C --directory",
            file: "-f --file --makefile",
            ..MANY
        },
        "just" => {
            Syntax { runner: Runner::Just, flags: "-q --quiet -v --verbose", late_options: false, ..MANY }
        }
        "task" | "go-task" => Syntax {
            runner: Runner::Task,
            flags: "-s --silent -v --verbose -f --force -p --parallel",
            valued: "-o --output",
            directory: "-d --dir",
            ..MANY
        },
        "mise" => Syntax {
            runner: Runner::Mise,
            verbs: "run r",
            verb_optional: true,
            flags: "-q --quiet --silent -f --force -c --continue-on-error -r --raw",
            valued: "-j --jobs -o --output",
            directory: "-C --cd",
            ..PLAIN
        },
        "cargo" => Syntax { runner: Runner::Cargo, flags: "-q --quiet --locked --offline", ..PLAIN },
        "composer" => Syntax {
            runner: Runner::Composer,
            verbs: "run run-script",
            verb_optional: true,
            flags: "-q --quiet -n --no-interaction --no-ansi --ansi",
            directory: "-d --working-dir",
            ..PLAIN
        },
        "rake" => Syntax { runner: Runner::Rake, flags: "-t --trace -q --quiet -s --silent", ..MANY },
        "tox" => Syntax {
            runner: Runner::Tox,
            flags: "run r run-parallel p -q -v -p --parallel -r --recreate --skip-missing-interpreters",
            selects: "-e",
            ..MANY
        },
        "poe" => Syntax { runner: Runner::Poe, flags: "-q -v", directory: "-C --directory", ..PLAIN },
        "pdm" => Syntax { runner: Runner::Pdm, verbs: "run", ..PLAIN },
        _ => return None,
    })
}

pub fn has(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}
