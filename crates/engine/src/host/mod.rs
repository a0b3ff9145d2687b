//! The host model: what Claude Code does with a call, quirks included. See `docs/host.md`.
//!
//! A tool's own check comes first and leaves its steps. Then rules for the whole tool, a hook's `allow` and
//! the mode may overrule it, each as far as it can.

mod auto;
mod bash;
mod explain;
mod files;
mod protected;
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
        Reason::Protected | Reason::Mode(_) | Reason::Check(bash::BACKGROUND | files::LEADS_OUT) => {
            Force::Bypass
        }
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
        if decision.verdict != Verdict::Deny
            && let Some(rule) = self.restriction_for_tool(Verdict::Ask, tool, call)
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
        } else if needed < Force::Nothing && self.is_sandboxed(call) {
            decision.open = Some(Open::Sandbox);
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
            .or_else(|| self.rules.parameter(verdict, tool, |name| call.input.get(name)).next())
    }

    fn is_sandboxed(&self, call: &Call) -> bool {
        let is_on = self.session.policy.setting(|keys| keys.sandbox.enabled).is_some_and(|(on, _)| on);
        let Some(command) = call.command().filter(|_| is_on) else { return false };
        let sandbox = self.session.policy.sandbox();
        let leaves = call.input.get("dangerouslyDisableSandbox").is_some_and(|value| value == true)
            && sandbox.allow_unsandboxed_commands != Some(false);
        let is_excluded =
            |pattern: &String| sayso_policy::CommandPattern::parse(pattern).matches(command.trim());
        sandbox.auto_allow_bash != Some(false)
            && !leaves
            && !sandbox.excluded_commands.iter().any(is_excluded)
    }

    /// Looks for an allow rule among those in force, then among those on trial.
    fn allowing(&self, find: impl Fn(Rules<'a>) -> Option<&'a Rule>) -> Option<&'a Rule> {
        find(self.rules).or_else(|| find(self.trial?))
    }

    fn keeps(&self, rule: &Rule) -> bool {
        self.session.mode != Mode::Auto || !is_dropped_in_auto_mode(rule)
    }
}
