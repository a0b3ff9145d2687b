#!/usr/bin/env bash
# The verified entries must do no more than the catalog says. Each commit tries another part of their options.
set -euo pipefail

cargo xtask verify --check --one-in 8 --programs "$TOOLS/verify"
