//! Deny and ask rules, held against an action in every spelling.

mod commands;
mod meaning;
mod paths;
pub mod pause;
mod powershell;
mod protection;
mod regexes;
mod tools;

use sayso_rules::Rule;

pub use self::commands::Readings;
pub(crate) use self::commands::spellings;
pub use self::regexes::plain_forms;
use crate::search::{self, Analysis, DoubtKind};
use crate::walk::Budget;
use crate::{Action, Cause, Context, Deed, Stop};

pub fn find<'a>(context: &Context<'a>, action: &Action) -> Vec<Stop<'a>> {
    // A proven deny must not wait for a long walk of the disk.
    find_within(context, action, &Budget::quick(), false)
        .or_else(|| find_within(context, action, &Budget::default(), true))
        .unwrap_or_default()
}

/// `None` if the budget was too small to tell, unless this is the last try.
fn find_within<'a>(
    context: &Context<'a>,
    action: &Action,
    budget: &Budget,
    is_last: bool,
) -> Option<Vec<Stop<'a>>> {
    let analysis = match action.deed {
        Deed::Shell(code) => search::analyze_within(context, code, budget),
        Deed::PowerShell(code) => search::analyze_powershell(context, code, budget),
        _ => Analysis::default(),
    };
    let mut stops = Stops { context, analysis: &analysis, budget, found: Vec::new() };
    tools::find(&mut stops, action);
    commands::find(&mut stops);
    powershell::find(&mut stops);
    regexes::find(&mut stops, action);
    if !stops.denies() {
        paths::find(&mut stops);
    }
    if budget.is_spent() && !stops.denies() && !is_last {
        return None;
    }
    protection::find(&mut stops, action);
    stops.add_doubts();
    for why in context.agent.unreadable_settings() {
        stops.add(Stop::ask(action.tool, Cause::Unreadable(why)), None);
    }
    crate::safeguards::add_stops(&mut stops.found, context, action, &analysis);
    Some(stops.found)
}

struct Stops<'s, 'a> {
    context: &'s Context<'a>,
    /// Empty for an action that runs no shell code.
    analysis: &'s Analysis,
    budget: &'s Budget,
    found: Vec<Stop<'a>>,
}

impl<'a> Stops<'_, 'a> {
    fn denies(&self) -> bool {
        self.found.iter().any(|stop| stop.denies)
    }

    /// Adds a stop unless the user has made an exception, or its rule already has one as strict.
    fn add(&mut self, stop: Stop<'a>, run: Option<usize>) {
        // A pause lifts some of the causes that have no rule, so one of those can't stand for another.
        let id = |stop: &Stop| stop.rule.map(|rule| rule.id).ok_or(std::mem::discriminant(&stop.cause));
        let is_known = self.found.iter().any(|known| id(known) == id(&stop) && known.denies >= stop.denies);
        if !is_known && !stop.rule.is_some_and(|rule| self.is_excepted(rule, &stop.part, run)) {
            self.found.push(stop);
        }
    }

    fn is_excepted(&self, rule: &Rule, part: &str, run: Option<usize>) -> bool {
        self.context.config.exceptions_to(rule).any(|exception| {
            exception.covers_text(part)
                || run
                    .is_some_and(|run| exception.covers_run(&self.context.config.catalog, self.analysis, run))
        })
    }

    fn add_doubts(&mut self) {
        for doubt in &self.analysis.doubts {
            let (part, why) = (&doubt.part, doubt.why.clone());
            match doubt.kind {
                DoubtKind::Unreadable => self.add(Stop::ask(part, Cause::Unreadable(why)), None),
                DoubtKind::HiddenCode => {
                    let holds = |rule: &Rule| !self.context.config.excepts_hidden_code(rule, part);
                    if shell_rules(self.context)
                        .chain(powershell::rules(self.context, self.analysis))
                        .any(holds)
                    {
                        self.add(Stop::ask(part, Cause::HiddenCode(why)), None);
                    }
                }
            }
        }
    }
}

/// The rules, regex ones too, that a shell command could break.
fn shell_rules<'a>(context: &Context<'a>) -> impl Iterator<Item = &'a Rule> {
    context.rules.iter().filter(|rule| binds_the_shell(rule)).chain(regexes::binding_the_shell(context))
}

/// Whether a shell command could break this rule.
fn binds_the_shell(rule: &Rule) -> bool {
    let pattern = &rule.pattern;
    let is_parameter =
        || pattern.parameter().is_some_and(|(name, _)| sayso_rules::tools::has_parameter("Bash", name));
    rule.verdict.restricts()
        && match pattern.tool.as_str() {
            "Bash" => pattern.command().is_some() && !is_parameter(),
            "Read" | "Edit" => pattern.path().is_some_and(|path| !path.negated),
            _ => false,
        }
}
