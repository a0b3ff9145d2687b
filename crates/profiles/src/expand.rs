//! The host ignores an allow rule with `*` in a server's name, so it gets one rule for each such server.

use std::collections::BTreeSet;

use sayso_policy::servers::{self, Standing};
use sayso_policy::{Policy, Verdict, stars_match, tools};

use crate::Lists;

/// The names of MCP servers, as rules spell them.
#[derive(Clone, Debug, Default)]
pub struct Servers(Vec<String>);

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Expansion {
    pub rule: String,
    pub into: Vec<String>,
}

impl Servers {
    /// Those that the user has set up or approved, and the files that could not be read.
    pub fn approved(policy: &Policy) -> (Self, Vec<String>) {
        let configured = servers::configured(policy);
        let approved = configured.servers.iter().filter(|server| server.standing == Standing::Approved);
        (approved.map(|server| server.segment()).collect(), configured.problems)
    }

    pub(crate) fn named_in(rules: &Lists) -> Self {
        let names = rules.allow.iter().filter_map(|rule| Some(tools::mcp_parts(rule)?.0));
        names.collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// `None` for a rule that the host takes as it is.
    pub(crate) fn expand_rule(&self, verdict: Verdict, rule: &str) -> Option<Vec<String>> {
        let (server, tool) = tools::mcp_parts(rule)?;
        (verdict == Verdict::Allow && server.contains('*')).then(|| {
            let matching = self.0.iter().filter(|name| stars_match(server, name));
            matching.map(|name| format!("mcp__{name}__{}", tool.unwrap_or("*"))).collect()
        })
    }

    pub fn expand(&self, rules: &Lists) -> Lists {
        let expand = |(verdict, rule): (Verdict, &str)| {
            let rules = self.expand_rule(verdict, rule).unwrap_or_else(|| vec![rule.to_owned()]);
            rules.into_iter().map(move |rule| (verdict, rule))
        };
        rules.iter().flat_map(expand).collect()
    }

    pub fn expansions(&self, rules: &Lists) -> Vec<Expansion> {
        let expansion = |(verdict, rule): (Verdict, &str)| {
            Some(Expansion { rule: rule.to_owned(), into: self.expand_rule(verdict, rule)? })
        };
        rules.iter().filter_map(expansion).collect()
    }
}

impl<S: Into<String>> FromIterator<S> for Servers {
    fn from_iter<I: IntoIterator<Item = S>>(names: I) -> Self {
        Self(names.into_iter().map(Into::into).collect())
    }
}
