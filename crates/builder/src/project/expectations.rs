//! One call for each proposed rule: the test of the proposal, and the lines of `permissions.test`.

use std::collections::HashSet;
use std::fmt;

use sayso_engine::test_file::{ASK_RULE, TestFile};
use sayso_engine::{Call, Disk, Session, host};
use sayso_policy::{BOM, Pattern, Policy, Scope, Verdict};
use serde::Serialize;

use crate::{Proposal, Proposed};

const HEADER: &str = "# What Claude Code should do with each call; ask-rule is a prompt that a rule demands. `sayso test` checks it.\n";

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Expectation {
    pub verdict: Verdict,
    /// A bare command, or `Tool(content)`.
    pub call: String,
}

impl Expectation {
    pub(super) fn of(proposed: &Proposed) -> Option<Self> {
        let pattern = Pattern::parse(&proposed.rule);
        let content = pattern.content.as_deref().filter(|content| !content.contains('\n'))?;
        let (verdict, call) = match pattern.path() {
            Some(path) if path.negated && pattern.tool == "Read" => {
                (Verdict::Allow, format!("Read({})", &content[1..]))
            }
            Some(_) if !content.starts_with(['/', '!']) => (
                proposed.verdict,
                format!("{}({})", pattern.tool, content.replace("**", "*").replace('*', "local")),
            ),
            None if pattern.tool == "Bash"
                && pattern.parameter().is_none_or(|(name, _)| name != "dangerouslyDisableSandbox") =>
            {
                // Only a rule's one and last wildcard may stand for no word at all.
                let word = if content.matches('*').count() > 1 { " example " } else { " " };
                let words =
                    format!("{} ", content.trim_end_matches(":*")).replace(" * ", word).replace('*', "");
                (proposed.verdict, words.split_whitespace().collect::<Vec<_>>().join(" "))
            }
            _ => return None,
        };
        (!call.is_empty()).then_some(Self { verdict, call })
    }

    pub fn call(&self) -> Call {
        Call::parse(&self.call)
    }
}

impl fmt::Display for Expectation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        // A call that no rule allows asks too, so a plain `ask` would pass without its rule.
        let word = if self.verdict == Verdict::Ask { ASK_RULE } else { self.verdict.as_str() };
        write!(out, "{word:<8} {}", self.call)
    }
}

/// The calls that the project's shared settings, on their own, decide as the proposal means them to.
pub fn expectations(proposal: &Proposal, policy: &Policy, disk: &dyn Disk) -> Vec<Expectation> {
    let shared = policy.files().iter().filter(|file| file.scope() == Scope::Project).cloned();
    let shared = Policy::from_files(policy.places(), shared);
    let session = Session::new(&shared, disk);
    let mut seen = HashSet::new();
    let mut expectations: Vec<Expectation> = (proposal.rules().iter())
        .filter(|proposed| proposed.scope == Scope::Project)
        .filter_map(Expectation::of)
        .filter(|expected| seen.insert(expected.call.clone()))
        .filter(|expected| {
            let call = expected.call();
            let decision = host::decide(&session, &call);
            decision.verdict == expected.verdict
                && (expected.verdict != Verdict::Ask || decision.rule().is_some())
        })
        .collect();
    expectations.sort_by_key(|expected| expected.verdict);
    expectations
}

/// A test file with a line added for each call that it does not have yet, under whatever verdict.
pub fn with_expectations(text: &str, expectations: &[Expectation]) -> String {
    let present: HashSet<String> = TestFile::parse(text.trim_start_matches(BOM))
        .cases
        .iter()
        .map(|case| case.request.call.to_string())
        .collect();
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let missing = expectations.iter().filter(|expected| !present.contains(&expected.call().to_string()));
    let added: String = missing.map(|expected| format!("{expected}{ending}")).collect();
    match text {
        _ if added.is_empty() => text.to_owned(),
        "" => format!("{HEADER}{added}"),
        _ => format!("{text}{}{added}", if text.ends_with('\n') { "" } else { ending }),
    }
}
