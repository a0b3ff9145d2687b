//! Prompts per day, drawn with boxes so that it scales, follows the theme and takes focus.

use jiff::ToSpan;
use jiff::civil::Date;
use maud::{Markup, html};
use sayso_builder::history::{Counts, Day};

use crate::output::count::{Grouped, counted};
use crate::output::report::really_asked;

const MAX_BARS: i32 = 62;
const MAX_TICKS: usize = 8;

struct Bar {
    start: Date,
    counts: Counts,
}

pub fn chart(days: &[Day]) -> Markup {
    let (days_a_bar, bars) = bars(days);
    if bars.is_empty() {
        return html! {};
    }
    let tallest =
        bars.iter().map(|Bar { counts, .. }| counts.today.max(counts.known_prompts().unwrap_or(0))).max();
    let step = round_step(tallest.unwrap_or(0).div_ceil(4));
    let levels = tallest.unwrap_or(0).div_ceil(step).max(1);
    let at = |count: u64| format!("--at:{:.2}%", count as f64 * 100.0 / (step * levels) as f64);
    let tick_every = bars.len().div_ceil(MAX_TICKS);
    let is_recorded =
        days.iter().any(|day| day.counts.approved > 0) || days.iter().all(|day| day.counts.unrecorded == 0);
    let spans_years = days.first().map(|day| day.date.year()) != days.last().map(|day| day.date.year());
    let period = match days_a_bar {
        1 => "day".to_owned(),
        7 => "week".to_owned(),
        days => format!("{} weeks", days / 7),
    };
    html! {
        figure.card {
            figcaption.spread {
                h2 { "Prompts per " (period) }
                span #reading .soft.small { "Point at a bar, or use the arrow keys." }
            }
            .plot {
                @for level in (0..=levels).map(|level| level * step) {
                    .level style=(at(level)) aria-hidden="true" { span { (Grouped(level)) } }
                }
                .days {
                    @for (index, bar) in bars.iter().enumerate() {
                        .day role="img" aria-label=(reading(bar)) tabindex=(if index == 0 { 0 } else { -1 }) {
                            i.today style=(at(bar.counts.today)) {}
                            i.after style=(at(bar.counts.proposed)) {}
                            @if let Some(asked) = bar.counts.known_prompts().filter(|_| is_recorded && bar.counts.calls > 0) {
                                i.dot style=(at(asked)) {}
                            }
                            @if index % tick_every == 0 {
                                span.tick.minor[index / tick_every % 2 == 1] {
                                    (bar.start.strftime("%b %-d")) @if spans_years { br; (bar.start.year()) }
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn reading(Bar { start, counts }: &Bar) -> String {
    format!(
        "{}: {}, really asked {}, {} with today's rules, {} with the proposal",
        start.strftime("%b %-d, %Y"),
        counted(counts.calls, "call"),
        really_asked(counts),
        Grouped(counts.today),
        Grouped(counts.proposed),
    )
}

/// One bar a day, idle days included, or as many whole weeks a bar as keeps the chart readable.
fn bars(days: &[Day]) -> (i32, Vec<Bar>) {
    let (Some(first), Some(last)) = (days.first(), days.last()) else { return (1, Vec::new()) };
    let offset = |day: &Day| (day.date - first.date).get_days();
    let width = if offset(last) < MAX_BARS { 1 } else { 7 * (offset(last) / (7 * MAX_BARS) + 1) };
    let mut bars: Vec<Bar> = (0..=offset(last) / width)
        .map(|index| Bar { start: first.date + (index * width).days(), counts: Counts::default() })
        .collect();
    for day in days {
        bars[(offset(day) / width) as usize].counts += day.counts;
    }
    (width, bars)
}

/// The least of 1, 2, 5, 10, 20, 50… that is no less than `least`.
fn round_step(least: u64) -> u64 {
    let steps = (0..18).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u64.pow(power)));
    steps.into_iter().find(|&step| step >= least).unwrap_or(least)
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    fn day(date: Date) -> Day {
        Day { date, counts: Counts { calls: 3, ..Counts::default() } }
    }

    #[test]
    fn idle_days_get_a_bar_and_long_spans_are_bundled() {
        let (width, short) = bars(&[day(date(2026, 2, 27)), day(date(2026, 3, 1))]);
        assert_eq!((width, short.iter().map(|bar| bar.counts.calls).collect()), (1, vec![3, 0, 3]));
        let (width, long) = bars(&[day(date(1970, 1, 1)), day(date(2026, 3, 1))]);
        assert!(width % 7 == 0 && long.len() <= MAX_BARS as usize);
        assert_eq!(long.iter().map(|bar| bar.counts.calls).sum::<u64>(), 6);
    }
}
