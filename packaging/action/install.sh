#!/usr/bin/env bash
# Puts sayso on PATH: the one that is there, else the release that the action's tag names, else a build of the action's source.
set -euo pipefail

if command -v sayso >/dev/null; then exit; fi
prefix=$RUNNER_TEMP/sayso
mkdir -p "$prefix"
if [[ $ACTION_REF =~ ^v[0-9]+\.[0-9]+\.[0-9]+$ ]]; then
  gh release download "$ACTION_REF" --repo "$ACTION_REPOSITORY" --pattern "sayso-$(uname -s)-$(uname -m).tar.gz" --output - |
    tar -xzf - -C "$prefix"
else
  # From the action's folder, so that the checked project's cargo settings and toolchain have no say.
  (cd "$GITHUB_ACTION_PATH" && cargo install --locked --debug --path . --root "$prefix")
fi
echo "$prefix/bin" >>"$GITHUB_PATH"
