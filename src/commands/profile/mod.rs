//! `sayso profile`.

mod keeping;
mod launching;
mod switching;

use std::ffi::OsString;
use std::path::PathBuf;

use jiff::SignedDuration;
use sayso_policy::{Places, Policy, Sources, Verdict};
use sayso_profiles::{Entry, Lists, Name, Profiles, Servers};

pub use self::switching::{duration, end_if_unwatched, keep_as_own};
use super::Outcome;
use crate::output::{self, Format};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    #[arg(long, value_enum, default_value_t, global = true)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show all profiles, and which is active (the default)
    List,
    /// Show a profile's rules
    Show { name: Name },
    /// Show the active profile, and whether your settings still agree with it
    Status,
    /// Start Claude Code with a profile and the guard, for that one process
    Run {
        name: Name,
        /// Arguments for `claude`
        #[arg(last = true)]
        args: Vec<OsString>,
    },
    /// Put a profile into your user settings, for every session
    Activate {
        name: Name,
        /// Go back to `normal` after this long, such as 2h or 1h30m. Needs the guard
        #[arg(long = "for", value_name = "DURATION", value_parser = switching::duration)]
        duration: Option<SignedDuration>,
    },
    /// Go back to your own settings
    Deactivate,
    /// Make a profile
    Create {
        name: Name,
        #[arg(value_name = "LIST=RULE", value_parser = entry)]
        rules: Vec<Entry>,
        /// Start from this profile's rules
        #[arg(long, value_name = "PROFILE")]
        from: Option<Name>,
        /// What the profile is for
        #[arg(long, value_name = "TEXT")]
        description: Option<String>,
        /// Replace a profile of that name
        #[arg(long)]
        force: bool,
    },
    /// Add rules to a profile
    Set(Edit),
    /// Remove rules from a profile
    Remove(Edit),
    /// Take the rules that were changed in your settings into the active profile
    Sync,
    /// Give a built-in profile its defaults back
    Reset { name: Name },
    /// Delete a profile
    Delete { name: Name },
    /// Show what going from one profile to another permits
    #[command(allow_missing_positional = true)]
    Diff {
        /// [default: the active one]
        from: Option<Name>,
        to: Name,
    },
    /// Print a profile as JSON
    Export { name: Name },
    /// Make a profile from an exported one, or from a settings file
    Import {
        file: PathBuf,
        /// [default: the name in the file, or of the file]
        #[arg(long)]
        name: Option<Name>,
        /// Replace a profile of that name
        #[arg(long)]
        force: bool,
    },
    /// Make the store. Every other command does that too
    Init,
}

#[derive(clap::Args)]
struct Edit {
    name: Name,
    /// allow=RULE, ask=RULE or deny=RULE
    #[arg(value_name = "LIST=RULE", value_parser = entry, required = true)]
    rules: Vec<Entry>,
}

fn entry(word: &str) -> anyhow::Result<Entry> {
    let parted = word.split_once('=').filter(|(list, _)| !list.contains('('));
    let Some((list, rule)) = parted else { anyhow::bail!("write allow=RULE, ask=RULE or deny=RULE") };
    Ok((list.trim().parse::<Verdict>()?, rule.trim().to_owned()))
}

/// What every action works with.
struct Context {
    places: Places,
    profiles: Profiles,
    format: Format,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let places = Places::discover(None)?;
    let context = Context { profiles: Profiles::open(&places)?, places, format: args.format };
    if let Some(name) = &context.profiles.lapsed {
        output::remark(format_args!("The time for {name} was up, and your own settings are back."));
    }
    match args.action.unwrap_or(Action::List) {
        Action::List => context.list(),
        Action::Show { name } => context.show(&name),
        Action::Status => return context.status(),
        Action::Run { name, args } => return context.launch(&name, &args),
        Action::Activate { name, duration } => context.activate(&name, duration),
        Action::Deactivate => context.deactivate(),
        Action::Create { name, rules, from, description, force } => {
            context.create(&name, Lists::from_iter(rules), from, description, force)
        }
        Action::Set(edit) => context.set(&edit.name, Lists::from_iter(edit.rules)),
        Action::Remove(edit) => context.remove(&edit.name, Lists::from_iter(edit.rules)),
        Action::Sync => context.sync(),
        Action::Reset { name } => context.reset(&name),
        Action::Delete { name } => context.delete(&name),
        Action::Diff { from, to } => context.diff(from, &to),
        Action::Export { name } => context.export(&name),
        Action::Import { file, name, force } => context.import(&file, name, force),
        Action::Init => context.init(),
    }?;
    Ok(Outcome::Fine)
}

impl Context {
    fn policy(&self) -> Policy {
        Policy::load(&Sources::new(&self.places))
    }

    /// The MCP servers that these rules need spelled out. The user learns what each pattern stands for.
    fn servers_for(&self, rules: &Lists) -> Servers {
        if Servers::default().expansions(rules).is_empty() {
            return Servers::default();
        }
        let (servers, problems) = Servers::approved(&self.policy());
        problems.iter().for_each(output::warning);
        servers.expansions(rules).iter().map(output::profile::expansion).for_each(output::remark);
        servers
    }
}
