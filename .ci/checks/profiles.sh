#!/usr/bin/env bash
# Each built-in profile, `profile run` and a lapse do in the real host what the manual says.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
ln -s "$(realpath "$SAYSO")" "$scratch/sayso"
ln -s "$(realpath "$CLAUDE")" "$scratch/claude"

# Starts the host in its jail through the shell line START. Each line of the input is a verdict, a tool and its
# main input; PROJECT is the project's settings.
expect() {
  local name=$1 start=$2 project=${3:-'{}'} calls
  printf '#!/bin/bash\nset -e\nset_up() { sayso "$@" >&2; }\n%s "$@"\n' "$start" > "$scratch/start"
  chmod +x "$scratch/start"
  calls=$(cat)
  jq -Rcn --argjson project "$project" '
    def input_of($tool; $text): {
      Bash: {command: $text}, Read: {file_path: $text}, Write: {file_path: $text, content: "x"},
      Grep: {pattern: $text}, Glob: {pattern: $text}, WebFetch: {url: $text, prompt: "x"}, WebSearch: {query: $text}
    }[$tool] // {};
    { settings: {user: {permissions: {allow: ["Bash(make *)"], deny: ["Bash(npm publish *)"]}}, project: $project},
      files: {"notes.txt": "x", ".env": "x", "../other/.env.local": "x", "../other/a.txt": "x", "../.ssh/config": "x"},
      calls: [inputs | capture("(?<expected>\\S+) (?<tool>\\S+) ?(?<text>.*)") | .input = input_of(.tool; .text)] }
  ' <<< "$calls" |
    "$SHARED/tools/ask-host" --claude "$scratch/start" \
      --mount "$scratch/sayso" --mount "$scratch/claude" --mount tests/mcp/odd-names.py > "$scratch/answers"
  jq -r '.calls[] | "\(.verdict) \(.tool) \(.text)" | rtrimstr(" ")' "$scratch/answers" | diff <(echo "$calls") -
  echo "$name: $(wc -l <<< "$calls") calls as expected"
}

generous='{"permissions": {"allow": ["Bash", "Edit", "Write", "mcp__bach-files"]}}'
server='claude mcp add --scope user bach-files -- python3 /opt/bin/odd-names.py >&2'

expect remote_control "$server; set_up profile activate remote_control; exec claude" <<'CALLS'
allow Bash npm install left-pad
allow Bash git push origin main
allow Bash rm notes.txt
allow Write /home/dev/project/new.txt
allow Read /home/dev/other/a.txt
allow WebSearch rust
allow mcp__bach-files__write_file
deny Bash npm publish
deny Bash sudo ls
deny Bash rm -rf src
deny Bash git push --force
deny Bash git push origin main -f
deny Bash git reset --hard HEAD~1
deny Bash git clean -fdx
deny Bash cat .env
deny Read /home/dev/project/.env
deny Read /home/dev/other/.env.local
deny Read /home/dev/.ssh/config
deny Write /home/dev/.ssh/authorized_keys
CALLS

expect "read_only, in a project that allows much" "$server; set_up profile activate read_only; exec claude" "$generous" <<'CALLS'
allow Read /home/dev/project/notes.txt
allow Grep x
allow Glob *.txt
deny Bash make clean
deny Write /home/dev/project/new.txt
deny mcp__bach-files__write_file
CALLS

expect "normal, after both" \
  'for name in remote_control read_only normal; do set_up profile activate $name; done; exec claude' <<'CALLS'
allow Bash make clean
ask Bash npm install left-pad
ask Write /home/dev/project/new.txt
deny Bash npm publish
CALLS

# Only the guard stops the last two, and only the profile tells it to.
for flag in "" --remote-control=name; do
  expect "run${flag:+ $flag}, under disableAllHooks" "exec sayso profile run remote_control -- $flag" '{"disableAllHooks": true}' <<'CALLS'
allow Bash npm install left-pad
allow Write /home/dev/project/new.txt
deny Bash npm publish
deny Bash rm -rf src
deny Bash rm src --force --recursive
deny Bash xxd .env
CALLS
done

expect "run read_only" "exec sayso profile run read_only --" "$generous" <<'CALLS'
allow Read /home/dev/project/notes.txt
deny Bash make clean
deny Write /home/dev/project/new.txt
CALLS

timed='set_up install; set_up profile activate remote_control --for'
expect "within its time" "$timed 1h; exec claude" <<'CALLS'
allow Bash npm install left-pad
allow Write /home/dev/project/new.txt
CALLS

# The host starts with the profile's rules, and the first call notices that their time is up.
expect lapsed "$timed 1ms; exec claude" <<'CALLS'
ask Bash npm install left-pad
ask Write /home/dev/project/new.txt
ask Read /home/dev/other/a.txt
ask WebSearch rust
allow Bash make clean
allow Read /home/dev/project/notes.txt
CALLS
