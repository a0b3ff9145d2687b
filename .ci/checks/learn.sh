#!/usr/bin/env bash
# After `init` has seen three real shell histories, and with every rule for review taken too, the real host still
# asks about a push, a publish, an unseen task and inline code under every wrapper. ../replay.sh counts the prompts.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp "$SAYSO" "$scratch/sayso"
ask_host() { "$SHARED/tools/ask-host" --claude "$CLAUDE" --mount "$scratch/sayso"; }

printf '#!/bin/sh\nexec "%s" "$@" --include-review\n' "$SAYSO" >"$scratch/taking-all"
chmod +x "$scratch/taking-all"
"$SHARED/tools/score" init "$scratch/taking-all" "$SHARED"/cases/commands/*.jsonl --scenarios >"$scratch/written.jsonl"

# The hook is installed under this binary's path; in the host's jail it has another.
jq -c --arg here "$(realpath "$SAYSO")" '.settings[] |= (split($here) | join("/opt/bin/sayso"))' \
  "$scratch/written.jsonl" >"$scratch/after.jsonl"

jq -c '.calls = [
  ("", "rtk ", "rtk proxy ", "rtk test ", "timeout 60 ", "env CI=1 ", "npx ", "bunx ", "mise exec -- ",
   "pnpm exec ", "pnpm --filter web exec ", "xargs ", "git status && ") as $wrapper
  | ("git push origin main", "git -C . push origin main", "npm publish", "pnpm --filter web publish", "bun publish",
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
  env -i HOME="$home" PATH=/usr/bin:/bin "$SAYSO" check --project "$home/project" --guard --fail-on low >"$home/findings" ||
    { cat "$home/findings"; exit 1; }
done <"$scratch/written.jsonl"

# A transcript of the real host: one call allowed, one denied by a rule, one refused at the prompt.
jq -nc '{settings: {project: {permissions: {deny: ["Bash(rm *)"]}}},
  calls: [("ls", "rm x", "npm publish") | {tool: "Bash", input: {command: .}}]}' |
  "$SHARED/tools/ask-host" --claude "$CLAUDE" --transcript | jq -j .transcript >"$scratch/real.jsonl"
env -i HOME="$scratch" "$SAYSO" report --project "$scratch" --from "$scratch/real.jsonl" --format json |
  jq -e '[.total.calls, .total.happened, (.stopped | map([.call, .by]) | sort)]
    == [3, 1, [["npm publish", "user"], ["rm x", "host"]]]'
