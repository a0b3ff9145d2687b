//! What a name gives away when nothing else is known of a task, a program or an MCP tool.
//!
//! A name can only ever count against a rule.

use std::path::Path;

use super::Caution;

const TELLING_WORDS: [(Caution, &str); 6] = [
    (
        Caution::Publishes,
        "deploy publish release push ship upload promote rollout rollback submit send notify announce post merge \
         prod production staging live provision apply sync up migrate migration migrations bump tag",
    ),
    (
        Caution::Deletes,
        "clean cleanup clear delete del remove rm drop destroy purge prune wipe nuke reset truncate uninstall \
         kill teardown down erase flush revert restore rewind seed distclean clobber",
    ),
    (
        Caution::RunsAnything,
        "exec execute eval evaluate shell sh bash repl console sudo sql script dlx cmd command",
    ),
    (Caution::Configures, "install setup bootstrap"),
    (Caution::Network, "ssh tunnel download curl proxy expose"),
    (
        Caution::Secret,
        "secret secrets token tokens password credential credentials login auth env vault key keys",
    ),
];

/// An MCP tool acts on some service, so for it any change is one beyond this machine.
const CHANGING_WORDS: &str = "add approve archive assign buy call cancel click close comment commit create dispatch \
     edit fill fork insert install invite invoke manage modify move mutate mutation navigate patch pay press put \
     query rename replace reply restart run save schedule set share start stop transfer transition trigger type \
     update upsert write";
const READING_WORDS: &str = "get list read search find describe show count lookup view";

/// Tasks with these words only check or build, whatever else they are about: `test:auth`.
const CHECKING_WORDS: &str = "test tests lint typecheck check fmt format";
/// Still not these: `test:deploy` may well deploy.
const STRONG_WORDS: &str =
    "deploy publish release push upload prod production live delete destroy drop reset";
const RELEASING_WORDS: &str = "deploy publish release ship rollout promote";
/// In a variable's name.
const STEERING_PARTS: &str =
    "LD_ GIT_ BASH SHELL CMD COMMAND EDITOR PAGER WRAPPER RUNNER OPT FLAGS CONFIG PROXY";

fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for character in name.chars() {
        if character.is_uppercase() && after_lower {
            spaced.push(' ');
        }
        after_lower = character.is_lowercase();
        spaced.push(character.to_ascii_lowercase());
    }
    spaced.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

pub(super) fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn stems(word: &str) -> [&str; 4] {
    ["", "pre", "re", "un"].map(|start| word.strip_prefix(start).unwrap_or(word))
}

fn telling(word: &str) -> Option<Caution> {
    let stems = stems(word);
    TELLING_WORDS.iter().find(|(_, list)| stems.iter().any(|stem| is_in(list, stem))).map(|&(why, _)| why)
}

/// Whether a task's name is one of those that every project uses for checking and building.
pub fn is_routine(name: &str) -> bool {
    words(name).first().is_some_and(|first| is_in(CHECKING_WORDS, first) || first == "build")
}

/// Whether a task is named for sending something out, as `deploy:web` is and `build:release` is not.
pub fn is_release(name: &str) -> bool {
    !is_routine(name)
        && words(name).iter().any(|word| stems(word).iter().any(|stem| is_in(RELEASING_WORDS, stem)))
}

pub fn is_production(name: &str) -> bool {
    words(name).iter().any(|word| is_in("prod prd production live", word))
}

/// Whether a word holds an id or an absolute path, which are of no use on another day or machine.
pub fn is_passing(word: &str) -> bool {
    let is_id = |piece: &str| {
        let digits = piece.bytes().filter(u8::is_ascii_digit).count();
        digits >= 5 || (digits > 0 && piece.len() >= 7 && piece.bytes().all(|byte| byte.is_ascii_hexdigit()))
    };
    word.split('=').any(|part| part.starts_with('/')) || word.split(|c: char| !c.is_alphanumeric()).any(is_id)
}

/// Whether an operand names one file, or one numbered thing such as a job or a release.
pub fn is_one_thing(word: &str) -> bool {
    let ending = Path::new(word).extension().and_then(|ending| ending.to_str());
    let is_number = !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit());
    is_number || ending.is_some_and(|ending| !ending.is_empty() && ending.chars().all(char::is_alphanumeric))
}

/// Whether `NAME=value` looks like data for the program, not like the choice of another program.
pub fn is_plain_setting(assignment: &str) -> bool {
    let Some((name, value)) = assignment.split_once('=') else { return false };
    let leaves_the_project = value.split(':').any(|part| part.starts_with('/')) || value.contains("..");
    !leaves_the_project
        && name != "PATH"
        && !STEERING_PARTS.split(' ').any(|part| name.to_uppercase().contains(part))
}

pub fn of_command(name: &str) -> Option<Caution> {
    let words = words(name);
    let only_checks = words.first().is_some_and(|first| is_in(CHECKING_WORDS, first));
    words
        .iter()
        .filter(|word| !only_checks || is_in(STRONG_WORDS, word))
        .filter_map(|word| telling(word))
        .min()
}

pub fn of_mcp_tool(name: &str) -> Option<Caution> {
    let words = words(name);
    let reads = words.first().is_some_and(|first| is_in(READING_WORDS, first));
    // After `get`, a word such as `release` or `comment` is a noun, unless a second verb is joined on.
    if reads && !words.iter().any(|word| word == "and" || word == "or") {
        return words.iter().filter_map(|word| telling(word)).find(|&why| why == Caution::Secret);
    }
    let changes = words.iter().any(|word| is_in(CHANGING_WORDS, word)).then_some(Caution::Publishes);
    words.iter().filter_map(|word| telling(word)).min().or(changes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_of_tasks() {
        for name in ["test:ci", "lint:fix", "test:auth", "api:generate", "typecheck", "dev", "build:css"] {
            assert_eq!(of_command(name), None, "{name}");
        }
        for name in ["deploy", "ci:publishDocs", "redeploy", "prerelease", "test:prod", "db:migrate"] {
            assert_eq!(of_command(name), Some(Caution::Publishes), "{name}");
        }
        assert_eq!(of_command("db:reset"), Some(Caution::Deletes));
    }

    #[test]
    fn names_of_mcp_tools() {
        for name in ["get_release", "listComments", "resolve-library-id", "browser_snapshot"] {
            assert_eq!(of_mcp_tool(name), None, "{name}");
        }
        for name in ["create_issue", "get_or_create_user", "execute_sql", "get_secret", "slack_post_message"]
        {
            assert!(of_mcp_tool(name).is_some(), "{name}");
        }
    }
}
