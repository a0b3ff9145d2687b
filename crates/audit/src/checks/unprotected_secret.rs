use std::collections::BTreeMap;
use std::path::PathBuf;

use sayso_engine::{Call, RealDisk};
use sayso_policy::{Pattern, Scope, Verdict, secrets};

use super::{BOTH, Check};
use crate::{Audit, Example, Finding, Mend, Severity};

pub static CHECK: Check = Check {
    id: "unprotected-secret",
    title: "A secret file that no rule protects",
    halves: BOTH,
    explanation: "The project holds a file such as `.env` or a private key, and Claude may read it unasked. \
        Templates such as `.env.example` and folders of dependencies are left out. Medium. `--fix` adds \
        the deny rule to the project's settings, if there is such a file.",
    run,
};

fn run(audit: &Audit) -> Vec<Finding> {
    if !audit.in_project || audit.places.home.starts_with(&audit.places.project) {
        return Vec::new();
    }
    let mut by_name: BTreeMap<String, Vec<(&str, Example)>> = BTreeMap::new();
    for (path, kind) in secrets::in_project(&audit.places.project) {
        let call = Call::new("Read", &audit.places.shorten(&path));
        if let Some(example) = audit.laxer_than(Verdict::Ask, call, &RealDisk) {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            by_name.entry(name.into_owned()).or_default().push((kind.holds, example));
        }
    }
    let own_files = [Scope::Project, Scope::Local].map(|scope| audit.places.file(scope));
    let exists = |path: &&PathBuf| audit.policy.files().iter().any(|file| file.path() == Some(path));
    let home = own_files.iter().find(exists);
    let findings = by_name.into_iter().map(|(name, mut files)| {
        let others = if files.len() > 1 {
            format!(" and {} more of that name", files.len() - 1)
        } else {
            String::new()
        };
        let (holds, example) = files.swap_remove(0);
        let path = example.call.content().unwrap_or_default().to_owned();
        let rule = Pattern::spell("Read", &name.replace(['[', ']', '!', '\\'], "?"));
        let message = format!("Claude can read {path}{others} unasked; such a file holds {holds}.");
        Finding::new(&CHECK, Severity::Medium, message, format!("Deny {rule}."))
            .in_file(home.unwrap_or(&own_files[0]))
            .about(&path)
            .shown_by(example)
            .mended_by(home.map(|_| Mend::moving(None, vec![(Verdict::Deny, rule)])))
    });
    findings.collect()
}
