//! Markdown tables, and their places in docs/benchmarks.md.

use std::fs;
use std::time::Duration;

use anyhow::{Context, Result};

const PAGE: &str = "docs/benchmarks.md";

pub fn table(head: &[&str], rows: &[Vec<String>]) -> String {
    let mut text = format!("| {} |\n| --- |{}\n", head.join(" | "), " --: |".repeat(head.len() - 1));
    text.extend(rows.iter().map(|row| format!("| {} |\n", row.join(" | "))));
    text
}

pub fn time(time: Duration) -> String {
    match time.as_secs_f64() * 1e3 {
        ms @ ..10.0 => format!("{ms:.2} ms"),
        ms @ ..1000.0 => format!("{ms:.0} ms"),
        ms => format!("{:.2} s", ms / 1e3),
    }
}

pub fn memory(kilobytes: u64) -> String {
    format!("{:.1} MB", kilobytes as f64 * 1024.0 / 1e6)
}

pub fn ratio(time: Duration, base: Duration) -> String {
    format!("{:.1}×", time.div_duration_f64(base))
}

pub fn grouped(number: usize) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number % 1000)
    }
}

/// Replaces what stands between the page's two comments of that name.
pub fn replace(name: &str, text: &str) -> Result<()> {
    let path = crate::repository().join(PAGE);
    let page = fs::read_to_string(&path).context(PAGE)?;
    let page = between(&page, name, text).with_context(|| format!("{PAGE} has no place for `{name}`"))?;
    Ok(fs::write(path, page)?)
}

fn between(page: &str, name: &str, text: &str) -> Option<String> {
    let (open, close) = (format!("<!-- {name} -->\n"), format!("<!-- /{name} -->"));
    let (before, rest) = page.split_once(&open)?;
    let (_, after) = rest.split_once(&close)?;
    Some(format!("{before}{open}\n{text}\n{close}{after}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replaces_only_the_named_part() {
        let page = "a\n<!-- x -->\nold\n<!-- /x -->\n<!-- y -->\nkept\n<!-- /y -->\n";
        let expected = "a\n<!-- x -->\n\nnew\n\n<!-- /x -->\n<!-- y -->\nkept\n<!-- /y -->\n";
        assert_eq!(between(page, "x", "new\n").as_deref(), Some(expected));
        assert_eq!(between(page, "z", "new\n"), None);
    }
}
