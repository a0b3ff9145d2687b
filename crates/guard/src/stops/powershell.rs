//! Deny and ask rules for `PowerShell`, held against every command that PowerShell can run.

use sayso_rules::{CommandPattern, Rule, Verdict};

use super::meaning::{self, Fit};
use super::{Stops, commands};
use crate::Context;
use crate::search::{Analysis, describe_powershell};

pub fn find(stops: &mut Stops) {
    let (context, analysis) = (stops.context, stops.analysis);
    let catalog = &context.config.catalog;
    let is_inside = |run: usize| analysis.in_powershell.iter().any(|runs| runs.contains(&run));
    for (rule, content) in
        rules(context, analysis).filter_map(|rule| Some((rule, rule.pattern.content.as_ref()?)))
    {
        let content = content.replace('\\', "/");
        let pattern = CommandPattern::parse(&content.to_lowercase());
        for (index, run) in analysis.runs.iter().enumerate().filter(|&(index, _)| is_inside(index)) {
            if commands::spellings(catalog, run).iter().any(|text| pattern.matches(&text.to_lowercase())) {
                commands::add(stops, rule, index, Fit::Surely);
            }
        }
        if let Some(pipelines) = meaning::read(context, &content, describe_powershell) {
            commands::by_meaning(stops, rule, &pipelines, is_inside);
        }
    }
}

/// Those that bear on a call: none unless it runs PowerShell.
pub fn rules<'a>(context: &Context<'a>, analysis: &Analysis) -> impl Iterator<Item = &'a Rule> + use<'a> {
    let verdicts = if analysis.in_powershell.is_empty() { &[][..] } else { &[Verdict::Deny, Verdict::Ask] };
    let rules = context.rules;
    verdicts
        .iter()
        .flat_map(move |&verdict| rules.for_tool(verdict, "PowerShell"))
        .filter(|rule| rule.pattern.command().is_some())
}
