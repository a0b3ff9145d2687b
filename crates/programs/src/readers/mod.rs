//! What data can't say: programs whose arguments are a language of their own.
//!
//! A reader runs once the entry's traits and options are applied. It calls
//! [`Reading::assign_operands`] itself, and may change anything before or after.

mod archives;
mod awk;
mod builtins;
mod container;
mod downloads;
mod feeders;
mod find;
mod forge;
mod git;
mod git_settings;
mod jq;
mod kubernetes;
mod sed;
mod sql;
mod system;
mod tasks;
mod tools;
mod wrappers;

pub use awk::read_program as awk;
pub use jq::read_filter as jq;

use crate::reading::Reading;

pub fn run(name: &str, reading: &mut Reading) {
    match name {
        "cloc" => tools::cloc(reading),
        "cloud" => tools::cloud(reading),
        "compose" => container::compose(reading),
        "container" => container::read(reading),
        "curl" => downloads::curl(reading),
        "date" => system::date(reading),
        "editor" => wrappers::editor(reading),
        "env" => wrappers::env(reading),
        "fd" => feeders::fd(reading),
        "fileset" => tools::fileset(reading),
        "find" => find::read(reading),
        "forge" => forge::read(reading),
        "gcloud" => tools::gcloud(reading),
        "git" => git::read(reading),
        "helm" => kubernetes::helm(reading),
        "kill" => system::kill(reading),
        "kubectl" => kubernetes::kubectl(reading),
        "make" => tasks::make(reading),
        "parallel" => feeders::parallel(reading),
        "printf" => builtins::printf(reading),
        "redis" => sql::redis(reading),
        "rsync" => archives::rsync(reading),
        "script" => tasks::script(reading),
        "sed" => sed::read(reading),
        "socat" => wrappers::socat(reading),
        "sql" => sql::read(reading),
        "ssh" => wrappers::ssh(reading),
        "tar" => archives::tar(reading),
        "test" => builtins::test(reading),
        "unzip" => archives::unzip(reading),
        "uv-pip" => tools::uv_pip(reading),
        "wget" => downloads::wget(reading),
        "xargs" => feeders::xargs(reading),
        "yq" => jq::yq(reading),
        "zip" => archives::zip(reading),
        _ => {
            reading.assign_operands();
            reading.give_up();
        }
    }
}
