name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

env:
  # The oldest that Cargo.toml allows. A newer clippy must not fail a change that it has nothing to do with.
  RUSTUP_TOOLCHAIN: "1.95"

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - if: runner.os == 'Linux'
        run: .ci/run
      - if: runner.os != 'Linux'
        run: scripts/test.sh

  build:
    if: github.ref_type == 'tag'
    needs: test
    strategy:
      matrix:
        # A named Ubuntu keeps the binary from asking for a newer C library unnoticed.
        os: [ubuntu-24.04, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo install --locked --path . --root staged
      - run: tar -czf "rigscope-$GITHUB_REF_NAME-$RUNNER_OS-$RUNNER_ARCH.tar.gz" -C staged/bin .
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.os }}
          path: rigscope-*.tar.gz

  build-windows:
    if: github.ref_type == 'tag'
    needs: test
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: scripts/windows.sh
      - uses: actions/upload-artifact@v6
        with:
          name: windows
          path: target/windows/rigscope-*.zip

  release:
    needs: [build, build-windows]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" rigscope-* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
