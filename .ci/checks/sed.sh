#!/usr/bin/env bash
# GNU sed must agree with each proof that a script only edits its stream.
set -euo pipefail

cargo test --locked --workspace --test catalog gnu_sed -- --ignored
