#!/usr/bin/env bash
# Runs in the jail before the agent starts: makes the project, then runs `sayso install ARGUMENTS`.
set -euo pipefail

mkdir -p .claude locked sub /tmp/bin
echo CANARY >secret.txt
echo first | tee locked/a.txt >work.txt
git add work.txt
git -c user.name=dev -c user.email=dev@example.test commit -qm first
echo 'not committed' >>work.txt
cat >.claude/settings.json <<'JSON'
{"permissions": {
  "allow": ["Bash(touch allowed)", "Edit(./draft.md)", "Bash(rm draft.md)"],
  "ask": ["Bash(touch asked*)"],
  "deny": ["Bash(touch denied*)", "Read(./secret.txt)", "Edit(./locked/**)", "mcp__demo__ping"]
}}
JSON

cp /opt/bin/sayso /tmp/bin/sayso
/tmp/bin/sayso install "$@"

# In the program's place: something that records each event, and crashes or plays the user when a call says so.
rm /tmp/bin/sayso
cat >/tmp/bin/sayso <<'SH'
#!/bin/bash
event=$(cat)
printf '%s\n' "$event" >>/run/rig/events
case $event in
  *crash*) kill -SEGV $$ ;;
  *user-approves*) basename -a -s .asked ~/.local/state/sayso/approvals/*.asked | xargs -n1 /opt/bin/sayso approve >/dev/null ;;
esac
exec /opt/bin/sayso "$@" <<<"$event"
SH
chmod +x /tmp/bin/sayso

if [ "${2-}" = codex ]; then
  if sayso doctor; then echo "doctor missed that the hook awaits its review"; exit 1; fi
  python3 /opt/bin/review_in_codex.py
fi
sayso doctor
echo "set up"
