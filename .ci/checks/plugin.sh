#!/usr/bin/env bash
# The plugin validates, installs from the marketplace, and guards in the real host, alone and beside `sayso install`.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch"/{bin,home,other}
cp "$SAYSO" "$scratch/bin/sayso"
at_home() { env -i HOME="$scratch/home" PATH="$scratch/bin:/usr/bin:/bin" CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 "$@"; }

at_home "$CLAUDE" plugin validate . | tail -n 1
at_home "$CLAUDE" plugin validate plugin | tail -n 1
(
  root=$PWD
  cd "$scratch/other"
  at_home "$CLAUDE" plugin marketplace add "$root"
  at_home "$CLAUDE" plugin install sayso@sayso
  at_home sayso doctor --format json | jq -e .guard_in_force >/dev/null
  at_home "$CLAUDE" plugin details sayso >details
  for name in permissions-builder status mode approve explain check profile; do grep -qw $name details; done
)

files=$(find plugin -type f -exec jq -Rs --arg name /home/dev/{} '{($name): .}' {} \; | jq -s add)
env -i HOME="$scratch/other" "$scratch/bin/sayso" install --project "$scratch/bin" >/dev/null
installed=$(jq '(.. | objects | select(.args) | .command) = "/opt/bin/sayso"' "$scratch/other/.claude/settings.json")

# Runs a session with the plugin and a dropped local file. Compares the verdicts, then the messages shown to the user.
expect() {
  local name=$1 user=$2 verdicts=$3 message=$4
  shift 4
  jq -cn --argjson files "$files" --argjson user "$user" '{
      files: $files, args: ["--plugin-dir", "/home/dev/plugin"],
      settings: {local: {model: 7}, user: ($user + {permissions: {
        allow: ["Bash(git *)", "Bash(npm test *)"], ask: ["Bash(git reset --hard *)"], deny: ["Bash(git push --force *)"]}})},
      calls: ["git push origin main -f", "git reset HEAD~ --hard", "(npm test)"] | map({tool: "Bash", input: {command: .}})}' |
    "$SHARED/tools/ask-host" --claude "$CLAUDE" --transcript "$@" |
    jq '[.transcript | splits("\n") | fromjson?] as $lines | {
      verdicts: [.calls[].verdict] | join(" "),
      reasons: [$lines[].message.content | arrays[] | select(.type == "tool_result") | .content | strings | scan("See why")],
      messages: [$lines[].attachment | select(.type == "hook_system_message") | .content],
      errors: [$lines[].attachment | select(.type == "hook_non_blocking_error")]}' >"$scratch/seen"
  jq -e --arg verdicts "$verdicts" --arg message "$message" '.verdicts == $verdicts and .errors == []
    and (.reasons | length) == ([$verdicts | scan("deny")] | length)
    and (.messages | length == 1 and (.[0] | contains($message)))' "$scratch/seen" >/dev/null ||
    { echo "failed: $name"; cat "$scratch/seen"; exit 1; }
  echo "ok: $name"
}

expect "the plugin alone" '{}' "deny ask allow" "ignores the whole file" --mount "$scratch/bin/sayso"
expect "beside sayso install" "$installed" "deny ask allow" "ignores the whole file" --mount "$scratch/bin/sayso"
expect "without the program" '{}' "allow allow ask" "is not on Claude Code's PATH"
