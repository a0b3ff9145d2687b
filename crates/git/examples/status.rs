//! Prints the state of the repository around the working directory, for comparing with git's own answers.

use std::path::Path;

use sayso_git::{Checkout, OtherKind, Repository, Result, Unreadable};

fn main() -> Result<()> {
    let folder = std::env::current_dir().map_err(|_| Unreadable)?;
    let checkout = Checkout::around(&folder).ok_or(Unreadable)?;
    let name = |path: &Path| path.strip_prefix(checkout.root()).unwrap_or(path).display().to_string();
    checkout.modified(&folder)?.iter().for_each(|path| println!("modified {}", name(path)));
    checkout.staged(&folder)?.iter().for_each(|path| println!("staged {}", name(path)));
    for other in checkout.others(&folder)? {
        let label = if other.is_ignored { "ignored" } else { "untracked" };
        println!("{label} {}{}", name(&other.path), if other.kind == OtherKind::File { "" } else { "/" });
    }
    let branches = checkout.references()?.into_iter().filter(|name| name.starts_with("refs/heads/"));
    for branch in branches {
        println!("only {branch} {}", checkout.commits_only_in(std::slice::from_ref(&branch), None)?);
    }
    println!("stashes {}", checkout.stashes()?.len());
    println!("branch {}", checkout.branch().unwrap_or_default());
    Ok(())
}
