//! Someone else's text in Markdown.

use super::Inert;

/// A code span that the text's own backticks and line breaks can't end.
pub fn code(text: &str) -> String {
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let (fence, pad) = ("`".repeat(longest_run + 1), if longest_run > 0 { " " } else { "" });
    format!("{fence}{pad}{}{pad}{fence}", Inert(text))
}
