//! Replaces the one-off rules that "always allow" leaves behind, and finds rules that were never used.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use sayso_audit::covers;
use sayso_engine::{Session, guard};
use sayso_policy::{Rule, SettingsFile, Verdict, secrets};
use serde::{Serialize, Serializer};

use super::{History, Learnt};
use crate::generalise::{Basis, Candidate, Generaliser, Lesson, outermost};
use crate::trial::{blamed, under};

#[derive(Debug, Default, Serialize)]
pub struct Tidying {
    pub replacements: Vec<Replacement>,
    /// The file's other allow rules that decided no call in the history.
    #[serde(serialize_with = "masked")]
    pub unused: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Replacement {
    pub rule: String,
    /// Ask rules that go with it.
    pub asks: Vec<String>,
    pub review: Option<String>,
    /// Every command that one of these allows, `rule` allows too.
    #[serde(serialize_with = "masked")]
    pub replaces: Vec<String>,
}

pub fn tidy(
    session: &Session,
    generaliser: &Generaliser,
    history: &History,
    learnt: &Learnt,
    file: &SettingsFile,
) -> Tidying {
    let allows: Vec<&Rule> =
        file.rules.iter().filter(|rule| rule.verdict == Verdict::Allow && rule.dormant.is_none()).collect();
    let mut heaps = BTreeMap::<String, (Basis, Vec<String>)>::new();
    for &narrow in &allows {
        let Some(Candidate { rules, basis }) = candidate(session, generaliser, narrow) else { continue };
        let takes_in = |rule: &String| covers(&Rule::new(Verdict::Allow, rule), narrow, session.places);
        if let Some(general) = rules.into_iter().find(takes_in).filter(|general| *general != narrow.text) {
            heaps.entry(general).or_insert((basis, Vec::new())).1.push(narrow.text.clone());
        }
    }
    let is_written = |text: &str| allows.iter().any(|rule| rule.text == text);
    let frees_a_refusal = |rule: &str| {
        let policy = generaliser.policy_with([rule]);
        let session = under(session, &policy);
        let mut refused = history.entries.iter().filter(|entry| entry.was_refused());
        refused.any(|entry| !blamed(&entry.call.place(&session), &entry.call.to_call()).is_empty())
    };
    let as_learnt = |rule: &str| learnt.rules.iter().find(|learnt| learnt.text == rule);
    heaps.retain(|rule, (basis, narrow)| {
        let is_heap = narrow.len() as u64 >= basis.uses_needed(super::MIN_USES);
        is_written(rule)
            || as_learnt(rule).is_some()
            || (is_heap && !secrets::contains(rule) && !frees_a_refusal(rule))
    });

    let involved = heaps.iter().flat_map(|(rule, (_, narrow))| narrow.iter().chain([rule]));
    let used = learnt.rules_in_force.iter().filter(|rule| rule.calls > 0).map(|rule| &rule.written);
    let needed: HashSet<&String> = involved.chain(used).collect();
    let is_unused = |rule: &&&Rule| !history.entries.is_empty() && !needed.contains(&rule.text);
    let unused = allows.iter().filter(is_unused).map(|rule| rule.text.clone()).collect();

    let replacement = |(rule, (basis, replaces)): (String, (Basis, _))| Replacement {
        review: (basis.review().or_else(|| as_learnt(&rule)?.review.as_deref()))
            .filter(|_| !is_written(&rule))
            .map(|why| secrets::mask(why).into_owned()),
        asks: if is_written(&rule) { Vec::new() } else { generaliser.fences(&rule) },
        rule,
        replaces,
    };
    let mut replacements: Vec<Replacement> = heaps.into_iter().map(replacement).collect();
    replacements.sort_by_key(|replacement| Reverse(replacement.replaces.len()));
    Tidying { replacements, unused }
}

/// What the command in a rule teaches, if the rule is about just one.
fn candidate(session: &Session, generaliser: &Generaliser, rule: &Rule) -> Option<Candidate> {
    let pattern = rule.pattern.command().filter(|_| rule.pattern.tool == "Bash")?;
    let analysis = guard::analyze(session, pattern.literal_start());
    let lessons = outermost(&analysis).map(|run| generaliser.command(&run.argv, &session.cwd));
    let mut lessons = lessons.filter(|lesson| *lesson != Lesson::Nothing);
    match (lessons.next(), lessons.next()) {
        (Some(Lesson::Allow(candidate)), None) => Some(candidate),
        _ => None,
    }
}

fn masked<S: Serializer>(rules: &[String], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(rules.iter().map(|rule| secrets::mask(rule)))
}
