//! What data can't say: programs whose arguments are a language of their own.
//!
//! A reader runs once the entry's traits and options are applied. It calls
//! [`Reading::assign_operands`] itself, and may change anything before or after.

mod archives;
mod awk;
mod builtins;
mod container;
mod feeders;
mod find;
mod forge;
mod git;
mod git_settings;
mod jq;
mod sed;
mod sql;
mod system;
mod tasks;
mod wrappers;

pub use awk::read_program as awk;
pub use jq::read_filter as jq;

use crate::reading::Reading;

pub fn run(name: &str, reading: &mut Reading) {
    match name {
        "date" => system::date(reading),
        "kill" => system::kill(reading),
        "rsync" => archives::rsync(reading),
        "socat" => wrappers::socat(reading),
        "unzip" => archives::unzip(reading),
        "yq" => jq::yq(reading),
        "zip" => archives::zip(reading),
        "container" => container::read(reading),
        "env" => wrappers::env(reading),
        "fd" => feeders::fd(reading),
        "find" => find::read(reading),
        "forge" => forge::read(reading),
        "git" => git::read(reading),
        "make" => tasks::make(reading),
        "script" => tasks::script(reading),
        "sql" => sql::read(reading),
        "parallel" => feeders::parallel(reading),
        "printf" => builtins::printf(reading),
        "sed" => sed::read(reading),
        "ssh" => wrappers::ssh(reading),
        "tar" => archives::tar(reading),
        "test" => builtins::test(reading),
        "xargs" => feeders::xargs(reading),
        _ => {
            reading.assign_operands();
            reading.give_up();
        }
    }
}
