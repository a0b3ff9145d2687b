//! Finds and masks tokens and passwords in commands, rules and JSON.
//!
//! One pass and no regex: the hook calls this, and compiling a pattern would cost more than the call.

use std::borrow::Cow;
use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret {
    /// The bytes to hide. A token's well-known prefix is not among them.
    pub range: Range<usize>,
    /// With its article: "a GitHub token".
    pub kind: &'static str,
}

/// Prefixes that only issued tokens have, the least length of the rest, and the kind.
const TOKENS: &[(&[&str], usize, &str)] = &[
    (&["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], 16, "a GitHub token"),
    (&["glpat-", "glrt-", "gldt-"], 16, "a GitLab token"),
    (&["sk-ant-"], 12, "an Anthropic key"),
    (&["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"], 12, "a Stripe key"),
    (&["sk-", "gsk_", "xai-", "pplx-", "r8_", "tvly-", "lin_api_", "ntn_", "figd_"], 20, "an API key"),
    (&["xoxb-", "xoxp-", "xoxa-", "xoxs-", "xapp-"], 12, "a Slack token"),
    (&["AKIA", "ASIA"], 16, "an AWS access key"),
    (&["AIza", "ya29.", "GOCSPX-"], 24, "a Google key"),
    (&["npm_", "pypi-", "dckr_pat_", "rubygems_"], 26, "a registry token"),
    (&["hf_"], 30, "a Hugging Face token"),
    (&["sbp_", "sb_secret_"], 20, "a Supabase key"),
    (&["dop_v1_", "shpat_", "hvs.", "SG.", "sntrys_", "nfp_", "ATATT"], 24, "an access token"),
    (&["eyJ"], 30, "a JSON web token"),
];

/// How the name of a variable, option, header or field ends when its value is secret.
const PASSWORD_NAMES: &[&str] = &["password", "passwd", "passphrase", "_pass", "_pwd", "sshpass"];
const KEY_NAMES: &[&str] = &[
    "token",
    "secret",
    "apikey",
    "api_key",
    "access_key",
    "secret_key",
    "private_key",
    "_role_key",
    "authorization",
];

/// Programs with a short option that takes a password, and whether a blank may follow the option.
const PASSWORD_OPTIONS: &[(&str, &str, bool)] = &[
    ("mysql", "-p", false),
    ("mysqldump", "-p", false),
    ("mysqladmin", "-p", false),
    ("mariadb", "-p", false),
    ("sshpass", "-p", true),
    ("mongosh", "-p", true),
    ("login", "-p", true),
    ("sqlcmd", "-P", true),
    ("redis-cli", "-a", true),
];

/// The secrets in `text`, in order and without overlap.
pub fn find(text: &str) -> Vec<Secret> {
    let mut found = Vec::new();
    let mut program = "";
    let mut at = 0;
    while at < text.len() {
        let byte = text.as_bytes()[at];
        if !is_name_byte(byte) {
            if matches!(byte, b';' | b'|' | b'&' | b'\n') {
                program = "";
            }
            at += 1;
            continue;
        }
        let end = run_end(text, at, is_name_byte);
        let word = &text[at..end];
        let secret = token(text, at)
            .or_else(|| private_key(text, word, end))
            .or_else(|| url_password(text, end))
            .or_else(|| option_password(text, program, at..end))
            .or_else(|| named_value(text, word, end));
        let takes_password = word == "curl" || PASSWORD_OPTIONS.iter().any(|(name, ..)| *name == word);
        if takes_password {
            program = word;
        }
        at = secret.as_ref().map_or(end, |secret| secret.range.end.max(end));
        if word.starts_with("-p") && program == "sshpass" {
            // What follows is another program, whose `-p` is a port.
            program = "";
        }
        found.extend(secret);
    }
    found
}

pub fn contains(text: &str) -> bool {
    !find(text).is_empty()
}

/// `text` with each secret replaced by `•••`. Asterisks would read as a rule's wildcard.
pub fn mask(text: &str) -> Cow<'_, str> {
    let secrets = find(text);
    if secrets.is_empty() {
        return Cow::Borrowed(text);
    }
    let mut masked = String::with_capacity(text.len());
    let mut copied = 0;
    for Secret { range, .. } in secrets {
        masked.push_str(&text[copied..range.start]);
        masked.push_str("•••");
        copied = range.end;
    }
    Cow::Owned(masked + &text[copied..])
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

fn run_end(text: &str, start: usize, belongs: impl Fn(u8) -> bool) -> usize {
    start + text.as_bytes()[start..].iter().take_while(|&&byte| belongs(byte)).count()
}

fn token(text: &str, start: usize) -> Option<Secret> {
    let rest = &text[start..];
    let (prefix, least, kind) = TOKENS.iter().find_map(|(prefixes, least, kind)| {
        Some((prefixes.iter().find(|prefix| rest.starts_with(**prefix))?, *least, *kind))
    })?;
    let start = start + prefix.len();
    let dotted = *prefix == "eyJ" || prefix.ends_with('.');
    // Judging by the first part alone keeps the scan linear in a long dotted word.
    let first_end = run_end(text, start, is_name_byte);
    let first = &text[start..first_end];
    let is_random = first.bytes().any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase());
    let goes_on = dotted && text[first_end..].starts_with('.');
    if !is_random || first.len() < if goes_on { least / 2 } else { least } {
        return None;
    }
    Some(Secret {
        range: start..run_end(text, start, |byte| is_name_byte(byte) || dotted && byte == b'.'),
        kind,
    })
}

fn private_key(text: &str, word: &str, end: usize) -> Option<Secret> {
    const HEADER_END: &str = " KEY-----";
    if word != "PRIVATE" || !text[end..].starts_with(HEADER_END) {
        return None;
    }
    let start = end + HEADER_END.len();
    let end = run_end(text, start, |byte| !matches!(byte, b'-' | b'"' | b'\''));
    (end - start >= 32).then_some(Secret { range: start..end, kind: "a private key" })
}

/// `scheme://user:password@host`, where the scheme ends at `end`.
fn url_password(text: &str, end: usize) -> Option<Secret> {
    text[end..].strip_prefix("://")?;
    let start = end + 3;
    let authority = &text[start..run_end(text, start, |byte| !b"/ \t\n\"'".contains(&byte))];
    let (user, password) = authority.rsplit_once('@')?.0.split_once(':')?;
    let start = start + user.len() + 1;
    checked(text, start..start + password.len(), "a password")
}

fn option_password(text: &str, program: &str, word: Range<usize>) -> Option<Secret> {
    let option = &text[word.clone()];
    let after_blanks = run_end(text, word.end, |byte| byte == b' ');
    if program == "curl" && matches!(option, "-u" | "--user") {
        let value = value_at(text, after_blanks);
        let colon = text[value.clone()].find(':')?;
        return checked(text, value.start + colon + 1..value.end, "a password");
    }
    let (_, flag, may_be_apart) =
        PASSWORD_OPTIONS.iter().find(|(name, flag, _)| *name == program && option.starts_with(flag))?;
    let start = if *may_be_apart && option == *flag { after_blanks } else { word.start + flag.len() };
    checked(text, value_at(text, start), "a password")
}

/// `NAME=value`, `--name value`, `Name: value`, `"name": "value"` and `Bearer value`.
fn named_value(text: &str, name: &str, end: usize) -> Option<Secret> {
    let is_password = PASSWORD_NAMES.iter().any(|ending| name_ends_with(name, ending));
    let is_scheme = name == "Bearer";
    if !is_password && !is_scheme && !KEY_NAMES.iter().any(|ending| name_ends_with(name, ending)) {
        return None;
    }
    let separator = run_end(text, end, |byte| matches!(byte, b'"' | b'\'' | b'\\'));
    let is_field = text[separator..].starts_with(':');
    let mut start = match text.as_bytes().get(separator)? {
        b'=' => separator + 1,
        b':' => run_end(text, separator + 1, |byte| byte == b' '),
        b' ' if separator == end && (is_scheme || name.starts_with("--") && !name.starts_with("--no-")) => {
            end + 1
        }
        _ => return None,
    };
    for scheme in ["Bearer ", "bearer ", "Basic ", "token ", "Token "] {
        start += if text[start..].starts_with(scheme) { scheme.len() } else { 0 };
    }
    // A token with a known prefix is found, and better named, when the scan reaches it.
    let value = value_at(text, start);
    if token(text, value.start).is_some() {
        return None;
    }
    let is_quoted = value.start > start;
    let word = &text[value.clone()];
    let looks_random = word.len() >= 20 || word.len() >= 6 && word.bytes().any(|byte| byte.is_ascii_digit());
    // After a colon, prose is as likely as data: "password: see the docs".
    let is_secret = looks_random || is_password && (is_quoted || !is_field);
    checked(text, value, if is_password { "a password" } else { "a token" }).filter(|_| is_secret)
}

/// Whether a variable of this name is likely to hold a credential.
pub fn is_credential_name(name: &str) -> bool {
    let others =
        ["_key", "_key_base", "_pat", "_dsn", "credentials", "database_url", "db_url", "connection_string"];
    let is_public =
        ["PUBLIC", "PUBLISHABLE", "CACHE_KEY", "GOOGLE_APPLICATION"].iter().any(|part| name.contains(part));
    let mut endings = PASSWORD_NAMES.iter().chain(KEY_NAMES).chain(&others);
    !is_public && endings.any(|ending| name_ends_with(name, ending))
}

fn name_ends_with(name: &str, ending: &str) -> bool {
    let same = |(have, want): (u8, u8)| have.to_ascii_lowercase() == want || have == b'-' && want == b'_';
    name.len() >= ending.len() && name.bytes().rev().zip(ending.bytes().rev()).all(same)
}

/// A value longer than this is no password, and looking no further keeps the scan linear.
const LONGEST_VALUE: usize = 4096;

/// The value that starts at `start`, without its quotes, which JSON may have escaped.
fn value_at(text: &str, start: usize) -> Range<usize> {
    let text = &text[..text.floor_char_boundary(start + LONGEST_VALUE)];
    let opening = run_end(text, start, |byte| byte == b'\\');
    let (start, end) = match text.as_bytes().get(opening) {
        Some(&quote @ (b'"' | b'\'')) => (opening + 1, run_end(text, opening + 1, |byte| byte != quote)),
        _ => (start, run_end(text, start, |byte| !b" \t\r\n\"'&;|)".contains(&byte))),
    };
    let value = text[start..end].trim_end_matches('\\');
    start..start + value.strip_suffix(":*").unwrap_or(value).len()
}

/// A secret, unless the value only stands for one: a variable, a wildcard, a path or a placeholder.
fn checked(text: &str, range: Range<usize>, kind: &'static str) -> Option<Secret> {
    const STAND_INS: &[&str] = &[
        " ",
        "$",
        "\\$",
        "`",
        "<",
        "{",
        "%",
        "*",
        "-",
        "=",
        "/",
        "./",
        "~",
        "•",
        "...",
        "process.env",
        "os.environ",
    ];
    let value = &text[range.clone()];
    let lower = value.to_ascii_lowercase();
    let stands_in = value.len() < 3
        || STAND_INS.iter().any(|start| value.starts_with(start))
        || ["your", "xxx", ".*"].iter().any(|start| lower.starts_with(start))
        || ["true", "false", "null", "none"].contains(&lower.as_str());
    (!stands_in).then_some(Secret { range, kind })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_masked_and_their_surroundings_kept() {
        for (text, masked) in [
            ("Bash(GH_TOKEN=ghp_0123456789abcdefABCD gh pr list)", "Bash(GH_TOKEN=ghp_••• gh pr list)"),
            ("Bash(PGPASSWORD=hunter psql:*)", "Bash(PGPASSWORD=••• psql:*)"),
            ("Bash(export DB_PASS=hunter:*)", "Bash(export DB_PASS=•••:*)"),
            ("export API_KEY='abc 123 def'", "export API_KEY='•••'"),
            ("psql postgres://app:p@ss1@db:5432/x", "psql postgres://app:•••@db:5432/x"),
            ("curl -H 'Authorization: Bearer abc123def' x", "curl -H 'Authorization: Bearer •••' x"),
            (r#"curl -H \"X-Api-Key: abc123def\" x"#, r#"curl -H \"X-Api-Key: •••\" x"#),
            (r#"-d '{\"password\":\"pässword\"}'"#, r#"-d '{\"password\":\"•••\"}'"#),
            ("curl 'h/?access_token=abc123def&x=1'", "curl 'h/?access_token=•••&x=1'"),
            ("curl -u me:hunter2 x", "curl -u me:••• x"),
            ("mysql -u root -phunter2 db", "mysql -u root -p••• db"),
            ("sshpass -p 'hunter2' ssh -p 2222 h", "sshpass -p '•••' ssh -p 2222 h"),
            ("vercel --token abc123def456", "vercel --token •••"),
            ("echo eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln | x", "echo eyJ••• | x"),
        ] {
            assert_eq!(mask(text), masked);
            assert_eq!(mask(masked), masked);
        }
    }

    #[test]
    fn ordinary_text_has_none() {
        for text in [
            "Bash(npm token:*)",
            "Bash(gh secret:*)",
            "Bash(PGPASSWORD=* psql *)",
            "curl -H \"Authorization: Bearer $TOKEN\" http://localhost:3000/a@b",
            "git commit -m 'password: reset flow'",
            "mysql -p db; mkdir -pv x",
            "docker login --password-stdin -u me",
            "pip install sk-learn-something-quite-long",
            "git show 3234f69465bef73983ed20c29ae70ea2fb2d6834",
            "grep 'token=' src --max-tokens 100000",
            "TOKEN=$(cat file) é",
        ] {
            assert_eq!(find(text), [], "{text}");
        }
    }

    #[test]
    fn text_cut_anywhere_is_safe_to_scan() {
        let text =
            "é sshpass -p \\\"é\\\" curl -u é:éé a://é:ééé@ token=\\'é PRIVATE KEY-----é Bearer é sk-é";
        for (end, _) in text.char_indices() {
            assert!(find(&text[..end]).is_sorted_by(|first, second| first.range.end <= second.range.start));
            mask(&text[..end]);
        }
    }
}
