//! What the checks on a file's keys share.

use sayso_policy::{Member, Verdict};

use crate::{Mend, Severity};

/// The top-level keys that bear on permissions.
pub const TOP_LEVEL: &[&str] = &[
    "permissions",
    "hooks",
    "sandbox",
    "disableAllHooks",
    "disableAutoMode",
    "allowManagedHooksOnly",
    "allowManagedPermissionRulesOnly",
    "enableAllProjectMcpServers",
    "enabledMcpjsonServers",
    "disabledMcpjsonServers",
    sayso_policy::regex::KEY,
    sayso_policy::Safeguard::KEY,
];

pub const IN_PERMISSIONS: &[&str] = &[
    "allow",
    "ask",
    "deny",
    "additionalDirectories",
    "blockReadsOutsideWorkingDirectories",
    "defaultMode",
    "disableBypassPermissionsMode",
    "disableAutoMode",
];

/// The keys of the `permissions` block that counts.
pub fn permissions(top_level: &[Member]) -> &[Member] {
    top_level.iter().rfind(|member| member.name == "permissions").map_or(&[], |member| &member.members)
}

/// The list that people mean by a name from the command line's flags or from other tools.
pub fn list_meant(name: &str) -> Option<&'static str> {
    match name.to_lowercase().replace(['_', '-'], "").as_str() {
        "allowed" | "allowedtools" | "allowlist" | "whitelist" => Some("allow"),
        "denied" | "deniedtools" | "denylist" | "disallow" | "disallowed" | "disallowedtools" | "block"
        | "blocked" | "blocklist" | "blacklist" => Some("deny"),
        _ => None,
    }
}

/// The rules that `member` would hold, were it the key `meant`. `None` if it holds anything else.
fn rules(meant: &str, member: &Member) -> Option<Vec<(Verdict, String)>> {
    if meant == "permissions" {
        let lists: Option<Vec<_>> = member.members.iter().map(|list| rules(&list.name, list)).collect();
        return Some(lists?.concat());
    }
    let verdict = Verdict::ALL.into_iter().find(|verdict| verdict.as_str() == meant)?;
    Some(member.texts.iter().map(|text| (verdict, text.clone())).collect())
}

pub fn severity_of_losing(meant: &str, member: &Member) -> Severity {
    let restricts = |name: &str, list: &Member| matches!(name, "deny" | "ask") && !list.texts.is_empty();
    let loses = restricts(meant, member) || member.members.iter().any(|list| restricts(&list.name, list));
    if loses { Severity::High } else { Severity::Medium }
}

/// Takes a key that does nothing away, and adds its rules to the lists that count.
pub fn move_rules(meant: &str, member: &Member) -> Option<Mend> {
    let rules = rules(meant, member).filter(|rules| !rules.is_empty())?;
    Some(Mend::moving(Some(member.key.start), rules))
}
