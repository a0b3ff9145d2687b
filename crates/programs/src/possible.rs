//! Commands that may lie among the words which the catalog can't account for.

use sayso_shell::Arg;

use crate::{Catalog, Effect, Invocation};

/// How many of a command's words are tried as the start of another.
const MAX_STARTS: usize = 32;

/// What a program may run, for all that is known of it. It is a guess: enough to ask, never to deny.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PossibleCommand {
    /// The last words of the command: those after `--`, or from a known program on.
    Words(Vec<Arg>),
    /// One word that may be a line of shell code.
    Line(String),
}

impl Catalog {
    /// `invocation` describes `argv`. Words with a known role, such as a commit's message, yield nothing.
    pub fn possible_commands(&self, argv: &[Arg], invocation: &Invocation) -> Vec<PossibleCommand> {
        let mut loose: Vec<&Arg> = Vec::new();
        for effect in &invocation.effects {
            match effect {
                // Some runners start a program if there is no task of its name.
                Effect::MaybePath(word) | Effect::Task { name: word, .. } => loose.push(word),
                // No program has a blank in its name, so the runner may well split the word.
                Effect::Runs(launch) => {
                    loose.extend(launch.argv.first().filter(|name| name.prefix().contains(' ')))
                }
                _ => {}
            }
        }
        let starts = (1..argv.len())
            .take(MAX_STARTS)
            .filter(|&at| !argv[at].prefix().starts_with('-') && loose.contains(&&argv[at]))
            .filter(|&at| argv[at - 1].literal() == Some("--") || self.is_plainly_a_command(&argv[at..]));
        let mut found: Vec<_> = starts.map(|at| PossibleCommand::Words(argv[at..].to_vec())).collect();

        // An option that is not known may own the operand after it.
        let after_option = argv.array_windows().take(MAX_STARTS).filter(|[option, word]| {
            !invocation.understood && option.prefix().starts_with('-') && invocation.operands.contains(word)
        });
        loose.extend(after_option.map(|[_, word]| word));
        let mut lines: Vec<&str> = loose.into_iter().map(Arg::prefix).collect();
        lines.retain(|text| text.trim().contains(char::is_whitespace));
        lines.dedup();
        found.extend(lines.into_iter().map(|text| PossibleCommand::Line(text.to_owned())));
        found
    }

    /// A name alone is too little: in `acme rm x` it is surely a subcommand.
    fn is_plainly_a_command(&self, words: &[Arg]) -> bool {
        let inner = self.describe(words);
        inner.understood && !(inner.subcommands.is_empty() && inner.options.is_empty())
    }
}
