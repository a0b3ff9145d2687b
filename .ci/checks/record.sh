#!/usr/bin/env bash
# The recorded verdicts are still what the pinned host answers.
set -euo pipefail

cargo xtask record --claude "$CLAUDE" --check --sample 3 crates/engine/tests/verdicts/*.jsonl
