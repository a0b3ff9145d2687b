//! `sayso safeguards`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{anyhow, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use sayso_engine::guard::pause;
use sayso_policy::install::Cover;
use sayso_policy::{Level, Places, Safeguard, Scope, SettingsFile, Sources, edit};
use serde_json::json;

use super::Outcome;
use super::rules::writable_scope;
use super::sources::load_and_warn;
use crate::output::{self, Format};

#[derive(clap::Args)]
pub struct Args {
    /// The safeguard to set
    #[arg(requires = "level",
        value_parser = PossibleValuesParser::new(Safeguard::ALL.map(Safeguard::as_str).into_iter().chain([Safeguard::EVERY])))]
    name: Option<String>,
    /// What the guard does with a call that meets it
    #[arg(value_parser = PossibleValuesParser::new(Level::ALL.map(Level::as_str)).try_map(|name| Level::from_name(&name).ok_or("no level")))]
    level: Option<Level>,
    /// Whose settings to change; a project's can only tighten
    #[arg(long, default_value = "user", value_parser = writable_scope(), requires = "name")]
    scope: Scope,
    /// The folder in which Claude Code starts [default: the current one]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let places = Places::discover(args.project.as_deref())?;
    let wish = args.name.as_deref().zip(args.level);
    if let Some((name, level)) = wish {
        set(&places, args.scope, name, level)?;
    }
    let policy = load_and_warn(&Sources::trusted(&places));
    if args.format == Format::Json {
        output::print_json(&output::safeguards::to_json(&policy))?;
    } else {
        let mut out = output::stdout();
        output::safeguards::write_table(&mut out, &policy)?;
        out.flush()?;
    }
    for safeguard in Safeguard::ALL {
        let Some((_, wished)) =
            wish.filter(|(name, _)| [safeguard.as_str(), Safeguard::EVERY].contains(name))
        else {
            continue;
        };
        if let (level, Some(file)) = policy.safeguard(safeguard)
            && level != wished
        {
            output::warning(format_args!(
                "{safeguard} stays at {level}, as {} sets it so",
                file.source.locate(&places, 0)
            ));
        }
    }
    if policy.guard_cover() == Cover::None {
        output::warning(
            "the safeguards need the guard, which Claude Code does not run here; see `sayso install`",
        );
    } else if let Some(until) = pause::until(&places) {
        output::remark(format_args!("Here {}", output::log::pause(until)));
    }
    Ok(Outcome::Fine)
}

fn set(places: &Places, scope: Scope, name: &str, level: Level) -> anyhow::Result<()> {
    ensure!(
        scope == Scope::User || level != Level::Off,
        "a project's settings can't switch a safeguard off. Leave out --scope, or make an exception with `sayso except`"
    );
    let path = places.file(scope);
    // A safeguard's own name would win over `all`, so the other names go.
    let (keys, value) = match name {
        Safeguard::EVERY => (vec![Safeguard::KEY], json!({name: level.as_str()})),
        _ => (vec![Safeguard::KEY, name], json!(level.as_str())),
    };
    edit::update(&path, |text| {
        let sound = SettingsFile::parse(scope, &path, text).ensure_sound();
        let changed = sound.and_then(|()| edit::set_key(text, &keys, &value));
        changed.map_err(|error| {
            anyhow!("{}:{}: {}\nThe file is left as it was.", path.display(), error.line, error.cause)
        })
    })?;
    Ok(())
}
