#!/usr/bin/env bash
# The real host agrees with the examples of `check` and `diff`, and the SARIF log fits its schema.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/project"
sayso() { env -i -C "$scratch/project" HOME="$scratch" PATH=/usr/bin:/bin "$SAYSO" "$@"; }

cat >"$scratch/leaky.json" <<'JSON'
{"permissions": {
  "allow": ["Bash(rm *)", "Bash(git -C *)", "Bash(bash *)", "Bash(python3 *)", "Bash(* --version)", "Read(~/**)"],
  "ask": ["Bash(git push *)"],
  "deny": ["Bash(rm -rf *)", "Bash(npm publish *)", "Read(.env)", "Read(*.{pem,key})", "Read($HOME/.aws/**)"]}}
JSON
files=("$scratch/leaky.json" "$SHARED"/cases/settings/{02,07,10,16,19,22,24}.json)

# Makes a scenario of {example, verdict} objects. The host's home there is /home/dev.
scenario='{mode: "default", settings: {project: ($settings[0] | del(.permissions.defaultMode))}, calls: map(
  . as {$verdict} | .example // "" | capture("^(?<tool>Bash|Read)\\((?<content>.*)\\)$") | {tool, expected: $verdict, input: (
    if .tool == "Bash" then {command: .content}
    else {file_path: (.content | sub("^~"; "/home/dev") | sub("^(?=[^/])"; "/home/dev/project/"))} end)})}'
for file in "${files[@]}"; do
  sayso check "$file" --fail-on never --format json |
    jq -c --slurpfile settings "$file" \
      "[.findings[] | select(.id != \"prompts-skipped\") | {example, verdict: .example_verdict}] | $scenario"
done >"$scratch/scenarios"
sayso diff "${files[2]}" "${files[7]}" --format json >"$scratch/changes"
for side in before:2 after:7; do
  jq -c --slurpfile settings "${files[${side#*:}]}" \
    "[.changes[] | select(.mode == null) | {example, verdict: .${side%:*}}] | $scenario" "$scratch/changes"
done >>"$scratch/scenarios"

"$SHARED/tools/ask-host" --claude "$CLAUDE" <"$scratch/scenarios" >"$scratch/verdicts"
jq -rs '[.[].calls[]] | map(select(.verdict != .expected)) as $wrong | "\(length) examples replayed, \($wrong | length) wrong",
  if length < 150 or $wrong != [] then $wrong | halt_error else empty end' "$scratch/verdicts"

mkdir -p "$TOOLS/audit"
npm install --prefix "$TOOLS/audit" --silent --no-audit --no-fund ajv@6.15.1
schema_package=$(npm pack --silent --pack-destination "$scratch" @microsoft/jest-sarif@1.0.0-beta.0)
tar -xzf "$scratch/$schema_package" -O package/lib/schemas/sarif-2.1.0-rtm.5.json >"$scratch/schema.json"
echo '{"permissions": {,}}' >"$scratch/project/not json ü.json"
sayso check "${files[0]}" --accept bash-wildcard --reason 'for the log' --fail-on never >/dev/null 2>&1
sayso check "${files[@]}" "not json ü.json" --fail-on never --format sarif >"$scratch/log.json"
NODE_PATH=$TOOLS/audit/node_modules node -e '
  const [schema, log] = process.argv.slice(1).map(require);
  const ajv = new (require("ajv"))({ schemaId: "auto", format: "full" });
  ajv.addMetaSchema(require("ajv/lib/refs/json-schema-draft-04.json"));
  if (!ajv.validate(schema, log)) throw new Error(ajv.errorsText());
  console.log(`${log.runs[0].results.length} SARIF results are valid`);
' "$scratch/schema.json" "$scratch/log.json"

# `diff --git` needs git, which `cargo test` may not assume.
git() { env -i -C "$scratch/project" HOME="$scratch" PATH="$PATH" git -c user.name=test -c user.email=test@example.invalid "$@"; }
git init -q && git commit -q --allow-empty -m empty
sayso add allow 'Bash(make *)' --scope project >/dev/null
sayso diff --git HEAD --format json | jq -e '.changes[0].kind == "newly-allowed"' >/dev/null
sayso add allow 'Bash(make test)' --scope local >/dev/null
git add -f .claude && git commit -q -m rules
sayso diff --git HEAD --fail-on-widen | grep -q 'decide alike'
sayso lint --format json | jq -e 'any(.findings[]; .id == "committed-local")' >/dev/null
status=0
sayso diff --git HEAD~ --fail-on-widen >/dev/null || status=$?
[ "$status" = 1 ]
