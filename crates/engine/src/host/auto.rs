//! The allow rules that the host sets aside in `auto` mode, since they would let any code run.

use sayso_policy::{CommandPattern, Rule, Specifier};

#[rustfmt::skip]
const RUNNERS: &[&str] = &[
    "bash", "bun", "bun run", "bun x", "bunx", "deno", "env", "eval", "exec", "fish", "lua", "node", "npm exec",
    "npm run", "npx", "perl", "php", "pnpm dlx", "pnpm exec", "pnpm run", "python", "ruby", "sh", "ssh", "sudo",
    "tsx", "xargs", "yarn dlx", "yarn run", "zsh",
];

pub fn is_dropped_in_auto_mode(rule: &Rule) -> bool {
    match (&*rule.pattern.tool, &rule.pattern.specifier) {
        ("Agent" | "Monitor", _) | ("Bash" | "PowerShell", Specifier::Any) => true,
        ("Bash", Specifier::Command(pattern)) => {
            let start = pattern.literal_start().trim_end();
            let before_option =
                start.split_once(" -").filter(|_| !matches!(pattern, CommandPattern::Exact(_)));
            let runner = before_option.map_or(start, |(runner, _)| runner);
            start.is_empty()
                || RUNNERS.contains(&runner.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
        }
        _ => false,
    }
}
