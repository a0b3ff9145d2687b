//! The page's lists, other than the rules to add.

use maud::{Markup, html};
use sayso_audit::Finding;
use sayso_builder::history::{Learnt, Preview, StoppedBy};
use sayso_policy::Places;

use super::causes;
use super::parts::{Section, day, examples, meter, prose, table};
use crate::output::count::Grouped;
use crate::output::findings::Report as Checked;
use crate::output::report::Report;
use crate::output::{Inert, preview};

pub fn all(report: &Report) -> Vec<Section> {
    let learnt = report.learnt;
    let rest = [asking(learnt), rules(learnt), stopped(learnt), findings(&report.checked)];
    report.preview.iter().map(stops).chain(causes::sections(report)).chain(rest).collect()
}

fn stops(preview: &Preview) -> Section {
    let most = preview.stops.first().map_or(1, |stop| stop.calls).max(preview.refused_but_run);
    Section {
        id: "stops",
        title: "Stopped",
        about: preview::notes(preview).collect::<Vec<_>>().join(" "),
        count: preview.stops.len(),
        action: html! {},
        rows: html! {
            ul.plain {
                @for stop in &preview.stops {
                    li.row {
                        details {
                            summary { span.tag.(stop.verdict) { (stop.verdict) } " " code { (Inert(&stop.cause)) } }
                            .more { (examples(&stop.examples)) }
                        }
                        (meter(stop.calls, most))
                    }
                }
                @if preview.refused_but_run > 0 {
                    li.row {
                        details {
                            summary { span.tag { "not stopped" } " " (preview::refused_but_run(preview)) }
                            .more { (examples(&preview.refused_examples)) }
                        }
                        (meter(preview.refused_but_run, most))
                    }
                }
            }
        },
        when_empty: "Every call would have run.",
    }
}

fn asking(learnt: &Learnt) -> Section {
    let most = learnt.keeps_asking.first().map_or(1, |asking| asking.prompts);
    Section {
        id: "asking",
        title: "Will keep asking",
        about: "No rule is proposed for these. Open a row for its calls.".to_owned(),
        count: learnt.keeps_asking.len(),
        action: html! {},
        rows: html! {
            ul.plain {
                @for asking in &learnt.keeps_asking {
                    li.row {
                        details {
                            summary {
                                code { (Inert(&asking.what)) } " " span.tag { (asking.why) } " "
                                span.sentence.soft { (asking.reason) " " (prose(&asking.next)) }
                            }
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
        about: "Today's rules, with the calls that each has a part in deciding.".to_owned(),
        count: learnt.rules_in_force.len(),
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
        about: "Refused at a prompt, denied by a rule or a hook, or run then and denied today.".to_owned(),
        count: learnt.stopped.len(),
        action: html! {},
        rows: table(["How", "Call", "Today's rule", "Calls", "Last"], rows),
        when_empty: "Nothing was refused or denied.",
    }
}

fn findings(Checked { findings, places, .. }: &Checked) -> Section {
    Section {
        id: "findings",
        title: "Findings",
        about: "What `sayso check` says of today's rules.".to_owned(),
        count: findings.len(),
        action: html! {},
        rows: html! { ul { @for finding in *findings { (finding_row(finding, places)) } } },
        when_empty: "No findings.",
    }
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
