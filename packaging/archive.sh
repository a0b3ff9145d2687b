#!/usr/bin/env bash
# Usage: archive.sh BINARY OUT
# Packs this machine's binary, its manual page and its completions as OUT/sayso-SYSTEM-MACHINE.tar.gz, to unpack in a prefix.
set -euo pipefail

binary=$1 out=$2
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
umask 022

mkdir -p "$stage"/{bin,share/{man/man1,doc/sayso,bash-completion/completions,zsh/site-functions,fish/vendor_completions.d}}
install -m 755 "$binary" "$stage/bin/sayso"
"$binary" man >"$stage/share/man/man1/sayso.1"
"$binary" completions bash >"$stage/share/bash-completion/completions/sayso"
"$binary" completions zsh >"$stage/share/zsh/site-functions/_sayso"
"$binary" completions fish >"$stage/share/fish/vendor_completions.d/sayso.fish"
cp "$(dirname "$0")"/../{LICENSE,schema/settings.schema.json} "$stage/share/doc/sayso"
# Only files are listed, so that unpacking leaves the prefix's own folders as they are.
(cd "$stage" && find bin share -type f | tar -czf - -T -) >"$out/sayso-$(uname -s)-$(uname -m).tar.gz"
