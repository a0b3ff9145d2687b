#!/usr/bin/env bash
# Builds target/dist/sayso, the binary for packages: fully optimised and, on Linux, linked statically.
set -euo pipefail
cd "$(dirname "$0")/.."

[ "$(uname -s)" != Linux ] || set -- -C target-feature=+crt-static -C relocation-model=static
cargo rustc --locked --profile dist --bin sayso -- "$@"
