//! An answer and how it was reached. Everything that prints a decision prints from this.

use std::borrow::Cow;
use std::fmt;
use std::path::PathBuf;

use sayso_guard::{Cause, Grant, Ground, Stop};
use sayso_policy::{Access, Mode, Rule, Safeguard, Verdict};

#[must_use]
#[derive(Clone, Debug)]
pub struct Decision<'a> {
    pub verdict: Verdict,
    /// In the order in which they were taken. A mode or a rule for the whole tool can overrule earlier
    /// steps, and then has the last one.
    pub steps: Vec<Step<'a>>,
    /// What has a say after the rules, and can't be foretold.
    pub open: Option<Open>,
}

#[derive(Clone, Debug)]
pub struct Step<'a> {
    /// The part of the call that was judged: a command, a redirect, a path, a domain or the tool.
    pub part: Cow<'a, str>,
    pub verdict: Verdict,
    pub rule: Option<&'a Rule>,
    pub reason: Reason,
    /// The file that the step is about, if any, as an absolute path.
    pub file: Option<(Access, PathBuf)>,
    /// Rules that match this part too, but did not decide. Only `host::explain` looks for them.
    pub lost: Vec<&'a Rule>,
    /// For a prompt, what would end it. Only `host::explain` looks for it.
    pub remedy: Option<Remedy>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The step's rule matches.
    Rule,
    /// The command is in the host's read-only set.
    ReadOnly,
    /// The tool, or this use of it, needs no permission.
    Free(&'static str),
    Mode(Mode),
    /// Nothing allows it.
    NoRule,
    /// The host won't read a line with this in it, and so matches no allow rule to its commands.
    Unreadable(&'static str),
    /// The command would pass unasked, were this not in its line.
    NotPlain(&'static str),
    /// A check of the host's own that no rule with a wildcard switches off.
    Check(&'static str),
    /// The step's file lies outside the working directories.
    Outside,
    /// The step's file would be changed, and neither the mode nor an `Edit` rule allows that.
    Writes,
    /// The step's file is one of those that the host protects.
    Protected,
    /// A removal that the host asks about in every mode.
    Critical,
    /// The guard stops it.
    Stopped(Cause),
    /// The guard has proved that it only reads.
    OnlyReads,
    /// The guard has proved that it does nothing but change files that may be changed.
    OnlyFiles,
    /// It runs inside the sandbox, and the user lets such commands run unasked.
    Sandboxed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// Adding these allow rules ends the step's prompt: the call was decided again with them.
    Allow(Vec<String>),
    /// Why no narrow allow rule does.
    None(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Open {
    Classifier,
    PowerShell,
}

impl<'a> Decision<'a> {
    /// The strictest of the steps decides.
    pub fn from_steps(steps: Vec<Step<'a>>) -> Self {
        let verdict = steps.iter().map(|step| step.verdict).max().unwrap_or(Verdict::Ask);
        Self { verdict, steps, open: None }
    }

    /// Adds a step that decides, whatever came before.
    pub fn overrule(&mut self, step: Step<'a>) {
        self.verdict = step.verdict;
        self.steps.push(step);
    }

    /// The step to name if there is room for one: the first with the final verdict, one with a rule if any.
    pub fn deciding_step(&self) -> Option<&Step<'a>> {
        let agrees = |step: &&Step| step.verdict == self.verdict;
        let overruled = self.steps.iter().any(|step| step.verdict > self.verdict);
        let mut steps = self.steps.iter().filter(agrees);
        if overruled { steps.next_back() } else { steps.min_by_key(|step| step.rule.is_none()) }
    }

    pub fn rule(&self) -> Option<&'a Rule> {
        self.deciding_step()?.rule
    }
}

impl<'a> From<Step<'a>> for Decision<'a> {
    fn from(step: Step<'a>) -> Self {
        Self::from_steps(vec![step])
    }
}

impl<'a> From<Stop<'a>> for Step<'a> {
    fn from(stop: Stop<'a>) -> Self {
        let verdict = stop.verdict();
        let reason = if stop.cause == Cause::Rule { Reason::Rule } else { Reason::Stopped(stop.cause) };
        Self { rule: stop.rule, file: stop.file, ..Self::new(stop.part, verdict, reason) }
    }
}

impl<'a> From<&Grant<'a>> for Step<'a> {
    fn from(grant: &Grant<'a>) -> Self {
        let part = grant.part.clone();
        match grant.ground {
            Ground::Rule(rule) => Self::by_rule(part, rule),
            Ground::Files => Self::new(part, Verdict::Allow, Reason::OnlyFiles),
            Ground::Loopback => {
                Self::new(part, Verdict::Allow, Reason::Free("it only asks this machine for a page"))
            }
            Ground::Reads => Self::new(part, Verdict::Allow, Reason::OnlyReads),
        }
    }
}

