//! Whether an exception in the user's `guard.toml` has any effect.

use sayso_engine::guard::{Exception, HIDDEN_CODE};
use sayso_policy::{Level, Pattern, Policy, Rule, Safeguard, Scope, did_you_mean};

/// Why it does nothing under these settings, if that is so.
pub fn why_idle(exception: &Exception, policy: &Policy) -> Option<String> {
    let name = exception.rule.as_str();
    if let Some(safeguard) = Safeguard::from_name(name) {
        let is_managed = policy.managed_safeguards().of(safeguard) != Level::Off;
        return is_managed.then(|| "the managed settings set this safeguard, so it has no exceptions".into());
    }
    let rules = policy.as_meant();
    let regexes = rules.restricting_regexes().map(|rule| rule.as_rule());
    let rules: Vec<&Rule> = rules.iter().filter(|rule| rule.verdict.restricts()).chain(regexes).collect();
    let scopes: Vec<Scope> =
        rules.iter().filter(|rule| rule.text == name).map(|rule| rule.source.scope).collect();
    if scopes.contains(&Scope::Managed) {
        return Some("the rule is in the managed settings, so it has no exceptions".into());
    }
    if name == HIDDEN_CODE || !scopes.is_empty() {
        return None;
    }
    let tool = Pattern::parse(name).tool;
    let texts = rules.iter().filter(|rule| rule.pattern.tool == tool).map(|rule| rule.text.as_str());
    let meant = did_you_mean(name, texts.chain(Safeguard::ALL.map(Safeguard::as_str)).chain([HIDDEN_CODE]));
    let hint = meant.map(|meant| format!("; did you mean {meant}?")).unwrap_or_default();
    Some(format!("no deny or ask rule in this project is spelled {name}{hint}"))
}

pub fn describe(exception: &Exception) -> String {
    let reads = if exception.only_reads { " where that only reads" } else { "" };
    let noun = if Safeguard::from_name(&exception.rule).is_some() { " safeguard" } else { "" };
    format!("{}{noun} does not stop `{}`{reads}", exception.rule, exception.command())
}
