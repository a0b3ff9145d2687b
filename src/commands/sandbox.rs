//! The sandbox's part in `init` and `learn`.

use std::path::PathBuf;

use anyhow::{Context, bail};
use sayso_audit::sandbox_start::{Start, try_start};
use sayso_builder::history::History;
use sayso_builder::plan::Plan;
use sayso_builder::project::Effects;
use sayso_builder::sandbox::{Choices, Proposal};
use sayso_engine::Disk;
use sayso_policy::{Policy, paths, platform};

use crate::output;
use crate::output::count::Grouped;

#[derive(clap::Args)]
#[group(id = "sandbox-options")]
pub struct Options {
    /// Also set up Claude Code's sandbox, so that deny rules bind running code and most prompts end
    #[arg(long)]
    pub sandbox: bool,
    /// Let code in the sandbox read this file in spite of a deny rule, as tests that load .env need (repeatable)
    #[arg(long, value_name = "FILE", requires = "sandbox")]
    let_code_read: Vec<PathBuf>,
}

impl Options {
    /// Refuses a sandbox that can't start, since Claude Code would then not start either.
    pub fn choices(&self, policy: &Policy) -> anyhow::Result<Option<Choices>> {
        if !self.sandbox {
            return Ok(None);
        }
        let start = try_start(policy);
        if let Start::Fails(why) = &start {
            bail!("the sandbox can't start on this machine: {why}; {}", why.remedy());
        }
        let places = policy.places();
        let absolute = |path| paths::normalize(&paths::expand(&places.home, &places.project, path));
        let readable = self.let_code_read.iter().map(absolute).collect();
        Ok(Some(Choices { readable, is_nested: start == Start::StartsNested }))
    }
}

/// Comes before the settings are written, so that no entry is left without its folder.
pub fn make_folders(proposal: &Proposal, with_review: bool) -> anyhow::Result<()> {
    let make = |folder: &PathBuf| {
        platform::create_private_folder(folder).with_context(|| format!("can't make {}", folder.display()))
    };
    proposal.missing_folders(with_review).iter().try_for_each(make)
}

/// Adds what the sandbox has refused. True if anything was written.
pub fn write(proposal: &Proposal, with_review: bool, policy: &Policy) -> anyhow::Result<bool> {
    let (mut plan, places) = (Plan::default(), policy.places());
    proposal.plan(&mut plan, with_review)?;
    plan.keep_local_file_out_of_git(places)?;
    make_folders(proposal, with_review)?;
    plan.apply()?;
    for file in plan.changes().filter(|file| file.scope.is_some()) {
        output::remark(format_args!("Widened the sandbox in {}.", places.shorten(&file.path)));
    }
    Ok(plan.changes().next().is_some())
}

/// Tells someone without a sandbox what it would save.
pub fn mention(policy: &Policy, past: &History, disk: &dyn Disk) {
    if policy.sandbox().is_on() || platform::SANDBOX.is_none() {
        return;
    }
    let change = Effects::new(policy, &Proposal::trial(policy, past, disk), &[], past, disk).history;
    let saving = match change.before.asked.saturating_sub(change.after.asked) {
        0 => String::new(),
        saved => format!(
            ", which would also end {} of the {} prompts left",
            Grouped(saved),
            Grouped(change.before.asked)
        ),
    };
    output::remark(format_args!(
        "A test or a script can ignore these rules. Add --sandbox to bind it{saving}."
    ));
}
