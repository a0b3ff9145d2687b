#!/usr/bin/env bash
# Annotates the findings of `sayso check`, and puts `sayso diff` in the job's summary. Either can fail the step.
set -euo pipefail

status=0
sayso check --project "$PROJECT" --user none --managed none --format github --fail-on "$FAIL_ON" || status=$?

if [ -n "$BASE" ]; then
  # A checkout is one commit deep unless it is told otherwise.
  if ! git -C "$PROJECT" rev-parse --quiet --verify --end-of-options "$BASE^{tree}" >/dev/null; then
    git -C "$PROJECT" fetch --quiet --no-tags --depth 1 --end-of-options origin "$BASE"
    BASE=FETCH_HEAD
  fi
  diff=(sayso diff --project "$PROJECT" --git="$BASE" --format markdown)
  case $FAIL_ON_WIDEN in
    true) diff+=(--fail-on-widen) ;;
    false) ;;
    *) echo "fail-on-widen must be true or false" >&2 && exit 2 ;;
  esac
  "${diff[@]}" >>"$GITHUB_STEP_SUMMARY" || {
    status=$?
    echo "::error::sayso diff failed; see the job's summary"
  }
fi
exit "$status"
