use sayso_policy::{CommandPattern, Verdict};

use super::{Check, LINT};
use crate::{Audit, Finding, Mend, Severity};

pub static CHECK: Check = Check {
    id: "saved-scrap",
    title: "An allow rule that is a scrap of a script",
    halves: LINT,
    explanation: "\"Always allow\" can save a whole here-document as a rule, or each line of a script as a rule of \
        its own: `Bash(break)`, `Bash(# build)`, `Bash(import os)`. No later call needs it. Always low. `--fix` \
        removes it.",
    run,
};

/// They start a line of a script or a program, and never a command of their own.
#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "break", "continue", "return", "shift", "local", "function", "in", "import", "from", "def", "class", "const", "var",
    "try", "except", "async", "await",
];
/// A file of these kinds is no program, so its name was an item of a loop's list.
const NOT_RUN: &[&str] =
    &["go", "rs", "java", "c", "h", "tsx", "jsx", "css", "html", "json", "md", "txt", "yaml", "yml"];

fn run(audit: &Audit) -> Vec<Finding> {
    let scraps = audit.rules(Verdict::Allow).filter(|entry| entry.rule.pattern.tool == "Bash");
    let findings = scraps.filter_map(|entry| {
        let message =
            format!("This rule is {}, which no later call needs.", scrap(entry.rule.pattern.command()?)?);
        Some(
            Finding::new(&CHECK, Severity::Low, message, "Remove it.")
                .on(entry)
                .mended_by(Mend::remove(entry.rule)),
        )
    });
    findings.collect()
}

fn scrap(pattern: &CommandPattern) -> Option<&'static str> {
    let text = pattern.literal_start().trim();
    let words: Vec<&str> = text.split_whitespace().take(2).collect();
    let first = *words.first()?;
    let is_exact = matches!(pattern, CommandPattern::Exact(_));
    let is_code = KEYWORDS.contains(&first)
        || first.starts_with(['#', '}', ')', ']', '-', '|', '&'])
        || text == "{"
        || (first.ends_with([':', ',']) && first != ":" && !matches!(pattern, CommandPattern::Wildcard(_)))
        || words.get(1).is_some_and(|second| matches!(*second, "=" | ":=" | "+="));
    let is_end_mark =
        ["EOF", "EOT", "EOL", "END"].iter().any(|mark| first.starts_with(mark) || first.ends_with(mark))
            && first.chars().all(|letter| letter.is_ascii_uppercase() || letter == '_');
    let is_listed_file = first.rsplit_once('.').is_some_and(|(_, ending)| NOT_RUN.contains(&ending));
    // With a wildcard after it, `cat <<EOF` can be meant for every text.
    if text.contains("<<")
        && (text.contains('\n') || is_exact && !text.contains("<<<") && !text.contains("(("))
    {
        Some("a here-document with one particular text")
    } else if is_code && !text.contains('\n')
        || is_exact && words.len() == 1 && (is_end_mark || is_listed_file)
    {
        Some("one line out of a script")
    } else {
        (is_exact && sayso_shell::parse(text).is_err()).then_some("not a whole command")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scraps_are_told_from_commands() {
        let is_scrap = |text: &str| scrap(&CommandPattern::parse(text)).is_some();
        for text in [
            "break",
            "{",
            "# build it",
            "PYEOF",
            "import os",
            "x = load()",
            "print(x",
            "\"name\": 1,",
            "src/a.go",
            "cat > a << 'EOF'",
            "cat > a <<EOF\nx * y\nEOF",
            "git commit -m \"$(cat <<'EOF'\nFix\nEOF\n)\"",
            "echo 'half",
        ] {
            assert!(is_scrap(text), "{text}");
        }
        for text in [
            "make",
            "./run.sh",
            "cat <<EOF*",
            "[ -f a ]",
            "python -c ':*",
            "A=1 make",
            "wc <<< a",
            "FRONTEND=1",
        ] {
            assert!(!is_scrap(text), "{text}");
        }
    }
}
