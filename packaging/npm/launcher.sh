#!/bin/sh
# Becomes this machine's binary. Where npm runs install scripts, link.sh puts the binary in this file's place.
script=$(readlink -f "$0")
binary=${script%/*}/../native/$(uname -s)-$(uname -m)/sayso
if [ ! -x "$binary" ]; then
  echo "sayso: this package has no binary for $(uname -sm); build one with cargo" >&2
  exit 1
fi
exec "$binary" "$@"
