use sayso_policy::Verdict;

use super::{BOTH, Check};
use crate::{Audit, Finding, Severity, samples};

pub static CHECK: Check = Check {
    id: "domain-wildcard",
    title: "An allow rule for domains that anyone can register",
    halves: BOTH,
    explanation: "`WebFetch` and `WebFetch(domain:*)` let any page be fetched, and an address can carry data out: \
        high. A wildcard in the registered part of a name, as in `example.*` or `*example.com`, admits \
        look-alikes: medium.",
    run,
};

/// Whether a wildcard stands in the last two labels, which are the ones that get registered.
pub(super) fn admits_strangers(domain: &str) -> bool {
    domain.rsplit('.').take(2).any(|label| label.contains('*'))
}

fn run(audit: &Audit) -> Vec<Finding> {
    let fetches = audit.rules(Verdict::Allow).filter(|entry| entry.rule.pattern.tool == "WebFetch");
    let findings = fetches.filter_map(|entry| {
        let (severity, message) = match entry.rule.pattern.domain().map_or("*", |domain| &domain.0) {
            "*" => {
                (Severity::High, "Any address is fetched unasked, and an address can carry your data out.")
            }
            domain if admits_strangers(domain) => {
                (Severity::Medium, "The wildcard admits domains that anyone can register.")
            }
            _ => return None,
        };
        let example = audit.unasked(samples::call(entry.rule, audit.places)?)?;
        let fix = "Name the domains, as in WebFetch(domain:docs.rs).";
        Some(Finding::new(&CHECK, severity, message, fix).on(entry).shown_by(example))
    });
    findings.collect()
}
