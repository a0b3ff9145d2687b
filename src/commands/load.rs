//! `sayso load`.

use std::io::Write;

use super::Outcome;
use super::explain::{Format, print_logging_hook};
use super::sources::SourceArgs;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    sources: SourceArgs,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let policy = args.sources.load()?;
    for file in policy.files() {
        for problem in &file.regex.problems {
            output::warning(format_args!("{}:{}: {}", file.source, problem.line, problem.message));
        }
    }
    let mode = args.sources.mode(&policy);
    let config = sayso_engine::guard::load_config(policy.places());
    let exceptions = config.inspect_err(|error| output::warning(error)).unwrap_or_default().exceptions;
    match args.format {
        Format::Hook => return print_logging_hook(&policy),
        Format::Json => output::print_json(&output::policy::to_json(&policy, mode, &exceptions))?,
        Format::Text => {
            let mut out = output::stdout();
            output::policy::write(&mut out, &policy, mode, &exceptions)?;
            out.flush()?;
        }
    }
    Ok(Outcome::Fine)
}
