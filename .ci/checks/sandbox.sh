#!/usr/bin/env bash
# In the real host, projects work in the sandbox that `init --sandbox` sets up, and what the guard allows stays inside.
set -euo pipefail

tools=$TOOLS/sandbox
npm install --prefix "$tools" --silent --no-audit --no-fund pnpm@12.31.0
[ -d "$tools/python" ] || python3 -m venv "$tools/python"
"$tools/python/bin/pip" install --quiet --disable-pip-version-check uv==0.14.0

mounts=("$SAYSO" tests/sandbox/registry.py "$(rustc --print sysroot)" "$tools/node_modules/pnpm/pnpm" "$tools/python/bin/uv")
tests/sandbox/prove.py cargo xtask record --claude "$CLAUDE" "${mounts[@]/#/--mount=}"
