//! What a decision leaves out for speed: the rules that lost, and the rule that would end each prompt.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use sayso_policy::{Access, Pattern, Policy, Rule, Scope, Verdict, host_of, tools};

use super::{Force, Judge, bash, resistance};
use crate::{Call, Decision, FileKind, Reason, Remedy, Session, Step};

/// Each remedy costs a few more decisions of the whole call, so only this many prompts get one.
const MAX_REMEDIES: usize = 32;

/// [`super::decide`], with each step's `lost` and each prompt's `remedy` filled in.
pub fn explain<'a>(session: &Session<'a>, call: &'a Call) -> Decision<'a> {
    let judge = Judge::new(session);
    let mut decision = judge.decide(call, false);
    let spellings = call.command().map(|command| bash::spellings(command, judge.home())).unwrap_or_default();
    let spellings: HashMap<String, String> = spellings.into_iter().collect();
    let is_open =
        decision.verdict != Verdict::Allow && decision.rule().is_none_or(|it| it.verdict != Verdict::Deny);
    let prompts = decision.steps.iter().filter(|step| step.verdict == Verdict::Ask);
    let prompts: HashSet<_> = prompts.map(|step| step.part.clone()).collect();
    let mut remedies = if is_open { MAX_REMEDIES } else { 0 };
    for step in &mut decision.steps {
        let spelling = spellings.get(&*step.part).map_or(&*step.part, String::as_str).to_owned();
        step.lost = judge.lost(call, step, &spelling);
        if step.verdict == Verdict::Ask && remedies > 0 {
            remedies -= 1;
            step.remedy = Some(judge.remedy(call, step, &spelling, &prompts));
        }
    }
    decision
}

impl<'a> Judge<'a, '_> {
    fn lost(&self, call: &Call, step: &Step<'a>, spelling: &str) -> Vec<&'a Rule> {
        let tool = tools::canonical(&call.tool);
        let mut lost: Vec<&Rule> = Vec::new();
        for verdict in Verdict::ALL.into_iter().filter(|&verdict| verdict < step.verdict) {
            lost.extend(self.rules.whole_tool(verdict, tool));
            if call.command().is_some() && !matches!(step.reason, Reason::Unreadable(_)) {
                lost.extend(self.rules.command(verdict, spelling));
            }
            if let Some((access, path)) = &step.file {
                lost.extend(self.rules.path(verdict, *access, path, &self.session.cwd));
            }
            if let Some(host) = host_of(spelling).filter(|_| tool == "WebFetch") {
                lost.extend(self.rules.domain(verdict, &host));
            }
        }
        lost
    }

    fn remedy(&self, call: &Call, step: &Step, spelling: &str, prompts: &HashSet<Cow<str>>) -> Remedy {
        let obstacle = match step.reason {
            Reason::Rule => Some("an ask rule beats every allow rule: remove or narrow it"),
            Reason::Critical => Some("no rule or mode allows the removal of a critical path"),
            Reason::Protected => Some("no rule allows a change to a protected path"),
            Reason::Mode(_) => Some("no rule allows a change in plan mode"),
            _ if resistance(step) > Some(Force::WholeTool) && step.file.is_none() => {
                Some("no rule switches this check off")
            }
            _ if self.session.policy.shuts_out(Scope::Local) => {
                Some("only the managed settings may hold rules")
            }
            _ => None,
        };
        if let Some(why) = obstacle {
            return Remedy::None(why);
        }
        let mut candidates = self.candidates(call, step, spelling).into_iter();
        match candidates.find(|rules| self.ends_prompt(call, step, rules, prompts)) {
            Some(rules) => Remedy::Allow(rules),
            None => Remedy::None("only one for the whole tool would do, so write the call another way"),
        }
    }

    /// Sets of rules to try, the narrowest first.
    fn candidates(&self, call: &Call, step: &Step, spelling: &str) -> Vec<Vec<String>> {
        let for_file = step.file.as_ref().map(|(access, path)| self.rule_for_file(*access, path));
        let Some(line) = call.command() else {
            let for_content = match &*call.tool {
                "WebFetch" => host_of(spelling).map(|host| format!("WebFetch(domain:{host})")),
                "Skill" | "PowerShell" => Some(Pattern::spell(&call.tool, spelling)),
                _ => None,
            };
            return vec![vec![for_file.or(for_content).unwrap_or_else(|| call.tool.clone())]];
        };
        // A rule over several lines would be of no use twice.
        let fixed =
            spelling.find('\n').map(|at| spelling[..at].rsplit_once(' ').map_or("", |(start, _)| start));
        let for_command = match fixed {
            None => Some(Pattern::spell("Bash", spelling)),
            Some(start) => {
                (!start.is_empty()).then(|| Pattern::spell("Bash", &format!("{} *", before_quote(start))))
            }
        };
        let for_line = (!line.contains('*')).then(|| Pattern::spell("Bash", line.trim()));
        let both = for_file.iter().chain(&for_command).cloned().collect();
        let mut candidates: Vec<Vec<String>> =
            [for_command, for_file].into_iter().flatten().map(|rule| vec![rule]).collect();
        candidates.push(both);
        candidates.extend(for_line.map(|rule| vec![rule]));
        candidates
    }

    fn rule_for_file(&self, access: Access, path: &Path) -> String {
        let places = self.session.places;
        let (anchor, rest) = match (path.strip_prefix(&places.project), path.strip_prefix(&places.home)) {
            (Ok(inside), _) => ("/", inside),
            (_, Ok(inside)) => ("~/", inside),
            _ => ("//", path.strip_prefix("/").unwrap_or(path)),
        };
        let mut pattern = anchor.to_owned();
        for character in rest.to_string_lossy().chars() {
            pattern.extend("*?[]\\".contains(character).then_some('\\').into_iter().chain([character]));
        }
        if self.session.disk.kind(path) == Some(FileKind::Directory) {
            pattern.push_str(if pattern.ends_with('/') { "**" } else { "/**" });
        }
        Pattern::spell(access.tool(), &pattern)
    }

    /// `prompts` are the parts that ask without the rules: no other may start to.
    fn ends_prompt(&self, call: &Call, step: &Step, rules: &[String], prompts: &HashSet<Cow<str>>) -> bool {
        let trial = Policy::from_rules(self.session.places, rules.iter().map(|rule| (Verdict::Allow, rule)));
        let judge = Judge { session: self.session, rules: self.rules, trial: Some(trial.in_force()) };
        let decision = judge.decide(call, false);
        let remains = |other: &Step| {
            other.verdict == Verdict::Ask && (other.part == step.part || !prompts.contains(&*other.part))
        };
        decision.verdict == Verdict::Allow || !decision.steps.iter().any(remains)
    }
}

/// The words before the first that is quoted.
fn before_quote(text: &str) -> &str {
    text.split_once(" '").or(text.split_once(" \"")).map_or(text, |(start, _)| start)
}
