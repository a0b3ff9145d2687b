# The programs that `cargo xtask verify` runs, beside Debian's and the Rust toolchain's.
channels:
  - conda-forge
dependencies:
  - bat=0.26.1
  - bun=1.3.11
  - docker-cli=29.5.2
  - docker-compose=5.5.1
  - fd-find=10.4.2
  - gawk=5.4.1
  - gh=2.102.0
  - git=2.55.0
  - go-nocgo=1.26.3
  - go-shfmt=3.13.1
  - go-yq=4.53.2
  - jq=1.8.2
  - just=1.48.1
  - nodejs=20.19.6
  - pip=26.2.1
  - pnpm=10.13.1
  - python=3.15.0
  - ripgrep=15.2.0
  - ruff=0.16.9
  - shellcheck=0.11.0
  - time=1.10
  - tree=2.3.2
  - uv=0.12.21
