//! Command rules that are well-formed, but written in a syntax that the host does not have. For [`crate::defect`].

/// Programs whose second word is a subcommand, so that neither `.*` nor `a:b` is a likely file or task there.
const WITH_SUBCOMMANDS: &[&str] =
    &["git", "gh", "npm", "docker", "kubectl", "cargo", "go", "pip", "terraform", "aws", "sudo", "curl"];

/// Why no command matches `content`, and the contents that say what it seems to mean.
pub(crate) fn in_command(content: &str) -> Option<(&'static str, Vec<String>)> {
    let body = content.strip_suffix(":*").unwrap_or(content);
    let words: Vec<&str> = body.split_whitespace().collect();
    let first = *words.first()?;
    let has_subcommands = WITH_SUBCOMMANDS.contains(&first);
    let is_unquoted = !body.contains(['"', '\'']);
    let has_any = has_subcommands
        && body.contains(".*")
        && words.get(1) != Some(&"add")
        && words.iter().any(|word| {
            *word == ".*"
                || word
                    .strip_suffix(".*")
                    .is_some_and(|start| words.len() == 2 && !start.contains(['.', '/']))
        });
    if first.starts_with('^')
        || is_unquoted
            && (has_any || body.contains(r"\s+") || body.contains(r"\s*") || choices(body).is_some())
    {
        return Some(("it is a regular expression, and only `*` is special here", as_wildcards(content)));
    }
    let has_colon = |word: &str| {
        word.split_once(':').is_some_and(|(name, _)| name.bytes().all(|byte| byte.is_ascii_lowercase()))
    };
    let is_joined = has_subcommands
        && words.get(1).is_some_and(|word| {
            has_colon(word) && !word.starts_with("http") && !matches!(first, "sudo" | "curl")
        })
        || has_colon(first)
            && (first.contains(":-")
                || first.split(':').next().is_some_and(|name| WITH_SUBCOMMANDS.contains(&name)));
    (is_joined && !body.contains(":*")).then(|| {
        (
            "a colon is a wildcard's mark only in a final `:*`; words are parted by a space",
            vec![content.replacen(':', " ", 1)],
        )
    })
}

/// "Always allow" saves each line of a loop as a rule of its own.
pub(crate) fn is_fragment(content: &str) -> bool {
    let words: Vec<&str> = content.trim_end_matches(":*").split_whitespace().collect();
    let first = words.first().copied().unwrap_or_default();
    let closer = match first {
        "do" | "done" | "then" | "else" | "elif" | "fi" | "esac" | "}" | "EOF" => return true,
        "for" | "while" | "until" => "done",
        "if" => "fi",
        "case" => "esac",
        _ => return first.starts_with("__NEW_LINE_"),
    };
    !words.iter().any(|word| word.trim_end_matches([';', ')']) == closer)
}

/// The text before, in and after a group such as `(push|pull)`.
fn choices(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once('(')?;
    let (group, after) = rest.split_once(')')?;
    let is_words = group.chars().all(|c| c.is_ascii_alphanumeric() || "|-_:".contains(c));
    (group.contains('|') && is_words && !before.ends_with(['$', '<', '@', '\\']))
        .then_some((before, group, after))
}

/// Nothing if the expression says more than wildcards can.
fn as_wildcards(regex: &str) -> Vec<String> {
    let is_open = regex.starts_with('^') && !regex.ends_with(['$', '*']);
    let plain =
        [(r"\s+", " "), (r"\s*", " "), (r"\s", " "), (r"\b", ""), (".*", "*"), (".+", "*"), (r"\.", ".")]
            .into_iter()
            .fold(regex.trim_start_matches('^').trim_end_matches('$').to_owned(), |text, (old, new)| {
                text.replace(old, new)
            });
    let plain = if is_open && !plain.ends_with('*') { format!("{} *", plain.trim_end()) } else { plain };
    let texts = match choices(&plain) {
        Some((before, group, after)) => {
            group.split('|').map(|choice| format!("{before}{choice}{after}")).collect()
        }
        None => vec![plain],
    };
    texts.into_iter().filter(|text| !text.contains(['\\', '[', '(', '|', '?', '+'])).collect()
}

#[cfg(test)]
mod tests {
    use crate::{Verdict, defect};

    #[test]
    fn slips_get_the_spelling_that_works() {
        for (rule, fixes) in [
            (r"Bash(^git\s+push)", &["Bash(git push *)"][..]),
            ("Bash(git (push|pull) *)", &["Bash(git push *)", "Bash(git pull *)"]),
            ("Bash(npm run .*)", &["Bash(npm run *)"]),
            (r"Bash(^rm\s+-[rf]+)", &[]),
            ("Bash(git push:main)", &["Bash(git push main)"]),
            ("Bash(rm:-rf:*)", &["Bash(rm -rf:*)"]),
            ("Bash(do echo:*)", &[]),
            ("Bash(for f in *.rs)", &[]),
        ] {
            assert_eq!(
                defect(rule, Verdict::Deny).unwrap_or_else(|| panic!("{rule}")).fixes,
                fixes,
                "{rule}"
            );
        }
    }

    #[test]
    fn commands_that_only_look_so_are_left_alone() {
        for rule in [
            "Bash(cat .env.*)",
            "Bash(rm -rf .*)",
            "Bash(git add .*)",
            "Bash(mkfs.*)",
            "Bash(npm run test:unit)",
            "Bash(yarn test:unit:*)",
            "Bash(curl localhost:3000)",
            r#"Bash(grep -E "(a|b)\s+" x)"#,
            "Bash(for f in a b; do make $f; done)",
        ] {
            assert_eq!(defect(rule, Verdict::Deny), None, "{rule}");
        }
    }
}
