//! The risky ways to go on from a program and its subcommands. Listing them is slow, so it is done once.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::{Arc, PoisonError, RwLock};

use sayso_programs::{Catalog, Class, Effect, Extension, ExtensionKind};
use sayso_shell::Arg;

use crate::samples::{describe, disarming};

/// Subcommands that every reader knows to run things, so that they make the plainest example.
const TELLING: &[&str] = &["run", "exec", "install", "dlx", "extension"];

#[derive(Default)]
pub struct Risks(RwLock<HashMap<Vec<String>, Arc<Vec<Extension>>>>);

impl Risks {
    /// The worst and plainest first. Each example holds only the words to add to `command`.
    pub(crate) fn after(&self, command: &[String], catalog: &Catalog) -> Arc<Vec<Extension>> {
        if let Some(risks) = self.0.read().unwrap_or_else(PoisonError::into_inner).get(command) {
            return risks.clone();
        }
        let is_global = |risk: &Extension| {
            let without_subcommands = [&command[..1], &risk.example[command.len()..]].concat();
            let starts = |effect: &Effect| matches!(effect, Effect::Runs(_) | Effect::Code(_));
            command.len() > 1 && describe(catalog, &without_subcommands).effects.iter().any(starts)
        };
        let mut risks =
            catalog.extensions(&Vec::from_iter(command.iter().map(|word| Arg::from(word.as_str()))));
        risks.retain(|risk| match (risk.class(), risk.kind) {
            // An option that might lead to code by way of some configuration, or that every subcommand has, is noise.
            (Class::RunsAnything, ExtensionKind::Option) => shows_code(risk) && !is_global(risk),
            (class, _) => (Class::Fetches..=Class::RunsAnything).contains(&class),
        });
        risks.sort_by_cached_key(|risk| {
            let is_telling =
                risk.invocation.subcommands.first().is_some_and(|name| TELLING.contains(&name.as_str()));
            let is_printable = shows_code(risk) || disarming(catalog, &risk.example).is_some();
            let is_plain = risk.kind != ExtensionKind::Option;
            let has_real_name = !risk.invocation.subcommands.iter().any(|name| name.contains("example"));
            Reverse((
                risk.class(),
                is_printable,
                is_telling,
                shows_code(risk),
                is_plain,
                has_real_name,
                Reverse(risk.example.len()),
            ))
        });
        risks.iter_mut().for_each(|risk| drop(risk.example.drain(..command.len())));
        let mut known = self.0.write().unwrap_or_else(PoisonError::into_inner);
        known.entry(command.to_vec()).or_insert(Arc::new(risks)).clone()
    }
}

/// Whether the example runs the harmless code that the catalog fills in, and fetches nothing to do so.
pub fn shows_code(risk: &Extension) -> bool {
    let mut words =
        risk.example.iter().flat_map(|word| word.split(|character: char| !character.is_alphanumeric()));
    let is_saved_for_later =
        risk.invocation.subcommands.iter().any(|name| matches!(name.as_str(), "config" | "alias"));
    let runs_it =
        !is_saved_for_later && (risk.invocation.runs_more() || risk.kind != ExtensionKind::Subcommand);
    runs_it
        && risk.invocation.class != Class::Fetches
        && words.any(|word| matches!(word, "id" | "print" | "console"))
}
