#!/usr/bin/env bash
# The page of `sayso report --html` in a real browser: filter, keyboard, themes, hostile text, no request.
set -euo pipefail

npm install --prefix "$TOOLS/browser" --silent --no-audit --no-fund puppeteer-core@24.8.2
scratch=$(realpath "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT

node tests/report/invent.mjs "$scratch" --hostile
env -i HOME="$scratch" TZ=UTC "$SAYSO" report --project "$scratch/storefront" --html "$scratch/report.html" >/dev/null
HOME=$scratch node tests/report/browse.mjs "$(realpath "$TOOLS/browser")" "$scratch/report.html"
