#!/usr/bin/env bash
# Type-checks the workspace for macOS and Windows. Nothing is linked or run.
set -euo pipefail

targets=(aarch64-apple-darwin x86_64-pc-windows-msvc)
packages=(rust rust-std-x86_64-unknown-linux-gnu "${targets[@]/#/rust-std-}")
[ -d "$TOOLS/rust" ] || micromamba create -qy -p "$TOOLS/rust" -c conda-forge --no-deps "${packages[@]/%/=1.96.0}"

# A type check needs none of the dependencies' C code, so empty libraries stand in for it.
cat >"$TOOLS/empty-library" <<'EOS'
#!/bin/sh
for word; do case $word in *.a | *.lib) : >"${word#-out:}" ;; esac; done
EOS
chmod +x "$TOOLS/empty-library"
export RUSTC=$TOOLS/rust/bin/rustc CARGO_TARGET_DIR=$TOOLS/other-systems TARGET_CC=true TARGET_AR=$TOOLS/empty-library
cargo check --locked --keep-going --workspace --exclude xtask "${targets[@]/#/--target=}"
