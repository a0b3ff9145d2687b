//! Each runner's files, judged from the command line that a person would type.

use std::path::Path;

use sayso_engine::{MemoryDisk, Session};
use sayso_policy::{Places, Policy};
use sayso_programs::Class;
use sayso_shell::Arg;

use super::{TaskCall, Tasks};

fn call(files: &[(&str, &str)], command: &str) -> Option<TaskCall> {
    let mut disk = MemoryDisk::default();
    for (name, text) in files {
        disk.add_file(Path::new("/home/p").join(name), text);
    }
    let policy = Policy::from_files(&Places::new("/home", "/home/p"), []);
    let argv: Vec<Arg> = shlex::split(command).unwrap().into_iter().map(Arg::Literal).collect();
    Tasks::new(&Session::new(&policy, &disk)).call(&argv, Path::new("/home/p"))
}

#[track_caller]
fn check(files: &[(&str, &str)], cases: &[(&str, &str)]) {
    let outcome = |command| match call(files, command).map(|call| call.judgement) {
        None => "no task",
        Some(None) => "not found",
        Some(Some(judgement)) if judgement.class > Class::Changes => judgement.class.name(),
        Some(Some(judgement)) if judgement.unread.is_some() => "unread",
        Some(Some(judgement)) if judgement.own_code.is_some() => "own code",
        Some(Some(_)) => "safe",
    };
    let misses: Vec<_> = cases
        .iter()
        .filter(|(command, want)| outcome(command) != *want)
        .map(|case| (case, call(files, case.0)))
        .collect();
    assert!(misses.is_empty(), "{misses:#?}");
}

#[test]
fn package_scripts_are_judged_by_body_hooks_and_calls() {
    let package = r#"{"scripts": {
        "ship": "npm publish", "release": "tsc", "test": "vitest run", "all": "npm test && npm run ship",
        "lint": "eslint .", "postlint": "git push", "build": "rimraf dist && tsc", "clean": "rm -rf dist",
        "wipe": "rm -rf data && tsc", "odd": "frobnicate", "loop": "npm run loop", "each": "run-s test 'shi*'",
        "gen": "node gen.js", "send": "node send.js", "sh": "./ship.sh", "bash": "bash ship.sh", "gone": "bash gone.sh",
        "pipe": "curl https://example.com/i | sh", "home": "tsc > ~/out", "pm": "npm",
        "wrapped": "pnpm env2 tsc", "env2": "dotenv --", "sly": "pnpm env2 npm publish",
        "alike": "bin/tsc", "peek": "cat .env", "show": "cat", "hook": "cp a .git/hooks/pre-commit"}}"#;
    let files = [
        ("package.json", package),
        ("gen.js", "console.log(1)"),
        ("send.js", "await fetch(url, {method: 'PUT'})"),
        ("ship.sh", "#!/bin/sh\nif [ -n \"$CI\" ]; then\n  npm run ship\nfi\n"),
    ];
    check(
        &files,
        &[
            ("npm run ship", "publishes"),
            ("pnpm ship", "publishes"),
            ("yarn run --silent all", "publishes"),
            ("npm run release", "safe"),
            ("npm test", "safe"),
            ("npm run lint", "publishes"),
            ("npm run build", "safe"),
            ("npm run clean", "deletes"),
            ("npm run wipe", "deletes"),
            ("npm run odd", "unread"),
            ("npm run loop", "safe"),
            ("npm run each", "publishes"),
            ("npm run gen", "own code"),
            ("npm run send", "unread"),
            ("npm run sh", "publishes"),
            ("npm run bash", "publishes"),
            ("npm run gone", "unread"),
            ("npm run pipe", "runs"),
            ("npm run wrapped", "safe"),
            ("npm run sly", "publishes"),
            ("npm run alike", "unread"),
            ("npm run peek", "unread"),
            ("npm run hook", "unread"),
            ("npm run home", "unread"),
            ("npm run pm -- publish", "publishes"),
            ("npm run missing", "not found"),
            ("npm install", "no task"),
            ("pnpm install", "no task"),
            ("bun test", "no task"),
            ("./ship.sh", "publishes"),
        ],
    );
    assert!(call(&files, "npm test").unwrap().takes_arguments);
    assert!(!call(&files, "npm run show").unwrap().takes_arguments);
    assert!(!call(&files, "npm run pm").unwrap().takes_arguments);
}

