#!/usr/bin/env bash
# `sayso explain` gives the verdict that the real host gave, on real and on written calls.
set -euo pipefail

agrees() {
  local cases=$1 share=$2 report
  report=$("$SHARED/tools/score" explain "$SAYSO" "$SHARED/cases/$cases.jsonl" -v)
  echo "$cases: $report"
  tail -n 1 <<<"$report" | jq -e --argjson share "$share" '.calls > 0 and .agree >= .calls * $share' >/dev/null
}

agrees real 0.995
agrees semantics 0.995
agrees workload 0.995
