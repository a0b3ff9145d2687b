//! Each tool's own check, before modes and rules for the whole tool have their say.

use std::path::Path;

use sayso_policy::{Rule, Verdict, tools};

use super::Judge;
use crate::{Call, Decision, Open, Reason, Step};

const SKILL_LIMIT: u64 = 1 << 20;

pub(super) const NEEDS_ANSWER: &str = "the tool is a question to the user";

impl<'a> Judge<'a, '_> {
    pub(super) fn tool(&self, call: &'a Call) -> Decision<'a> {
        let content = call.content().unwrap_or_default();
        let step = |verdict, reason| Step::new(&*call.tool, verdict, reason);
        Decision::from(match tools::canonical(&call.tool) {
            "Bash" | "Monitor" => return self.bash(content),
            "PowerShell" => return self.power_shell(content),
            "Read" | "Grep" | "Glob" | "LSP" => self.reading_tool(call),
            "Edit" | "MultiEdit" | "Write" | "NotebookEdit" => self.editing_tool(call),
            "WebFetch" => self.web_fetch(content),
            "Agent" => self.agent(call.content().unwrap_or("general-purpose")),
            "Skill" => self.skill(content.trim().trim_start_matches('/')),
            "AskUserQuestion" | "ExitPlanMode" => step(Verdict::Ask, Reason::Check(NEEDS_ANSWER)),
            "Artifact" | "EnterWorktree" | "ShareOnboardingGuide" | "WebSearch" | "Workflow" => {
                step(Verdict::Ask, Reason::NoRule)
            }
            tool if tools::KNOWN.contains(&tool) => {
                step(Verdict::Allow, Reason::Free("the tool needs no permission"))
            }
            _ => step(Verdict::Ask, Reason::NoRule),
        })
    }

    /// Only deny rules can name an agent.
    fn agent(&self, name: &'a str) -> Step<'a> {
        let names_it = |rule: &&Rule| rule.pattern.content.as_deref() == Some(name);
        match self.rules.for_tool(Verdict::Deny, "Agent").find(names_it) {
            Some(rule) => Step::by_rule(name, rule),
            None => Step::new(
                name,
                Verdict::Allow,
                Reason::Free("an agent's own calls are checked, not its start"),
            ),
        }
    }

    /// Ask rules can't name a skill.
    fn skill(&self, name: &'a str) -> Step<'a> {
        let names_it = |rule: &&Rule| {
            let content = rule.pattern.content.as_deref().map(|content| content.trim_start_matches('/'));
            content.is_some_and(|content| match content.strip_suffix(":*").or(content.strip_suffix(" *")) {
                Some(prefix) => name.starts_with(prefix),
                None => name == content,
            })
        };
        let allow = || self.allowing(|rules| rules.for_tool(Verdict::Allow, "Skill").find(names_it));
        match self.rules.for_tool(Verdict::Deny, "Skill").find(names_it).or_else(allow) {
            Some(rule) => Step::by_rule(name, rule),
            None if self.is_only_text(name) => {
                Step::new(name, Verdict::Allow, Reason::Free("the skill brings no tools or hooks"))
            }
            None => Step::new(name, Verdict::Ask, Reason::NoRule),
        }
    }

    fn is_only_text(&self, skill: &str) -> bool {
        let places = self.session.places;
        let files =
            [places.claude_dir.clone(), places.project.join(".claude")].into_iter().flat_map(|folder| {
                [
                    folder.join("skills").join(skill).join("SKILL.md"),
                    folder.join(format!("commands/{skill}.md")),
                ]
            });
        let read = |file: &Path| self.session.disk.read(&self.session.resolve(file)?, SKILL_LIMIT);
        files.into_iter().find_map(|file| read(&file)).is_some_and(|text| {
            let mut lines = text.lines().map(str::trim_end);
            let has_header = lines.next() == Some("---");
            let grants = |line: &str| line.starts_with("allowed-tools:") || line.starts_with("hooks:");
            !has_header || !lines.take_while(|&line| line != "---").any(grants)
        })
    }

    fn power_shell(&self, line: &'a str) -> Decision<'a> {
        let commands = line.split([';', '|', '&', '\n']).map(str::trim).filter(|command| !command.is_empty());
        let steps = commands.map(|command| {
            let lowered = command.to_lowercase();
            let matches = |rule: &&Rule| {
                let content = rule.pattern.content.as_deref().map(str::to_lowercase);
                content.is_some_and(|content| sayso_policy::CommandPattern::parse(&content).matches(&lowered))
            };
            match Verdict::ALL
                .into_iter()
                .find_map(|verdict| self.rules.for_tool(verdict, "PowerShell").find(matches))
            {
                Some(rule) => Step::by_rule(command, rule),
                None => Step::new(command, Verdict::Ask, Reason::NoRule),
            }
        });
        Decision { open: Some(Open::PowerShell), ..Decision::from_steps(steps.collect()) }
    }
}
