//! The page's lists.

use jiff::civil::Date;
use maud::{Markup, Render, html};
use sayso_audit::Finding;
use sayso_builder::history::{Learnt, StoppedBy, Suggestion};
use sayso_policy::Places;

use crate::output::Inert;
use crate::output::count::{Grouped, counted};
use crate::output::findings::Report as Checked;
use crate::output::report::Report;

pub struct Section {
    pub id: &'static str,
    pub title: &'static str,
    about: &'static str,
    action: Markup,
    rows: Markup,
    when_empty: &'static str,
}

impl Render for Section {
    fn render(&self) -> Markup {
        html! {
            section id=(self.id) {
                .spread {
                    div { h2 { (self.title) } p.soft.small { (self.about) } }
                    (self.action)
                }
                .card { (self.rows) p.empty.soft data-text=(self.when_empty) { (self.when_empty) } }
            }
        }
    }
}

pub fn all(report: &Report) -> [Section; 5] {
    let learnt = report.learnt;
    [causes(learnt), asking(learnt), rules(learnt), stopped(learnt), findings(&report.checked)]
}

fn causes(learnt: &Learnt) -> Section {
    let most = learnt.rules.iter().chain(&learnt.directories).map(|cause| cause.prompts).max().unwrap_or(1);
    let row = |cause: &Suggestion, is_directory: bool| {
        html! {
            li.row {
                details {
                    summary {
                        code { (Inert(&cause.text)) } " "
                        @for ask in &cause.asks { span.tag.ask { "and ask" } code { (Inert(ask)) } " " }
                        @if is_directory { span.tag { "working directory" } }
                        @if cause.review.is_some() { span.tag.review { "review" } }
                    }
                    .more {
                        @if let Some(why) = &cause.review { p.soft.small { "Look before you add it: " (Inert(why)) "." } }
                        @if is_directory { p.soft.small { "For additionalDirectories. Not counted in the proposal." } }
                        (examples(&cause.examples))
                    }
                }
                (meter(cause.prompts, most))
                @let copied = if cause.asks.is_empty() { cause.text.clone() } else { settings(std::slice::from_ref(cause)) };
                button data-copy=(copied) aria-label={ "Copy " (cause.text) } data-scripted hidden { "Copy" }
            }
        }
    };
    Section {
        id: "causes",
        title: "Top causes",
        about: "Each rule with the prompts that it ends. A call that needs two rules counts for both.",
        action: html! { @if !learnt.rules.is_empty() { button data-copy=(settings(&learnt.rules)) data-scripted hidden { "Copy all as JSON" } } },
        rows: html! {
            ul {
                @for rule in &learnt.rules { (row(rule, false)) }
                @for folder in &learnt.directories { (row(folder, true)) }
            }
        },
        when_empty: "There is no rule to add.",
    }
}

fn settings(rules: &[Suggestion]) -> String {
    let allow: Vec<&String> = rules.iter().map(|rule| &rule.text).collect();
    let ask: Vec<&String> = rules.iter().flat_map(|rule| &rule.asks).collect();
    format!("{:#}", serde_json::json!({"permissions": {"allow": allow, "ask": ask}}))
}

fn asking(learnt: &Learnt) -> Section {
    let most = learnt.keeps_asking.first().map_or(1, |asking| asking.prompts);
    Section {
        id: "asking",
        title: "Will keep asking",
        about: "No rule is proposed for these.",
        action: html! {},
        rows: html! {
            ul {
                @for asking in &learnt.keeps_asking {
                    li.row {
                        details {
                            summary { code { (Inert(&asking.what)) } " " span.tag { (asking.why) } }
                            .more { (examples(&asking.examples)) }
                        }
                        (meter(asking.prompts, most))
                    }
                }
            }
        },
        when_empty: "Nothing is left asking.",
    }
}

