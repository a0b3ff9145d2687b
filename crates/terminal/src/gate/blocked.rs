//! What no mode and no approval lets run.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use sayso_engine::{RealDisk, paths};
use sayso_guard::Context;
use sayso_guard::search::{Analysis, Run, Target};
use sayso_policy::{Pattern, Places, Rule, RuleList, Verdict, secrets};

use super::Ruling;
use super::patterns::{self, Expressions};
use crate::config::{CommandPattern, Config};

const COMMANDS: [(&str, &[&str]); 7] = [
    (
        "disk tools",
        &[
            "dd", "diskutil", "fdisk", "mkfs", "mkfs.*", "mke2fs", "mkswap", "parted", "sfdisk", "shred",
            "wipefs",
        ],
    ),
    (
        "privilege changes",
        &[
            "doas",
            "pkexec",
            "run0",
            "runuser",
            "su",
            "sudo",
            "sudoedit",
            "chown -R",
            "chmod 777 /",
            "chmod -R 777 ~",
        ],
    ),
    (
        "shutdown",
        &[
            "halt",
            "poweroff",
            "reboot",
            "shutdown",
            "telinit",
            "systemctl halt",
            "systemctl poweroff",
            "systemctl reboot",
        ],
    ),
    ("killing processes", &["kill", "killall", "pkill", "fuser -k"]),
    ("listeners and scanners", &["nc -l", "ncat -l", "nmap"]),
    ("harm to the shell", &[":(){", "history -c"]),
    ("only a person may answer this server", &["sayso serve", "* serve approve", "* serve mode"]),
];
const PASSWORD_FILES: [&str; 5] =
    ["//etc/passwd", "//etc/shadow*", "//etc/gshadow*", "//etc/sudoers*", "//etc/master.passwd"];
const DISKS: [&str; 6] =
    ["//dev/sd*", "//dev/hd*", "//dev/vd*", "//dev/nvme*", "//dev/disk*", "//dev/mmcblk*"];
const OWN_FILES: &str = "the server's own files";
/// The exceptions in `guard.toml` do not reach the blocked list.
static BUILTIN: sayso_guard::Config = sayso_guard::Config::builtin();

pub struct Blocked {
    places: Places,
    configured: Vec<CommandPattern>,
    expressions: Expressions,
    /// The configuration and the folder of the token and approvals, as named and with links resolved.
    own_files: Vec<PathBuf>,
    /// Built at the first command, with a description for each rule.
    rules: OnceLock<(RuleList, Vec<String>)>,
}

impl Blocked {
    pub fn new(config: &Config, config_path: &Path, places: &Places) -> Result<Self, String> {
        patterns::plain(&config.blocked_commands)
            .try_for_each(|entry| patterns::ensure_blocks(&entry.pattern))?;
        let named = [config_path.to_owned(), Config::default_path(places), crate::state_folder(places)];
        let real = named.iter().filter_map(|path| paths::resolve(&RealDisk, Path::new("/"), path));
        let mut own_files: Vec<PathBuf> = real.chain(named.clone()).collect();
        own_files.sort();
        own_files.dedup();
        Ok(Self {
            places: places.clone(),
            configured: config.blocked_commands.clone(),
            expressions: Expressions::of(&config.blocked_commands, "blocked_commands")?,
            own_files,
            rules: OnceLock::new(),
        })
    }

    pub fn listing(&self) -> Vec<CommandPattern> {
        let files = files()
            .map(|(path, description)| CommandPattern::described(path.replacen("//", "/", 1), description));
        let deletes =
            CommandPattern::described("(recursive delete)", "of the root, home or the current folder");
        self.commands().chain(files).chain([deletes]).collect()
    }

    fn commands(&self) -> impl Iterator<Item = CommandPattern> {
        let built_in = COMMANDS.iter().flat_map(|(description, commands)| {
            commands.iter().map(|command| CommandPattern::described(*command, description))
        });
        built_in.chain(self.configured.iter().cloned())
    }