impl<'a> Step<'a> {
    pub fn new(part: impl Into<Cow<'a, str>>, verdict: Verdict, reason: Reason) -> Self {
        Self { part: part.into(), verdict, rule: None, reason, file: None, lost: Vec::new(), remedy: None }
    }

    pub fn by_rule(part: impl Into<Cow<'a, str>>, rule: &'a Rule) -> Self {
        Self { rule: Some(rule), ..Self::new(part, rule.verdict, Reason::Rule) }
    }

    pub fn on_file(self, access: Access, path: impl Into<PathBuf>) -> Self {
        Self { file: Some((access, path.into())), ..self }
    }

    pub fn safeguard(&self) -> Option<Safeguard> {
        if let Reason::Stopped(Cause::Safeguard(danger)) = &self.reason {
            Some(danger.safeguard)
        } else {
            None
        }
    }

    /// The reason as a clause, with the file that it is about.
    pub fn why(&self) -> impl fmt::Display {
        fmt::from_fn(|out| match &self.file {
            Some((Access::Read, path)) => write!(out, "reads {}: {}", path.display(), self.reason),
            Some((Access::Edit, path)) => write!(out, "changes {}: {}", path.display(), self.reason),
            None => write!(out, "{}", self.reason),
        })
    }
}

impl Reason {
    /// A stable name, for programs.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Rule => "rule",
            Self::ReadOnly => "read-only",
            Self::Free(_) => "free",
            Self::Mode(_) => "mode",
            Self::NoRule => "no-rule",
            Self::Unreadable(_) => "unreadable",
            Self::NotPlain(_) => "not-plain",
            Self::Check(_) => "check",
            Self::Outside => "outside",
            Self::Writes => "writes",
            Self::Protected => "protected",
            Self::Critical => "critical",
            Self::Sandboxed => "sandboxed",
            Self::Stopped(Cause::Safeguard(_)) => "safeguard",
            Self::Stopped(_) | Self::OnlyReads | Self::OnlyFiles => "other",
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Rule => out.write_str("a rule matches"),
            Self::ReadOnly => out.write_str("Claude Code takes it for read-only"),
            Self::Mode(mode) => write!(out, "the mode is {mode}"),
            Self::NoRule => out.write_str("no rule allows it"),
            Self::Unreadable(what) => write!(out, "Claude Code does not check a line with {what}"),
            Self::NotPlain(what) => write!(out, "it needs a rule of its own in a line with {what}"),
            Self::Outside => out.write_str("it is outside the working directories"),
            Self::Writes => out.write_str("neither the mode nor an Edit rule allows the change"),
            Self::Protected => out.write_str("Claude Code protects this path"),
            Self::Critical => out.write_str("it may remove a critical path"),
            Self::Sandboxed => out.write_str("the sandbox confines it, and autoAllowBashIfSandboxed is on"),
            Self::Free(text) | Self::Check(text) => out.write_str(text),
            Self::Stopped(Cause::Safeguard(danger)) => {
                write!(out, "{} safeguard: {danger}", danger.safeguard)
            }
            Self::Stopped(cause) => cause.fmt(out),
            Self::OnlyReads => out.write_str("it only reads"),
            Self::OnlyFiles => out.write_str("it only changes files that may be changed"),
        }
    }
}

impl fmt::Display for Open {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Classifier => "No rule settles it: auto mode's classifier answers in place of the prompt.",
            Self::PowerShell => {
                "Rules were matched as text. PowerShell's aliases, syntax and read-only set are not modelled."
            }
        })
    }
}
