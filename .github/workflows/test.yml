# What a pull request must pass. The checks that need ../shared are left out.
name: Test

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - runner: ubuntu-24.04
            crates: --workspace
          - runner: macos-15
            crates: --workspace
          # The other crates' tests need a POSIX shell and POSIX paths.
          - runner: windows-2025
            crates: -p sayso-powershell -p sayso-programs
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install stable --profile minimal && rustup default stable
      - run: cargo run --locked -- --version
      - run: cargo test --locked ${{ matrix.crates }}

  checks:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
      - name: Let bubblewrap make its jails
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
