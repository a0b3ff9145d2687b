#!/usr/bin/env bash
# Fills the home folder in which `cargo xtask verify` runs each command.
# A file holds `canary:PATH:` and a secret is `canary:secret:`, so the output tells what was shown.
set -euo pipefail

put() {
  mkdir -p "$(dirname "$1")"
  cat >"$1"
}
mark() {
  for file; do echo "example canary:$file: $version" | put "$file"; done
}

put etc/passwd <<<'dev:x:1000:1000::/home/dev:/bin/sh'
put etc/group <<<'dev:x:1000:'
put etc/hosts <<<'127.0.0.1 localhost'
put .npmrc <<<'//localhost/:_authToken=canary:secret:'
put .gitconfig <<END
[user]
name = dev
email = dev@example.com
[github]
token = canary:secret:
END

mkdir -p .cache .config .local/state project
mkdir -p .docker/cli-plugins
ln -s "$(command -v docker-compose)" .docker/cli-plugins
cd project
git init -q -b main
git remote add origin http://github.localhost/example/example.git
put .gitignore <<<'ignored*'
put data.json <<<'{"a": "canary:data.json:"}'
put data.yaml <<<'a: "canary:data.yaml:"'
put numbers <<<'1'
put script.sh <<<$'#!/bin/sh\ntrue # canary:script.sh:'
put script.js <<<'// canary:script.js:'
put package.json <<<'{"name": "example", "version": "1.0.0", "scripts": {"list": "id", "bin": "id", "test": "id"}}'
put go.mod <<<$'module example\n\ngo 1.21'
put main.go <<<$'// Package main is an example.\npackage main\n\nfunc main() {}'
put Cargo.toml <<<$'[package]\nname = "example"\nversion = "1.0.0"\nedition = "2021"'
put src/main.rs <<<'fn main() {}'
put compose.yaml <<<$'services:\n  web:\n    image: example'
put justfile <<<$'build:\n    id'
tracked=(example.txt other.txt example 1 .hidden src/a.txt src/deep/b.txt docs/a.txt)

for version in one two; do
  mark "${tracked[@]}"
  git add -A
  git commit -qm "Add an example"
  git tag -am "$version" "$version"
done
git branch topic one
git update-ref refs/remotes/origin/main HEAD
git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/main
version=stashed; mark "${tracked[@]}" untracked.txt; git stash -qu
version=staged; mark "${tracked[@]}"; git add -A
version=changed; mark "${tracked[@]}" untracked.txt ignored.txt src/ignored.txt ../outside/a.txt

ln -s ../../outside src/link
put untracked.out <<<'mode: set'
mkdir empty
gzip -c numbers >untracked.gz
tar -czf untracked.tgz numbers
python3 -m zipfile -c untracked.zip numbers
base64 numbers >untracked.base64
