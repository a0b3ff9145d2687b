#!/usr/bin/env bash
# Usage: build.sh VERSION BINARY PLATFORM_TAG OUT
# Packs the binary as a wheel's script, which installers copy to bin/ as it is. Needs Python's `wheel` package.
set -euo pipefail

version=$1 binary=$2 platform=$3 out=$4
root=$(dirname "$0")/../..
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
data=$stage/sayso-$version.data info=$stage/sayso-$version.dist-info

mkdir -p "$data"/{scripts,data/share/man/man1} "$info/licenses"
install -m 755 "$binary" "$data/scripts/sayso"
"$binary" man >"$data/data/share/man/man1/sayso.1"
cp "$root/LICENSE" "$info/licenses"
cat - "$root/README.md" >"$info/METADATA" <<END
Metadata-Version: 2.4
Name: sayso
Version: $version
Summary: Build, explain, test and enforce Claude Code's permissions
Keywords: claude-code,permissions,hooks,mcp
License-Expression: MIT
License-File: LICENSE
Description-Content-Type: text/markdown

END
cat >"$info/WHEEL" <<END
Wheel-Version: 1.0
Generator: sayso
Root-Is-Purelib: false
END
for tag in ${platform//./ }; do echo "Tag: py3-none-$tag"; done >>"$info/WHEEL"
python3 -m wheel pack --dest-dir "$out" "$stage"