#[test]
fn a_wrapper_that_loads_secrets_is_judged_by_its_command() {
    let package = r#"{"scripts": {"test": "doppler run -- vitest", "up": "op run -- npm publish",
        "show": "doppler run -- printenv", "smoke": "doppler run -c prd -- vitest"}}"#;
    check(
        &[("package.json", package)],
        &[
            ("npm test", "safe"),
            ("npm run up", "publishes"),
            ("npm run show", "unread"),
            ("npm run smoke", "unread"),
        ],
    );
}

#[test]
fn workspaces_are_followed_into_their_packages() {
    let files = [
        (
            "package.json",
            r#"{"scripts": {"build": "pnpm -r build", "web": "pnpm --filter web build", "ci": "turbo run check"}}"#,
        ),
        ("pnpm-workspace.yaml", "packages:\n  - 'apps/*'\n"),
        ("turbo.json", r#"{"tasks": {"check": {"dependsOn": ["^build"]}}} // a comment"#),
        ("apps/web/package.json", r#"{"name": "@a/web", "scripts": {"build": "tsc", "check": "tsc"}}"#),
        ("apps/lib/package.json", r#"{"name": "@a/lib", "scripts": {"build": "tsc && npm publish"}}"#),
    ];
    check(
        &files,
        &[
            ("pnpm build", "publishes"),
            ("pnpm web", "safe"),
            ("pnpm ci", "publishes"),
            ("pnpm -C apps/web build", "safe"),
            ("npm run build -w apps/lib", "publishes"),
            ("yarn workspace @a/web build", "safe"),
            ("pnpm --filter web... build", "publishes"),
        ],
    );
}

#[test]
fn make_follows_prerequisites_variables_and_includes() {
    let makefile = "include more.mk\nPM ?= npm\nSTEP = test\nifdef CI\nSTEP = push\nendif\n\
        all: build upload\nbuild: out/a.js\nout/%.js: src/%.ts\n\t@tsc $<\ntest:\n\t-vitest \\\n\t  run\n\
        upload:\n\t$(PM) publish\nci:\n\tgit $(STEP)\ndeep:\n\t$(MAKE) -j4 -C sub\n\
        many: $(addprefix send-,a b)\nsend-%:\n\t$(call ship,$*)\nmystery:\n\t$(TOOL) test\ntool:\n\t$(CHECK)\nCHECK = tsc\n";
    let files = [
        ("Makefile", makefile),
        ("more.mk", "define ship\n\t@echo $(1)\n\t@npm publish $(1)\nendef\n"),
        ("sub/Makefile", "first:\n\tgit push\n"),
    ];
    check(
        &files,
        &[
            ("make", "publishes"),
            ("make all", "publishes"),
            ("make build", "safe"),
            ("make -j 4 build test", "safe"),
            ("make test upload", "publishes"),
            ("make ci", "publishes"),
            ("make deep", "publishes"),
            ("make many", "publishes"),
            ("make mystery", "unread"),
            ("make tool", "safe"),
            ("make tool 'CHECK=npm publish'", "publishes"),
            ("make test nothing", "not found"),
            ("make --eval=x test", "not found"),
        ],
    );
    assert!(!call(&files, "make test").unwrap().takes_arguments);
    check(&[("Makefile", "X := $(shell git push)\ntest:\n\ttsc\n")], &[("make test", "publishes")]);
    check(&[("Makefile", "include gone.mk\ntest:\n\ttsc\n")], &[("make test", "unread")]);
}

#[test]
fn make_variables_that_multiply_are_given_up() {
    let doubling: String =
        (0..60).map(|n| format!("V{n} = {}\n", format!("$(V{})", n + 1).repeat(8))).collect();
    check(&[("Makefile", &format!("{doubling}test:\n\t$(V0)\n"))], &[("make test", "unread")]);
}

#[test]
fn just_follows_dependencies_imports_and_modules() {
    let justfile = "import 'more.just'\nmod web\npm := \"npm\"\nalias s := ship\n\n# Builds.\n[group('a')]\nbuild:\n  @tsc\n\n  eslint .\n\
        test name='a:b': build\n  vitest run {{name}}\nall: test && (send \"x\")\nship:\n  {{ pm }} publish\n\
        py:\n  #!/usr/bin/env python3\n  print(1)\nany cmd:\n  {{cmd}}\n";
    let files = [
        ("justfile", justfile),
        ("more.just", "send to:\n  git push {{to}}\n"),
        ("web/mod.just", "up:\n  npm publish\n"),
    ];
    check(
        &files,
        &[
            ("just", "safe"),
            ("just test", "safe"),
            ("just test one", "safe"),
            ("just test '; git push'", "not found"),
            ("just all", "publishes"),
            ("just s", "publishes"),
            ("just py", "unread"),
            ("just any ls", "unread"),
            ("just web::up", "publishes"),
            ("just build ship", "publishes"),
        ],
    );
}

#[test]
fn taskfiles_follow_dependencies_variables_and_includes() {
    let taskfile = "version: '3'\nincludes:\n  web: ./web\nvars: {PM: npm}\ntasks:\n  default: {cmds: [{task: test}]}\n  \
        test: vitest {{.CLI_ARGS}}\n  ship: {aliases: [s], cmds: ['{{.PM}} publish']}\n  all: {deps: [test, 'web:up']}\n  \
        later: {cmds: [tsc, {defer: git push}]}\n  sly: {vars: {X: {sh: git push}}, cmds: [tsc]}\n";
    let files = [("Taskfile.yml", taskfile), ("web/Taskfile.yml", "tasks:\n  up: {deps: [':ship']}\n")];
    check(
        &files,
        &[
            ("task", "safe"),
            ("task s", "publishes"),
            ("task all", "publishes"),
            ("task later", "publishes"),
            ("task sly", "publishes"),
            ("task test PM=x", "not found"),
        ],
    );
}

#[test]
fn mise_reads_tables_and_script_files() {
    let config = "[tasks]\ntest = 'vitest'\n[tasks.ci]\ndepends = ['test', 'ship:*']\n[tasks.lint]\nrun = ['eslint .', 'tsc']\n";
    let files = [
        ("mise.toml", config),
        ("mise-tasks/ship/npm.sh", "#!/bin/sh\nnpm publish\n"),
        ("mise-tasks/check/_default", "#!/bin/sh\n#MISE depends=[\"lint\"]\n"),
        ("mise-tasks/after", "#!/bin/sh\n#MISE depends=[\"ci\"]\ntsc\n"),
    ];
    check(
        &files,
        &[
            ("mise run lint", "safe"),
            ("mise run check", "safe"),
            ("mise run ci", "publishes"),
            ("mise run after", "publishes"),
            ("mise run lint ::: ship:npm", "publishes"),
        ],
    );
}

#[test]
fn the_other_runners() {
    let tox = "[tox]\nenvlist = py{311,312}\n[testenv]\ncommands =\n    pytest {posargs}\n[testenv:up]\ncommands =\n    a: tsc\n    \
        twine upload \\\n      dist/*\n";
    let pyproject = "[tool.poe.tasks]\ntest = 'pytest'\nup = {shell = 'git push'}\nall = ['test', 'up']\n\
        [tool.pdm.scripts]\nlint = 'ruff check'\npost_lint = {cmd = ['git', 'push']}\n";
    let rakefile = "require 'bundler/gem_tasks'\nRSpec::Core::RakeTask.new(:spec)\ntask default: %i[spec]\n\
        namespace :a do\n  task :up => :spec do\n    sh 'git push'\n  end\nend\ntask :code do\n  Db.drop\nend\n";
    let files = [
        ("tox.ini", tox),
        ("pyproject.toml", pyproject),
        ("Rakefile", rakefile),
        (
            "composer.json",
            r#"{"scripts": {"test": "@php vendor/bin/phpunit", "all": ["@test", "@up"], "up": "git push"}}"#,
        ),
        (".cargo/config.toml", "[alias]\nlint = 'clippy --all'\nup = ['publish', '--locked']\n"),
        ("deno.json", r#"{"tasks": {"up": "git push", "all": {"dependencies": ["up"]}}}"#),
    ];
    check(
        &files,
        &[
            ("tox", "safe"),
            ("tox -e up", "publishes"),
            ("tox run -e py,up", "publishes"),
            ("poe test", "safe"),
            ("poe all", "publishes"),
            ("pdm run lint", "publishes"),
            ("rake", "safe"),
            ("rake a:up", "publishes"),
            ("rake release", "publishes"),
            ("rake code", "unread"),
            ("composer test", "safe"),
            ("composer all", "publishes"),
            ("cargo lint", "safe"),
            ("cargo up", "publishes"),
            ("cargo test", "no task"),
            ("deno task all", "publishes"),
        ],
    );
}
