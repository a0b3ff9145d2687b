#!/usr/bin/env bash
# Usage: build.sh VERSION NATIVE OUT
# Packs every NATIVE/SYSTEM-MACHINE/sayso, named as `uname -s` and `uname -m` print them, into OUT/sayso-VERSION.tgz.
set -euo pipefail

version=$1 native=$2 out=$(realpath "$3")
here=$(dirname "$0")
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

mkdir "$stage/bin"
install -m 755 "$here/launcher.sh" "$stage/bin/sayso"
cp "$here"/{package.json,link.sh} "$here"/../../{README.md,LICENSE} "$stage"
cp -RL "$native" "$stage/native"
chmod 755 "$stage"/native/*/sayso
cd "$stage"
npm pkg set version="$version"
npm pack --silent --pack-destination "$out"
