//! `sayso approve`.

use std::io::Write;

use anyhow::Context as _;
use sayso_agents::approval;
use sayso_policy::Places;
use serde_json::json;

use super::Outcome;
use crate::output::{self, Format, Inert};

#[derive(clap::Args)]
pub struct Args {
    /// The code in the guard's message
    code: String,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let places = Places::discover(None)?;
    let request = approval::approve(&places, &args.code)?.with_context(|| {
        format!("no call is waiting under the code {}; it may be used, or over an hour old", args.code)
    })?;
    if args.format == Format::Json {
        output::print_json(&json!({"agent": request.agent, "cwd": request.folder, "calls": request.calls}))?;
    } else {
        let mut out = output::raw_stdout();
        writeln!(out, "{} may do this once, in {}:", Inert(&request.agent), Inert(&request.folder))?;
        request.calls.iter().try_for_each(|call| writeln!(out, "  {}", Inert(call)))?;
        writeln!(out, "Tell it to try again.")?;
    }
    Ok(Outcome::Fine)
}
