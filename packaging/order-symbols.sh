#!/usr/bin/env bash
# Writes hook-symbols.txt: the functions that `sayso hook` runs on everyday calls, which build.rs has the
# linker put side by side. Names that have gone stale cost only speed. Needs Linux, valgrind and jq.
set -euo pipefail
cd "$(dirname "$0")/.."

cargo rustc --release --locked --bin sayso -- -C strip=none
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
project=$home/project
mkdir -p "$project/.claude" "$project/src"
touch "$project/.env" "$project/src/a.ts"
jq -n --arg project "$project" '{projects: {($project): {hasTrustDialogAccepted: true}}}' >"$home/.claude.json"
jq -n '{
  permissions: {
    allow: (["Bash(npm test *)", "Bash(go:*)", "Bash(gh api:*)", "Bash(aws --profile * logs *)", "WebFetch", "mcp__a",
      "Edit(src/**)", "Bash(git add *)", "Bash(git commit *)"] + [range(100) | "Bash(task\(.))"]),
    ask: ["Bash(git push *)"],
    deny: ["Bash(rm -rf:*)", "Bash(git reset --hard *)", "Bash(git checkout .)", "Bash(curl * | sh)", "Bash(gh auth:*)",
      "Bash(go install:*)", "Bash(npm publish:*)", "Read(./.env)", "Read(~/.ssh/**)", "Edit(//**/*.pem)"]
  },
  regexPermissions: {deny: ["Bash(^git\\s+.*--force\\b(?!-))"], allow: ["Bash(^(git|jj)\\s+(fetch|stash)\\b)"]}
}' >"$project/.claude/settings.json"

commands=(
  'git status && git log --oneline -5 main..HEAD' 'git diff --stat -- src | head -20' 'git fetch; git push --force'
  'go test ./... -run "A|B" 2>&1 | tail -30' 'cd src && npm test || echo "failed: $?"' 'bun run lint 2>/dev/null'
  $'git add src/a.ts && git commit -m "$(cat <<\'EOF\'\nFix\nEOF\n)"' "gh api repos/a/b --jq '.[] | .body' | jq -r ."
  "ls -la $project/src; grep -n 'a' src/a.ts | sed -n '1,5p'" 'for f in src/*.ts; do wc -l "$f"; done > src/n.txt'
  "gh pr view 1 --json title; deploy --to prod; python3 -c 'print(1)'" 'mkdir -p a; rm -fr a; cat .env'
)
for command in "${commands[@]}"; do
  jq -cn --arg cwd "$project" --arg command "$command" \
    '{hook_event_name: "PreToolUse", session_id: "s", cwd: $cwd, permission_mode: "default", tool_name: "Bash", tool_input: {$command}}' |
    env -i HOME="$home" CLAUDE_PROJECT_DIR="$project" "$(command -v valgrind)" --quiet --tool=callgrind --demangle=no \
      --compress-strings=no --callgrind-out-file="$home/calls.%p" target/release/sayso hook >/dev/null
done
# Those that most calls run come first.
for calls in "$home"/calls.*; do sed -nE "s/^fn=(_[RZ][^']*|[a-z_]\w*).*/\1/p" "$calls" | sort -u; done |
  sort | uniq -c | sort -k1,1nr -k2 | awk '{print $2}' >hook-symbols.txt
