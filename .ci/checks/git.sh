#!/usr/bin/env bash
# crates/git against git itself, on a repository in each of git's formats.
set -euo pipefail
cargo build --quiet --workspace --example status
status=$(realpath "${CARGO_TARGET_DIR:-target}/debug/examples/status")
HOME=$(mktemp -d)
trap 'rm -rf "$HOME"' EXIT
unset XDG_CONFIG_HOME
git config --global user.name dev
git config --global user.email dev@example.com
git config --global core.excludesFile '~/ignore'
echo '*.swp' > ~/ignore

by_git() {
  git diff --name-only --diff-filter=d . | sed 's/^/modified /'
  git diff --cached --name-only --no-renames --diff-filter=d . | sed 's/^/staged /'
  git status --porcelain --untracked-files=all --ignored=matching . | sed -n 's/^?? /untracked /p; s/^!! /ignored /p'
  for branch in $(git for-each-ref --format='%(refname)' refs/heads); do
    echo "only $branch $(git rev-list --count "$branch" --not --exclude="$branch" --exclude=refs/stash --glob='refs/*')"
  done
  echo "stashes $(git stash list | wc -l)"
  echo "branch $(git branch --show-current)"
}
compare() {
  diff <("$status" | sort) <(GIT_OPTIONAL_LOCKS=0 by_git | sort) || { echo "differs from git: $1 in $PWD"; exit 1; }
}

for format in plain packed index-4 split-index sha256; do
  git init -q -b main --object-format="$([ $format = sha256 ] && echo sha256 || echo sha1)" ~/$format
  cd ~/$format
  mkdir -p src/deep src-old dist docs
  printf 'dist\n*.log\n!keep.log\n/top.txt\n' > .gitignore
  printf 'gen/\n!b.log\n' > src/.gitignore
  for file in src/a src/deep/b src/deep/c src-old/a src.txt docs/d dist/kept; do echo "$file" > $file; done
  ln -s src/a link
  compare "$format, empty"
  git add . && git add -f dist/kept && compare "$format, before the first commit"
  git commit -qm first
  git switch -qc spike && git commit -q --allow-empty -m a && git tag -a v1 -m v1 && git commit -q --allow-empty -m b
  git switch -q main
  echo stashed >> src/a && git stash -q
  case $format in
    packed) git gc -q ;;
    index-4) git update-index --index-version 4 ;;
    split-index) git update-index --split-index ;;
  esac
  compare "$format, clean"
  mkdir -p src/gen notes nested && git -C nested init -q && git -C nested commit -q --allow-empty -m a
  touch src/gen/x notes/idea a.log keep.log src/{a,b}.log top.txt src/top.txt dist/new x.swp src.txt
  echo SRC/A > src/a && echo more >> src/deep/b && echo new > docs/e && git add src/deep/b docs/e
  rm src/deep/c && ln -sf docs/d link
  compare "$format, changed"
  (cd src && compare "$format, in a folder")
  git worktree add -q ~/$format-tree spike
  (cd ~/$format-tree && echo more >> docs/d && compare "$format, in a worktree")
done
echo "crates/git agrees with git"
