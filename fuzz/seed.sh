#!/usr/bin/env bash
# Fills fuzz/corpus with the engine's test cases, one file each.
set -euo pipefail
cd "$(dirname "$0")"
cases=../crates/engine/tests

# Writes each NUL-ended text on standard input to a file of the target's corpus.
save() {
    mkdir -p "corpus/$1"
    sort -zu | split -t '\0' -l 1 -a 5 -d - "corpus/$1/seed-"
    truncate -s -1 "corpus/$1"/seed-*
}

recorded() {
    jq -j "($1) + \"\\u0000\"" "$cases"/verdicts/*.jsonl
}

{
    recorded '.calls[].input.command | strings'
    sed -nE '/^(rules|mode|#)/d; s/^[a-z]+ //p' "$cases"/guard/*.txt | tr '\n' '\0' | sed -z 's/⏎/\n/g'
} | save shell
recorded '.calls[0] as $call | .settings[]?.permissions? | objects | (.allow, .ask, .deny) | .[]? | strings
    | "\(.)\n\($call.tool)(\($call.input | tojson))"' | save rule
{
    recorded '.settings[]? | if type == "string" then . else tojson end'
    printf '%s\0' "$(cat src/settings.json)" "$(jq --tab . src/settings.json | sed 's/$/\r/')"
} | save editor
recorded '.mode as $mode | .calls[:4][] | {hook_event_name: "PreToolUse", cwd: "/home/dev/project",
    permission_mode: $mode, tool_name: .tool, tool_input: .input} | tojson' | save hook
jq -j '(.event | tojson) + "\u0000"' ../crates/agents/tests/events/*.jsonl | save agents