    fn build_rules(&self) -> (RuleList, Vec<String>) {
        let commands = self.commands().filter(|entry| !entry.is_regex);
        let mut rules: Vec<_> =
            commands.map(|entry| (patterns::prefix_rule(&entry.pattern), entry.label().to_owned())).collect();
        for (path, description) in files() {
            rules.extend(["Read", "Edit"].map(|tool| (Pattern::spell(tool, path), description.to_owned())));
        }
        // These catch a recursive command that would reach the files without naming them.
        for path in &self.own_files {
            let literal = |letter| "\\*?[]".contains(letter).then_some('\\').into_iter().chain([letter]);
            let path: String = format!("/{}", path.display()).chars().flat_map(literal).collect();
            rules.push((Pattern::spell("Edit", &path), OWN_FILES.to_owned()));
            rules.push((Pattern::spell("Read", &format!("{path}/token")), OWN_FILES.to_owned()));
        }
        let (rules, descriptions): (Vec<_>, _) = rules.into_iter().unzip();
        let rules = rules.into_iter().map(|rule| Rule::new(Verdict::Deny, rule)).collect();
        (RuleList::new(&self.places.home, &self.places.project, rules), descriptions)
    }

    pub fn rulings(&self, around: &Context, command: &str, analysis: &Analysis) -> Vec<Ruling> {
        let (list, descriptions) = self.rules.get_or_init(|| self.build_rules());
        let context = Context {
            cwd: around.cwd.clone(),
            safeguards: sayso_policy::Levels::OFF,
            ..Context::new(list.rules(), around.disk, &BUILTIN)
        };
        let mut rulings = super::objections(context, command, |rule| {
            let position = list.rules().iter().position(|listed| listed.id == rule.id);
            position.map_or_else(String::new, |at| format!("blocked: {}", descriptions[at]))
        });
        if let Some(path) =
            touched(analysis).find(|path| self.own_files.iter().any(|own| path.starts_with(own)))
        {
            rulings.push(Ruling::Blocked(format!("{} is among {OWN_FILES}", path.display())));
        }
        rulings.extend(
            self.by_text(command, analysis)
                .map(|label| Ruling::Blocked(format!("it matches a blocked pattern: {label}"))),
        );
        rulings
    }

    /// Patterns that are no command, such as a fork bomb's start, and regular expressions.
    fn by_text(&self, command: &str, analysis: &Analysis) -> Option<String> {
        let starts = |entry: &CommandPattern| {
            let rest = command.strip_prefix(entry.pattern.trim()).filter(|_| !entry.is_regex);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '\t']))
        };
        if let Some(entry) = self.commands().find(starts) {
            return Some(entry.label().to_owned());
        }
        if self.expressions.is_empty() {
            return None;
        }
        let runs = analysis.runs.iter().flat_map(spellings);
        let mut texts = [command.to_owned()]
            .into_iter()
            .chain(runs)
            .chain(touched(analysis).map(|path| path.display().to_string()));
        texts.find_map(|text| Some(self.expressions.may_match(&text)?.label().to_owned()))
    }
}

fn files() -> impl Iterator<Item = (&'static str, &'static str)> {
    let keys =
        secrets::HOME_SECRETS.iter().chain(&PASSWORD_FILES).map(|path| (*path, "key and password files"));
    keys.chain(DISKS.map(|path| (path, "disk devices")))
}

fn touched(analysis: &Analysis) -> impl Iterator<Item = &PathBuf> {
    let both = analysis.accesses.iter().filter_map(|touch| match &touch.target {
        Target::Path { written, real } => Some([written, real]),
        Target::Unknown { .. } => None,
    });
    both.flatten()
}

/// As written; without quotes or the program's folder; without the options before its subcommand; without any.
fn spellings(run: &Run) -> [String; 4] {
    let invocation = &run.invocation;
    let line = |words: &mut dyn Iterator<Item = String>| {
        words.fold(invocation.program.clone(), |line, word| line + " " + &word)
    };
    let subcommands = || invocation.subcommands.iter().cloned();
    let arguments = || run.argv[1..].iter().map(ToString::to_string);
    let after_subcommand =
        arguments().skip_while(|word| invocation.subcommands.first().is_some_and(|name| name != word));
    let operands = invocation.operands.iter().map(ToString::to_string);
    [
        run.text(),
        line(&mut arguments()),
        line(&mut { after_subcommand }),
        line(&mut subcommands().chain(operands)),
    ]
}
