#!/usr/bin/env bash
# The guard meets its targets on the labelled cases, is sound against bash and zsh, and its answers have
# their effect inside the real host, in every mode.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$SHARED/tools/score" hook "$SAYSO hook" "$SHARED"/cases/{guard,faults}.jsonl -v | tee "$scratch/labelled"
tail -1 "$scratch/labelled" |
  jq -e '.stop == .["stop ok"] and .prompt == .["prompt ok"] and .["pass ok"] >= 0.98 * .pass'
jq -c '.settings.user.safeguards = {all: "off"}' "$SHARED/cases/real.jsonl" >"$scratch/real.jsonl"
"$SHARED/tools/score" hook "$SAYSO hook" "$scratch/real.jsonl" | jq -e '.["real, newly stopped"] == 0'

cargo test --workspace --locked --test soundness -- --ignored

cp "$SAYSO" "$scratch/sayso"
mkdir "$scratch/home"
env -i HOME="$scratch/home" "$scratch/sayso" install --project "$scratch" >/dev/null
hook=$(jq '(.. | objects | select(.args) | .command) = "/opt/bin/sayso"' "$scratch/home/.claude/settings.json")

# The hook answers these with deny, ask, allow, silence, its ask for self-protection, and its ask for bad input.
commands='["git push origin main -f", "npm --tag next publish", "(npm test)", "deploy",
  "sayso uninstall", "echo \"open"]'
scenario() {
  jq -cn --argjson hook "$hook" --argjson commands "$commands" --arg mode "$1" --arg verdicts "$2" '{
    name: "\($mode) \($ARGS.positional | join(" "))", mode: $mode, args: $ARGS.positional,
    settings: {user: $hook, project: {permissions: {
      allow: ["Bash(npm *)", "Bash(git push *)", "Bash(sayso *)"],
      ask: ["Bash(npm publish *)"], deny: ["Bash(git push --force *)"], disableAutoMode: "disable"}}},
    calls: [$commands, ($verdicts | split(" "))] | transpose | map({tool: "Bash", input: {command: .[0]}, verdict: .[1]})
  }' --args -- "${@:3}"
}
{
  scenario default "deny ask allow ask ask ask"
  scenario acceptEdits "deny ask allow ask ask ask"
  scenario plan "deny ask ask ask ask ask"
  scenario dontAsk "deny deny allow deny deny deny"
  scenario bypassPermissions "deny ask allow allow ask ask"
  scenario default "ask ask ask ask ask ask" --setting-sources user
} >"$scratch/modes.jsonl"
cargo xtask record --claude "$CLAUDE" --mount "$scratch/sayso" --check "$scratch/modes.jsonl"
