#!/usr/bin/env bash
# After `init` has seen the earlier work in three real projects, at most 300 of their later calls are interrupted.
# It takes clones of the projects that docs/learn.md names, which CI does not have: .ci/replay.sh SAYSO CLONE...
set -euo pipefail

"$(dirname "$0")/../../shared/tools/replay" "$@" | tail -n 1 | jq -e '., .default <= 300'
