#!/usr/bin/env bash
# Each way to install, tried outside the checkout, gives a program that runs `init` and a hook that is the binary itself.
# Then the pre-commit hook, the action's script, the schema and the workflows. Name parts to run only those.
set -euo pipefail

root=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
version=$("$SAYSO" --version | cut -d' ' -f2)
system=$(uname -s)-$(uname -m)

[ -d "$TOOLS/packages" ] || python3 -m venv "$TOOLS/packages"
"$TOOLS/packages/bin/pip" install --quiet --disable-pip-version-check wheel==0.45.1 pre-commit==4.3.0 check-jsonschema==0.34.0
PATH=$TOOLS/packages/bin:$PATH

fail() { echo "failed: $*" >&2; exit 1; }
is_native() { [ "$(head -c4 "$1" | tail -c3)" = ELF ] || fail "$1 is no native program"; }
commit() { git add -A && git -c user.name=test -c user.email=test@example.com commit -qm test; }

# Enters a new project in a new home.
new_project() {
  home=$(mktemp -d -p "$scratch")
  cp -R "$root/tests/manual/web" "$home/project"
  cd "$home/project"
}

# The program in the folder $2 builds rules, and the hook that it installs enforces them.
try() (
  new_project
  env -i HOME="$home" PATH="$2:/usr/bin:/bin" sayso init --write --with-hook >"$home/log" 2>&1 || fail "$1: $(cat "$home/log")"
  jq -e '.permissions.allow | index("Bash(npm test *)")' .claude/settings.json >/dev/null
  hook=$(jq -r '.hooks.PreToolUse[0].hooks[0].command' "$home/.claude/settings.json")
  is_native "$hook"
  echo '{"tool_name": "Bash", "tool_input": {"command": "xxd .env"}}' | env -i HOME="$home" "$hook" hook |
    jq -e '.hookSpecificOutput.permissionDecision == "deny"' >/dev/null
  echo "ok: $1"
)

# The files as they are now, committed or not, as a repository elsewhere.
git init -q "$scratch/source"
GIT_DIR=$scratch/source/.git GIT_WORK_TREE=$root commit
git -C "$scratch/source" reset -q --hard

# Both builds are unoptimised and share their dependencies. Cargo would take an earlier commit's crates for current.
rm -rf "$root"/target/installed/debug/.fingerprint/sayso-*
cargo_install() { cargo install --quiet --locked --debug --target-dir "$root/target/installed" "$@"; }

part_crates() {
  cargo fetch --quiet --locked
  cd "$scratch/source"
  cargo package --quiet --offline --locked --no-verify --workspace --exclude xtask --target-dir "$scratch/packed"
  mkdir -p "$scratch/crates/.cargo"
  cd "$scratch/crates"
  for crate in "$scratch"/packed/package/*.crate; do tar -xmzf "$crate"; done
  # The unpacked libraries stand in for the registry's.
  for library in sayso-*-"$version"; do
    echo "patch.crates-io.${library%-"$version"}.path = '$PWD/$library'"
  done >.cargo/config.toml
  cd "sayso-$version"
  cargo update --quiet --offline --workspace
  cargo_install --path . --root "$scratch/from-crates"
  try "cargo package" "$scratch/from-crates/bin"
}

part_git() {
  cd "$scratch"
  cargo_install --git "file://$scratch/source" sayso --root "$scratch/from-git"
  try "a git URL" "$scratch/from-git/bin"
}

part_archive() {
  packaging/archive.sh "$SAYSO" "$scratch"
  mkdir "$scratch/from-archive"
  tar -xzf "$scratch/sayso-$system.tar.gz" -C "$scratch/from-archive"
  try "the archive" "$scratch/from-archive/bin"
}

part_npm() {
  mkdir -p "$scratch/native/$system"
  cp "$SAYSO" "$scratch/native/$system/sayso"
  local package
  package=$scratch/$(packaging/npm/build.sh "$version" "$scratch/native" "$scratch")
  for ignores in false true; do
    npm install --global --silent --offline --cache "$scratch/npm-cache" --ignore-scripts=$ignores --prefix "$scratch/npm-$ignores" "$package"
    try "npm, ignore-scripts=$ignores" "$scratch/npm-$ignores/bin"
  done
  is_native "$scratch/npm-false/bin/sayso"
}

part_wheel() {
  packaging/wheel/build.sh "$version" "$SAYSO" "linux_$(uname -m)" "$scratch" >/dev/null
  python3 -m venv --without-pip "$scratch/from-wheel"
  pip --python "$scratch/from-wheel" install --quiet --no-index "$scratch"/sayso-*.whl
  is_native "$scratch/from-wheel/bin/sayso"
  try "the wheel" "$scratch/from-wheel/bin"
}

# Enters a repository with sound rules, with sayso on PATH.
new_repository() {
  new_project
  mkdir "$home/bin"
  ln -s "$SAYSO" "$home/bin/sayso"
  in_home sayso init --write >/dev/null 2>&1
  git init -q && commit
}
in_home() { env -i HOME="$home" PATH="$home/bin:$PATH" "$@"; }

part_pre_commit() {
  new_repository
  echo 'ask git push' >.claude/permissions.test
  commit
  in_home pre-commit try-repo "$scratch/source" --all-files >"$home/log" || fail "$(cat "$home/log")"
  [ "$(grep -c Passed "$home/log")" = 2 ]
  in_home sayso add allow 'Bash(python *)' >/dev/null 2>&1
  git add -A
  if in_home pre-commit try-repo "$scratch/source" >"$home/log"; then fail "pre-commit passed a broad rule"; fi
  grep -q bash-exec-runner "$home/log"
  echo "ok: pre-commit"
}

part_action() {
  # The exit status, for a base, a severity and whether to fail on a wider change.
  action() {
    in_home PROJECT=. BASE="$1" FAIL_ON="$2" FAIL_ON_WIDEN="$3" GITHUB_STEP_SUMMARY="$home/summary" \
      "$root/packaging/action/run.sh" >"$home/log" && echo 0 || echo $?
  }
  new_repository
  base=$(git rev-parse HEAD)
  [ "$(action "" high true) $(action "$base" high true)" = "0 0" ] || fail "$(cat "$home/log")"
  in_home sayso add allow 'Bash(python *)' >/dev/null 2>&1
  commit
  git clone -q --depth 1 "file://$PWD" ../shallow
  cd ../shallow
  [ "$(action "$base" never false) $(action "$base" never true) $(action "$base" high false)" = "0 1 1" ] || fail "the action's status"
  grep -q '^::error .*bash-exec-runner' "$home/log"
  grep -q python "$home/summary"
  echo "ok: the action"
}

part_schemas() {
  check-jsonschema --check-metaschema schema/settings.schema.json
  check-jsonschema --builtin-schema vendor.github-actions action.yml
  check-jsonschema --builtin-schema vendor.github-workflows .github/workflows/*.yml
  new_repository
  in_home sayso install --scope project >/dev/null
  validate=(check-jsonschema --schemafile "$root/schema/settings.schema.json")
  "${validate[@]}" .claude/settings.json
  echo '{"regexPermissions": {"denny": []}}' >misspelt.json
  if "${validate[@]}" misspelt.json >/dev/null; then fail "the schema passed a misspelt key"; fi
}

[ $# -gt 0 ] || set -- archive npm wheel pre_commit action schemas crates git
for part; do ("part_$part"); done
