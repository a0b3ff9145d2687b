#!/usr/bin/env bash
# The store and the settings agree after a real kill, or a full disk, at each system call that writes. Needs strace.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
home=$scratch/home
own='{ "permissions": {"allow": ["Bash(make *)"], "deny": ["Bash(sudo *)"]} }'

profile() { env -i HOME="$home" "$SAYSO" profile "$@" 2> "$scratch/errors"; }
state() { profile status && profile export work && cat "$home/.claude/settings.json"; }
start_again() { rm -rf "$home" && cp -a "$scratch/start" "$home"; }
fail() { echo "$*" && cat "$scratch/errors" && exit 1; }

# Runs `sayso profile ARGS` while ACTIVE is active, once for each fault.
survives() {
  local active=$1 before after found call number fault status points=0
  shift
  rm -rf "$home" "$scratch/start"
  mkdir -p "$home/.claude"
  echo "$own" > "$home/.claude/settings.json"
  { profile create work allow=WebSearch deny=WebFetch && profile activate "$active"; } > /dev/null
  cp -a "$home" "$scratch/start"
  before=$(state)
  traced() { strace -qq -o "$scratch/trace" -E HOME="$home" -E CLAUDE_CONFIG_DIR -E XDG_DATA_HOME "$@"; }
  traced -e 'trace=/^(p?write|fsync|fdatasync|rename|unlink|ftruncate)' "$SAYSO" profile "$@" > /dev/null
  after=$(state)
  [ "$before" != "$after" ]
  while read -r count call; do
    for number in $(seq "$count"); do
      for fault in "signal=KILL:when=$number" "error=ENOSPC:when=$number+"; do
        start_again
        status=0
        { traced -e "inject=$call:$fault" "$SAYSO" profile "$@" || status=$?; } &> /dev/null
        found=$(state) || fail "$* at $call $fault: store and file disagree"
        [ "$found" = "$after" ] || { [ "$found" = "$before" ] && [ "$status" != 0 ]; } || fail "$* at $call $fault: $found"
        profile deactivate > /dev/null
        [ "$(< "$home/.claude/settings.json")" = "$own" ] || fail "$* at $call $fault: the backup is lost"
        points=$((points + 1))
      done
    done
  done < <(cut -d '(' -f 1 "$scratch/trace" | sort | uniq -c)
  echo "$* under $active: whole or absent after each of $points faults"
  [ "$points" -gt 0 ]
}

survives normal activate work
survives work activate read_only
survives work set work deny=Agent
survives work deactivate
