//! The host model: what Claude Code does with a call, quirks included. See `docs/host.md`.
//!
//! A tool's own check comes first and leaves its steps. Then rules for the whole tool, a hook's `allow` and
//! the mode may overrule it, each as far as it can.

mod auto;
mod bash;
mod explain;
mod files;
mod protected;
pub mod sandbox;
mod tools;
mod web;

use sayso_policy::{Mode, Rule, Rules, Verdict};

pub use self::auto::is_dropped_in_auto_mode;
pub use self::explain::explain;
pub(crate) use self::protected::is_hosts_own;
pub use self::protected::is_protected;
use crate::{Call, Decision, Open, Reason, Session, Step};

/// What the host does with the call when no hook answers.
pub fn decide<'a>(session: &Session<'a>, call: &'a Call) -> Decision<'a> {
    Judge::new(session).decide(call, false)
}

/// What the host does with the call once a hook has answered `allow`.
pub fn decide_if_hook_allows<'a>(session: &Session<'a>, call: &'a Call) -> Decision<'a> {
    Judge::new(session).decide(call, true)
}

struct Judge<'a, 's> {
    session: &'s Session<'a>,
    rules: Rules<'a>,
    /// Allow rules on trial, besides the policy's.
    trial: Option<Rules<'a>>,
}

/// What can overrule a prompt, from the weakest to the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Force {
    /// A rule for the whole tool, or a hook.
    WholeTool,
    Bypass,
    Nothing,
}

/// The least that overrules the step, if it is a prompt.
fn resistance(step: &Step) -> Option<Force> {
    (step.verdict == Verdict::Ask).then_some(match step.reason {
        Reason::Rule
        | Reason::Critical
        | Reason::Check(tools::NEEDS_ANSWER | files::READS_BLOCKED | bash::DENIED_IN_SCRIPT) => {
            Force::Nothing
        }
        Reason::Protected
        | Reason::Mode(_)
        | Reason::Check(bash::BACKGROUND | files::LEADS_OUT | sandbox::LEAVES) => Force::Bypass,
        _ => Force::WholeTool,
    })
}

impl<'a, 's> Judge<'a, 's> {
    fn new(session: &'s Session<'a>) -> Self {
        Self { session, rules: session.policy.in_force(), trial: None }
    }

    fn decide(&self, call: &'a Call, hook_allows: bool) -> Decision<'a> {
        let tool = sayso_policy::tools::canonical(&call.tool);
        if let Some(rule) = self.restriction_for_tool(Verdict::Deny, tool, call) {
            return Step::by_rule(tool, rule).into();
        }
        let mut decision = self.tool(call);
        // The sandbox stands in for an ask rule on the whole tool, but not for one on a parameter.
        let is_sandboxed = self.apply_sandbox(call, &mut decision);
        let holds = |rule: &&Rule| !is_sandboxed || rule.pattern.parameter().is_some();
        if decision.verdict != Verdict::Deny
            && let Some(rule) = self.restriction_for_tool(Verdict::Ask, tool, call).filter(holds)
        {
            decision.overrule(Step::by_rule(tool, rule));
        }
        if decision.verdict == Verdict::Ask {
            self.settle_prompt(&mut decision, tool, call, hook_allows);
        }
        decision
    }

    fn settle_prompt(&self, decision: &mut Decision<'a>, tool: &'a str, call: &Call, hook_allows: bool) {
        let mode = self.session.mode;
        let needed = decision.steps.iter().filter_map(resistance).max().unwrap_or(Force::WholeTool);
        // For a file tool, `Tool(*)` ends at the working directories.
        let is_outside =
            call.command().is_none() && decision.steps.iter().any(|step| step.reason == Reason::Outside);
        let reaches = |rule: &&Rule| self.keeps(rule) && !(is_outside && rule.text.ends_with("(*)"));
        let whole_tool = || self.allowing(|rules| rules.whole_tool(Verdict::Allow, tool).find(reaches));
        if needed <= Force::WholeTool
            && let Some(rule) = whole_tool()
        {
            decision.overrule(Step::by_rule(tool, rule));
        } else if needed <= Force::WholeTool && hook_allows {
            decision.overrule(Step::new(tool, Verdict::Allow, Reason::Free("a hook allows it")));
        } else if needed <= Force::Bypass && mode == Mode::BypassPermissions {
            decision.overrule(Step::new(tool, Verdict::Allow, Reason::Mode(mode)));
        } else if mode == Mode::DontAsk {
            decision.overrule(Step::new(tool, Verdict::Deny, Reason::Mode(mode)));
        } else if mode == Mode::Auto
            && decision.rule().is_none()
            && !matches!(tool, "AskUserQuestion" | "ExitPlanMode")
        {
            decision.open = Some(Open::Classifier);
        }
    }

    /// A deny or ask rule for the whole tool, or for one of the call's parameters.
    fn restriction_for_tool(&self, verdict: Verdict, tool: &str, call: &Call) -> Option<&'a Rule> {
        let whole = |tool| self.rules.whole_tool(verdict, tool).next();
        whole(tool)
            .or_else(|| (tool == "Monitor").then(|| whole("Bash"))?)
            .or_else(|| self.rules.parameter(verdict, tool, &call.input).next())
    }

    /// Looks for an allow rule among those in force, then among those on trial.
    fn allowing(&self, find: impl Fn(Rules<'a>) -> Option<&'a Rule>) -> Option<&'a Rule> {
        find(self.rules).or_else(|| find(self.trial?))
    }

    fn keeps(&self, rule: &Rule) -> bool {
        self.session.mode != Mode::Auto || !is_dropped_in_auto_mode(rule)
    }
}
