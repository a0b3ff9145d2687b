//! The checks: one file each, named after its finding.

mod bash_exec_option;
mod bash_exec_runner;
mod bash_trailing_wildcard;
mod bash_wildcard;
mod belongs_in_ask;
mod blanket_ask;
mod broken_regex;
mod committed_local;
mod covered_rule;
mod dead_rule;
mod defeated_deny;
mod domain_subdomain;
mod domain_wildcard;
mod dropped_file;
mod duplicate_key;
mod duplicate_rule;
mod failed_test;
mod hooks_disabled;
mod idle_negation;
mod idle_safeguard;
mod leaky_rule;
mod mcp_uncovered;
mod mcp_wildcard;
mod misanchored_path;
mod misplaced_key;
mod misspelt_key;
mod path_escape;
mod path_unbounded;
mod prompts_skipped;
mod sandbox_exclusion;
mod sandbox_ignored;
mod sandbox_socket;
mod sandbox_unavailable;
mod sandbox_unbound;
mod sandbox_upload;
mod sandbox_writable;
mod saved_scrap;
mod secret_in_rule;
mod shadowed_rule;
mod skipped_entry;
mod unknown_server;
mod unprotected_secret;

pub use self::failed_test::CHECK as FAILED_TEST;
use crate::{Audit, Finding};

#[derive(Debug)]
pub struct Check {
    /// Stable: people accept findings by it, and CI filters on it.
    pub id: &'static str,
    pub title: &'static str,
    pub halves: &'static [Half],
    /// In Markdown: why it matters, how severe it is, what to do.
    pub explanation: &'static str,
    pub(crate) run: fn(&Audit) -> Vec<Finding>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Half {
    /// What is wrong with the file as written.
    Lint,
    /// What gets past the rules.
    Bypass,
}

const LINT: &[Half] = &[Half::Lint];
const BYPASS: &[Half] = &[Half::Bypass];
const BOTH: &[Half] = &[Half::Lint, Half::Bypass];

/// In the order in which findings of one severity are shown.
pub static CHECKS: &[&Check] = &[
    &dropped_file::CHECK,
    &hooks_disabled::CHECK,
    &failed_test::CHECK,
    &secret_in_rule::CHECK,
    &prompts_skipped::CHECK,
    &misplaced_key::CHECK,
    &misspelt_key::CHECK,
    &duplicate_key::CHECK,
    &dead_rule::CHECK,
    &skipped_entry::CHECK,
    &misanchored_path::CHECK,
    &path_escape::CHECK,
    &broken_regex::CHECK,
    &idle_safeguard::CHECK,
    &bash_wildcard::CHECK,
    &bash_exec_runner::CHECK,
    &defeated_deny::CHECK,
    &path_unbounded::CHECK,
    &domain_wildcard::CHECK,
    &unprotected_secret::CHECK,
    &sandbox_unavailable::CHECK,
    &sandbox_exclusion::CHECK,
    &sandbox_writable::CHECK,
    &sandbox_socket::CHECK,
    &sandbox_upload::CHECK,
    &sandbox_unbound::CHECK,
    &sandbox_ignored::CHECK,
    &committed_local::CHECK,
    &leaky_rule::CHECK,
    &bash_trailing_wildcard::CHECK,
    &bash_exec_option::CHECK,
    &belongs_in_ask::CHECK,
    &mcp_wildcard::CHECK,
    &domain_subdomain::CHECK,
    &shadowed_rule::CHECK,
    &idle_negation::CHECK,
    &unknown_server::CHECK,
    &mcp_uncovered::CHECK,
    &blanket_ask::CHECK,
    &covered_rule::CHECK,
    &saved_scrap::CHECK,
    &duplicate_rule::CHECK,
];
