//! `sayso serve`: a guarded terminal as an MCP server, and a person's way to answer it.

use std::path::{self, PathBuf};

use anyhow::bail;
use sayso_policy::Places;
use sayso_terminal::config::{Config, Mode};
use sayso_terminal::grants::{self, Grant};
use sayso_terminal::{Terminal, http};

use super::Outcome;
use crate::output;

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    #[command(subcommand)]
    answer: Option<Answer>,
    /// The configuration file [default: ~/.config/host-terminal-mcp/config.yaml]
    #[arg(short, long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Write the configuration file with its defaults, and exit
    #[arg(long)]
    init_config: bool,
    /// For commands that are not listed: allowlist refuses them, ask leaves them to you, allow_all runs them
    #[arg(long)]
    mode: Option<Mode>,
    /// One more folder that commands may use (repeatable)
    #[arg(long, value_name = "DIR")]
    allow_dir: Vec<PathBuf>,
    /// Listen on loopback instead of stdin and stdout
    #[arg(long)]
    http: bool,
    /// The port for --http; 0 takes a free one
    #[arg(long, default_value_t = 8099)]
    port: u16,
}

#[derive(clap::Subcommand)]
enum Answer {
    /// Let a running server run one exact command, until that server ends
    Approve {
        #[command(flatten)]
        target: Target,
        /// The command, quoted as one word
        command: String,
    },
    /// Change the mode of a running server
    Mode {
        #[command(flatten)]
        target: Target,
        /// allowlist, ask or allow_all
        mode: Mode,
        /// Have the server save the mode in its configuration file too
        #[arg(long)]
        persist: bool,
    },
}

#[derive(clap::Args)]
struct Target {
    /// The server, as its message names it; needed when several are running
    #[arg(long, value_name = "FILE")]
    server: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let places = Places::discover(None)?;
    match args.answer {
        Some(Answer::Approve { target, command }) => {
            grants::send(&places, target.server.as_deref(), &Grant::Command(command.trim().to_owned()))?;
            output::remark(format_args!("Approved until the server ends, unless it is blocked: {command}"));
        }
        Some(Answer::Mode { target, mode, persist }) => {
            grants::send(&places, target.server.as_deref(), &Grant::Mode { mode, persist })?;
            output::remark(format_args!("The server takes mode {mode} at its next call."));
        }
        None => serve(args, places)?,
    }
    Ok(Outcome::Fine)
}

fn serve(args: Args, places: Places) -> anyhow::Result<()> {
    let path = path::absolute(args.config.clone().unwrap_or_else(|| Config::default_path(&places)))?;
    if args.init_config {
        Config::create(&path)?;
        output::remark(format_args!("Wrote {}", path.display()));
        return Ok(());
    }
    let mut config = match Config::load(&path)? {
        None if args.config.is_some() => bail!("{}: no such file; --init-config creates it", path.display()),
        loaded => loaded.unwrap_or_default(),
    };
    config.permission_mode = args.mode.unwrap_or(config.permission_mode);
    config.allowed_directories.extend(args.allow_dir);
    let terminal = Terminal::new(config, path, places.clone())?;
    if !args.http {
        return Ok(sayso_terminal::serve_stdio(terminal)?);
    }
    let listener = http::Listener::bind(args.port, &places)?;
    output::remark(format_args!("Listening on http://{}/mcp", listener.address));
    output::remark(format_args!("The bearer token is in {}", listener.token_path.display()));
    Ok(listener.serve(terminal)?)
}
