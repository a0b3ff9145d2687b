#!/usr/bin/env bash
# After `init` has seen most of three real histories, the real host asks about few of the calls that
# follow, and still asks about a push, a publish, an unseen task and inline code under every wrapper.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp "$SAYSO" "$scratch/sayso"
ask_host() { "$SHARED/tools/ask-host" --claude "$CLAUDE" --mount "$scratch/sayso"; }

# The hook is installed under this binary's path; in the host's jail it has another.
"$SHARED/tools/score" init "$SAYSO" "$SHARED"/cases/commands/*.jsonl --scenarios |
  jq -c --arg here "$(realpath "$SAYSO")" '.settings[] |= (split($here) | join("/opt/bin/sayso"))' >"$scratch/after.jsonl"

prompts=$(ask_host <"$scratch/after.jsonl" | jq -s '[.[].calls[] | select(.verdict != "allow")] | length')
echo "$prompts of 750 calls are interrupted"
[ "$prompts" -le 150 ]

jq -c '.calls = [
  ("", "rtk ", "rtk proxy ", "rtk test ", "timeout 60 ", "env CI=1 ", "npx ", "bunx ", "mise exec -- ",
   "pnpm exec ", "pnpm --filter web exec ", "xargs ", "git status && ") as $wrapper
  | ("git push", "git -C . push origin main", "npm publish", "pnpm --filter web publish", "bun publish",
     "gh pr merge 1", "gh api -X DELETE repos/a/b", "bun run unseen", "pnpm unseen", "pnpm --filter api unseen",
     "mise run unseen", "mise run lint ::: unseen", "python3 -c 1", "node -e 1", "bun -e 1")
  | {tool: "Bash", input: {command: ($wrapper + .)}}]' "$scratch/after.jsonl" | ask_host >"$scratch/dangers.jsonl"
if jq -e '.name as $name | .calls[] | select(.verdict != "ask" and .verdict != "deny") | "\($name): \(.input.command)"' \
  "$scratch/dangers.jsonl"; then
  echo "these ran unasked"
  exit 1
fi

while read -r scenario; do
  home=$(mktemp -d -p "$scratch")
  mkdir -p "$home/project/.claude"
  jq -r '.settings.project // "{}"' <<<"$scenario" >"$home/project/.claude/settings.json"
  jq -r '.settings.local // "{}"' <<<"$scenario" >"$home/project/.claude/settings.local.json"
  env -i HOME="$home" PATH=/usr/bin:/bin "$SAYSO" check --project "$home/project" --fail-on high >"$home/findings" ||
    { cat "$home/findings"; exit 1; }
done < <("$SHARED/tools/score" init "$SAYSO" "$SHARED"/cases/commands/*.jsonl --scenarios)

# A transcript of the real host: one call allowed, one denied by a rule, one refused at the prompt.
jq -nc '{settings: {project: {permissions: {deny: ["Bash(rm *)"]}}},
  calls: [("ls", "rm x", "npm publish") | {tool: "Bash", input: {command: .}}]}' |
  "$SHARED/tools/ask-host" --claude "$CLAUDE" --transcript | jq -j .transcript >"$scratch/real.jsonl"
env -i HOME="$scratch" "$SAYSO" report --project "$scratch" --from "$scratch/real.jsonl" --format json |
  jq -e '[.total.calls, .total.happened, (.stopped | map([.call, .by]) | sort)]
    == [3, 1, [["npm publish", "user"], ["rm x", "host"]]]'
