#!/usr/bin/env bash
# The hook that `sayso install` writes runs in the real host, in every scope, and goes where the manual says.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp "$SAYSO" "$scratch/sayso"

# The text of the file that `sayso install ARGS` leaves, with the program where the jail shows it.
installed() {
  local home
  home=$(mktemp -d -p "$scratch")
  mkdir "$home/project"
  env -i HOME="$home" "$scratch/sayso" install --project "$home/project" --managed "$home/etc/managed-settings.json" \
    --format json "$@" | jq -r .file | xargs -d '\n' jq '(.. | objects | select(.args) | .command) = "/opt/bin/sayso"'
}

# The host alone allows the call, which spells a denied command another way.
expect() {
  local verdict=$1 name=$2 hook=$3 placement=$4
  shift 4
  local got
  got=$(jq -cn --argjson hook "$hook" '{
      settings: {user: {permissions: {allow: ["Bash"], deny: ["Bash(git push --force *)"]}}},
      calls: [{tool: "Bash", input: {command: "git push origin main -f"}}]} * '"$placement" |
    "$SHARED/tools/ask-host" --claude "$CLAUDE" "$@" | jq -r '.calls[0].verdict')
  echo "$name: $got"
  [ "$got" = "$verdict" ]
}

mount=(--mount "$scratch/sayso")
drop_in='files: {"/etc/claude-code/managed-settings.d/50-sayso.json": $hook}'
for scope in user project local; do
  expect deny "$scope" "$(installed --scope $scope)" "{settings: {$scope: \$hook}}" "${mount[@]}"
done
expect allow "project, where sayso is not installed" "$(installed --scope project)" '{settings: {project: $hook}}'
expect allow "observing" "$(installed --observe)" '{settings: {user: $hook}}' "${mount[@]}"
expect allow "user, under disableAllHooks" "$(installed)" \
  '{settings: {user: $hook, project: {disableAllHooks: true}}}' "${mount[@]}"
expect deny "managed, under disableAllHooks" "$(installed --scope managed)" \
  "{$drop_in, settings: {project: {disableAllHooks: true}}}" "${mount[@]}"
expect deny "managed, with the rules' file dropped" "$(installed --scope managed)" \
  "{$drop_in, settings: {user: {model: 7}, project: {permissions: {allow: [\"Bash\"]}}}}" "${mount[@]}"