fn rules(learnt: &Learnt) -> Section {
    let rows = html! {
        @for rule in &learnt.rules_in_force {
            tr.row {
                td { span.tag.(rule.verdict) { (rule.verdict) } " " }
                td { code { (Inert(&rule.rule)) } " " }
                td.soft.small { (Inert(&rule.place)) " " }
                td.number { (Grouped(rule.calls)) " " }
                td.number.soft.small { @if rule.calls == 0 { "never" } @else { (day(rule.last_used)) } }
            }
        }
    };
    Section {
        id: "rules",
        title: "Rules in force",
        about: "Today's rules, with the calls that each has a part in deciding.",
        action: html! {},
        rows: table(["List", "Rule", "File", "Calls", "Last used"], rows),
        when_empty: "There are no rules yet.",
    }
}

fn stopped(learnt: &Learnt) -> Section {
    let rows = html! {
        @for stopped in &learnt.stopped {
            tr.row {
                td { span.tag.(if stopped.by == StoppedBy::User { "refused" } else { "denied" }) { (stopped.by.label()) } " " }
                td { code { (Inert(&stopped.call)) } " " }
                td.soft { @if let Some(rule) = &stopped.rule { code { (Inert(rule)) } " " } }
                td.number { (Grouped(stopped.calls)) " " }
                td.number.soft.small { (day(stopped.last)) }
            }
        }
    };
    Section {
        id: "denied",
        title: "Denied",
        about: "Refused at a prompt, denied at the time, or run then and denied by today's rules.",
        action: html! {},
        rows: table(["How", "Call", "Today's rule", "Calls", "Last"], rows),
        when_empty: "Nothing was refused or denied.",
    }
}

fn findings(Checked { findings, places, .. }: &Checked) -> Section {
    Section {
        id: "findings",
        title: "Findings",
        about: "What sayso check says of today's rules.",
        action: html! { @if !findings.is_empty() { span.soft.small { (counted(findings.len() as u64, "finding")) } } },
        rows: html! { ul { @for finding in *findings { (finding_row(finding, places)) } } },
        when_empty: "No findings.",
    }
}

fn table(headings: [&str; 5], rows: Markup) -> Markup {
    html! {
        @if !rows.0.is_empty() {
            .scrolls {
                table {
                    thead { tr { @for (column, heading) in headings.iter().enumerate() { th.number[column > 2] { (heading) } } } }
                    tbody { (rows) }
                }
            }
        }
    }
}

fn meter(count: u64, most: u64) -> Markup {
    html! {
        .meter aria-hidden="true" { i style={ "--at:" (count * 100 / most.max(1)) "%" } {} }
        b.number { (Grouped(count)) }
    }
}

fn examples(examples: &[String]) -> Markup {
    html! { @for example in examples { code.example { (Inert(example)) } " " } }
}

fn day(date: Option<Date>) -> Markup {
    html! { @if let Some(date) = date { time datetime=(date) { (date.strftime("%b %-d")) } } }
}

fn finding_row(finding: &Finding, places: &Places) -> Markup {
    html! {
        li.row.wide {
            details {
                summary {
                    span.tag.(finding.severity) { (finding.severity) } " "
                    @if let Some(rule) = &finding.rule { code { (Inert(rule)) } " " }
                    span.sentence.soft { (prose(&finding.message)) } " "
                }
                .more {
                    @if let Some(example) = &finding.example { code.example { (Inert(example)) } " " }
                    p.small { (prose(&finding.fix)) } " "
                    @if let Some(file) = &finding.file {
                        p.soft.small { (Inert(places.shorten(file))) @if finding.line > 0 { ":" (finding.line) } } " "
                    }
                }
            }
            code.soft { (finding.id()) }
        }
    }
}

/// A sentence with what stands in backticks set as code.
fn prose(text: &str) -> Markup {
    html! {
        @for (index, piece) in text.split('`').enumerate() {
            @if index % 2 == 1 { code { (Inert(piece)) } } @else { (Inert(piece)) }
        }
    }
}
