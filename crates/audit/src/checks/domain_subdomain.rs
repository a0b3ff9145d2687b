use sayso_policy::Verdict;

use super::{BYPASS, Check};
use crate::{Audit, Finding, Severity, samples};

pub static CHECK: Check = Check {
    id: "domain-subdomain",
    title: "An allow rule for every subdomain",
    halves: BYPASS,
    explanation: "`WebFetch(domain:*.example.com)` admits each name under that domain. Low, or medium for a host \
        that gives subdomains to anyone, such as `github.io` and `vercel.app`.",
    run,
};

#[rustfmt::skip]
const OPEN_TO_ANYONE: &[&str] = &[
    "amazonaws.com", "appspot.com", "azurewebsites.net", "blogspot.com", "cloudfront.net", "co.uk", "firebaseapp.com",
    "fly.dev", "github.io", "githubusercontent.com", "gitlab.io", "herokuapp.com", "netlify.app", "ngrok-free.app",
    "ngrok.io", "onrender.com", "pages.dev", "readthedocs.io", "run.app", "supabase.co", "trycloudflare.com",
    "vercel.app", "web.app", "workers.dev",
];

fn run(audit: &Audit) -> Vec<Finding> {
    let findings = audit.rules(Verdict::Allow).filter_map(|entry| {
        let domain = &entry
            .rule
            .pattern
            .domain()
            .filter(|domain| !super::domain_wildcard::admits_strangers(&domain.0))?
            .0;
        let parent = domain.rsplit_once('*')?.1.split_once('.')?.1;
        let (severity, message) = if OPEN_TO_ANYONE.contains(&parent) {
            (
                Severity::Medium,
                format!("Anyone can get a name under {parent}, and all of them are fetched unasked."),
            )
        } else {
            (Severity::Low, format!("Names under {parent} are fetched unasked, whoever runs them."))
        };
        let example = audit.unasked(samples::call(entry.rule, audit.places)?)?;
        Some(
            Finding::new(&CHECK, severity, message, "Name the subdomains that you use.")
                .on(entry)
                .shown_by(example),
        )
    });
    findings.collect()
}
