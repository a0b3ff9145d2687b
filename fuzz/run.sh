#!/usr/bin/env bash
# Fuzzes one target: fuzz/run.sh TARGET [SECONDS]. A slow or greedy input is a finding, as a panic is.
set -euo pipefail
cd "$(dirname "$0")/.."
target=${1:?name a target: rule, shell, editor, hook or agents}
[[ -d fuzz/corpus/$target ]] || fuzz/seed.sh
exec cargo +nightly fuzz run --sanitizer none --debug-assertions --codegen-units 16 "$target" -- \
    -dict=fuzz/tokens.dict -max_total_time="${2:-600}" -max_len=2048 -timeout=4 -rss_limit_mb=512 \
    -len_control=0 -print_final_stats=1
