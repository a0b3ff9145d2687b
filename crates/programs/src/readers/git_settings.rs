//! Settings given to git with `-c` or saved with `git config`. Many name a program for it to run.

use sayso_shell::Arg;

use crate::reading::Reading;
use crate::{Class, Invocation, Launch, PathUse, words};

/// These change only how git prints, or whose name it signs with.
const HARMLESS: &str = "advice.* color.* column.* user.name user.email core.quotepath core.abbrev core.autocrlf
    core.eol core.safecrlf core.filemode core.ignorecase core.longpaths core.whitespace commit.gpgsign tag.gpgsign
    diff.algorithm diff.colormoved diff.context diff.mnemonicprefix diff.noprefix diff.renames diff.renamelimit
    format.pretty grep.* i18n.* init.defaultbranch log.* merge.conflictstyle merge.ff pull.ff pull.rebase
    push.default push.autosetupremote rebase.autosquash rebase.autostash status.* branch.sort tag.sort gc.auto";

/// The value of these is a shell command.
const COMMANDS: &str = "core.pager pager.* core.editor sequence.editor core.sshcommand core.askpass core.fsmonitor
    core.gitproxy core.alternaterefscommand diff.external diff.*.command diff.*.textconv filter.* merge.*.driver
    *tool.*.cmd browser.*.cmd man.*.cmd credential.*helper gpg.*program gpg.ssh.defaultkeycommand
    interactive.difffilter remote.*.uploadpack remote.*.receivepack uploadpack.packobjectshook trailer.*.cmd
    trailer.*.command submodule.*.update hook.*.command";

/// Sections that are not used for credentials.
const PLAIN_SECTIONS: &str =
    "advice alias branch color commit core diff extensions fetch gc gpg init log merge pull push
    rebase remote rerere safe status submodule tag user";

const SECRET_WORDS: [&str; 4] = ["token", "pass", "secret", "extraheader"];

/// As a pager or an editor, these switch it off.
const IDLE_COMMANDS: [&str; 5] = ["", "cat", "true", "false", ":"];

pub fn read(reading: &mut Reading) {
    let given: Vec<Arg> = reading.out.values("-c").chain(reading.out.values("--config")).cloned().collect();
    for setting in &given {
        match words::split_once(setting, '=') {
            Some((key, value)) => apply(reading, &key.to_ascii_lowercase(), &value),
            None => {
                apply(reading, &setting.literal().unwrap_or_default().to_ascii_lowercase(), &"true".into())
            }
        }
    }
    if reading.out.subcommands.first().is_none_or(|name| name != "config") {
        return;
    }
    if reading.out.class == Class::Reads {
        reading.out.prints_secrets |= may_show_secret(&reading.out);
    } else {
        save(reading);
    }
}

/// The user's and the system's settings hold tokens, under any key and even in keys.
fn may_show_secret(out: &Invocation) -> bool {
    let has_any = |names: &[&str]| names.iter().any(|name| out.has(name));
    let is_in_project = has_any(&["--local", "--worktree", "--file", "--blob"])
        && !has_any(&["--global", "--system", "--includes", "--no-file", "--no-blob"]);
    let Some(key) = out.operands.first() else { return !is_in_project };
    let Some(key) = key.literal().map(str::to_ascii_lowercase) else { return true };
    // A pattern counts only where it is a section's name: a bare `user` is found inside URLs too.
    let section = if has_any(&["--get-regexp", "--regexp"]) {
        key.strip_prefix('^')
            .unwrap_or(if key == "alias" { &key } else { "" })
            .trim_end_matches(['\\', '.', '*'])
    } else {
        key.split('.').next().unwrap_or_default()
    };
    let is_plain = PLAIN_SECTIONS.split_ascii_whitespace().any(|name| name == section);
    SECRET_WORDS.iter().any(|word| key.contains(word)) || !(is_plain || is_in_project && section != "http")
}

fn save(reading: &mut Reading) {
    for file in reading.out.values("--file").cloned().collect::<Vec<_>>() {
        reading.touch(file, PathUse::Write, false);
    }
    if let [key, value, ..] = reading.out.operands.clone().as_slice() {
        apply(reading, &key.literal().unwrap_or_default().to_ascii_lowercase(), value);
    }
}

fn apply(reading: &mut Reading, key: &str, value: &Arg) {
    let is_among = |keys: &str| keys.split_ascii_whitespace().any(|glob| sayso_shell::stars_match(glob, key));
    let is_idle = value.literal().is_some_and(|text| IDLE_COMMANDS.contains(&text));
    if is_among(HARMLESS) || is_idle && is_among("core.pager pager.* *.editor core.fsmonitor") {
        return;
    }
    reading.raise(Class::RunsAnything);
    let subcommand = reading.out.subcommands.first().cloned().unwrap_or_default();
    if let Some(name) = key.strip_prefix("alias.") {
        expand_alias(reading, value, name.eq_ignore_ascii_case(&subcommand));
    } else if is_among(COMMANDS) {
        reading.shell_code(words::strip_prefix(value, "!").unwrap_or_else(|| value.clone()));
    } else if key == "core.hookspath" && matches!(subcommand.as_str(), "commit" | "push" | "merge") {
        reading.imply("--no-verify", None);
    } else if subcommand == "clean" && key == "clean.requireforce"
        || subcommand == "push" && (is_among("remote.*.mirror") || value.prefix().starts_with('+'))
    {
        reading.imply("--force", None);
    }
}

fn expand_alias(reading: &mut Reading, body: &Arg, is_called: bool) {
    let args = if is_called { arguments(reading) } else { Vec::new() };
    if let Some(code) = words::strip_prefix(body, "!") {
        // git hands the arguments over as separate words, so they are quoted here.
        let quote = |arg: &Arg| {
            arg.literal().and_then(|text| shlex::try_quote(text).ok()).map(|text| Arg::from(&*text))
        };
        let args = args.iter().map(|arg| quote(arg).unwrap_or_else(|| arg.clone()));
        return reading.shell_code(words::join(&[code].into_iter().chain(args).collect::<Vec<_>>()));
    }
    let Some(body) = body.literal().and_then(shlex::split) else { return reading.shell_code(body.clone()) };
    let mut argv = vec!["git".into()];
    if is_called {
        // One alias may name another. Leaving this one out ends any circle.
        let own = format!("alias.{}=", reading.out.subcommands[0].to_ascii_lowercase());
        let others = reading
            .out
            .values("-c")
            .filter(|setting| !setting.prefix().to_ascii_lowercase().starts_with(&own));
        argv.extend(others.flat_map(|setting| ["-c".into(), setting.clone()]));
    }
    argv.extend(body.into_iter().map(Arg::Literal).chain(args));
    reading.run(Launch { argv, ..Launch::default() });
}

/// The words after an alias: its options, which the catalog can't know, and then its operands.
fn arguments(reading: &Reading) -> Vec<Arg> {
    let options = reading.scan.options.iter().filter(|given| given.spec.is_none()).map(|given| {
        let name = given.name.as_str().into();
        given.values.first().map_or(Arg::clone(&name), |value| words::concat(&name, "=", value))
    });
    options.chain(reading.out.operands.iter().cloned()).collect()
}
