# A tag vX.Y.Z gives a draft release with an archive and a wheel for each platform, and the npm package.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - runner: ubuntu-24.04
            wheel: manylinux_2_17_x86_64.musllinux_1_1_x86_64
          - runner: ubuntu-24.04-arm
            wheel: manylinux_2_17_aarch64.musllinux_1_1_aarch64
          - runner: macos-15
            wheel: macosx_11_0_arm64
          - runner: macos-15-intel
            wheel: macosx_11_0_x86_64
    runs-on: ${{ matrix.runner }}
    env:
      WHEEL_PLATFORM: ${{ matrix.wheel }}
      BINARY: target/dist/sayso
      MACOSX_DEPLOYMENT_TARGET: "11.0"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: rustup toolchain install stable --profile minimal && rustup default stable
      - run: cargo test --locked --workspace
      - run: packaging/build.sh
      - name: Check that it is linked statically, as the wheel's tags promise
        if: runner.os == 'Linux'
        run: file "$BINARY" | grep 'statically linked'
      - name: Check that the tag is the program's version
        run: test "$("$BINARY" --version)" = "sayso ${GITHUB_REF_NAME#v}"
      - name: Pack
        run: |
          mkdir dist
          python3 -m pip install wheel==0.45.1
          packaging/archive.sh "$BINARY" dist
          packaging/wheel/build.sh "${GITHUB_REF_NAME#v}" "$BINARY" "$WHEEL_PLATFORM" dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist

  release:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Pack the npm package
        run: |
          for archive in dist/sayso-*.tar.gz; do
            folder=native/$(basename "${archive#dist/sayso-}" .tar.gz)
            mkdir -p "$folder"
            tar -xzf "$archive" -C "$folder" --strip-components 1 bin/sayso
          done
          packaging/npm/build.sh "${GITHUB_REF_NAME#v}" native dist
      - name: Draft the release
        working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          cp ../schema/settings.schema.json .
          sha256sum -- sayso-* settings.schema.json >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*
