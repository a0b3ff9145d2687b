//! `xtask/verify/plans.toml`, whose first lines say what each key means.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use sayso_programs::Catalog;
use serde::Deserialize;

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Plan {
    pub samples: Vec<String>,
    pub values: String,
    pub lines: BTreeMap<String, String>,
    pub options: String,
    pub negations: String,
    pub skip: String,
    pub loads: String,
    pub writes: String,
    pub starts: String,
    pub connects: bool,
    pub builtin: bool,
    pub endless: bool,
}

/// By command. Each has what its program's plan says too, but for the samples.
pub fn all() -> Result<BTreeMap<String, Plan>> {
    let tables: BTreeMap<String, Plan> = toml::from_str(include_str!("../../verify/plans.toml"))?;
    let mut own = BTreeMap::new();
    for (names, plan) in tables {
        let (start, last) = names.split_at(names.rfind(' ').map_or(0, |space| space + 1));
        for command in last.split('|').map(|name| format!("{start}{name}")) {
            Catalog::builtin().checklist(&command).with_context(|| format!("`{command}` has no entry"))?;
            ensure!(own.insert(command.clone(), plan.clone()).is_none(), "`{command}` has two plans");
        }
    }
    let inherit = |(command, plan): (&String, &Plan)| {
        let program = command.split_once(' ').and_then(|(program, _)| own.get(program));
        (command.clone(), program.map_or_else(|| plan.clone(), |program| plan.under(program)))
    };
    Ok(own.iter().map(inherit).collect())
}

impl Plan {
    fn under(&self, program: &Self) -> Self {
        let both = |field: fn(&Self) -> &String| format!("{} {}", field(self), field(program));
        Self {
            values: both(|plan| &plan.values),
            negations: both(|plan| &plan.negations),
            skip: both(|plan| &plan.skip),
            loads: both(|plan| &plan.loads),
            writes: both(|plan| &plan.writes),
            starts: both(|plan| &plan.starts),
            connects: self.connects || program.connects,
            ..self.clone()
        }
    }

    /// The value that the plan gives for an option.
    pub fn value(&self, option: &str) -> Option<&str> {
        self.values.split_whitespace().find_map(|pair| pair.strip_prefix(option)?.strip_prefix('='))
    }
}
