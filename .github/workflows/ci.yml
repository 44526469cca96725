name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - name: Use the oldest supported Rust
        run: |
          version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
          rustup toolchain install "$version" --profile minimal --component rustfmt,clippy
          rustup override set "$version"
      - run: bash .ci/run

  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      # The maps are compiled in, and must be the same bytes on every system.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - run: rustup update stable --no-self-update && rustup default stable
      - run: cargo test --locked
      - if: runner.os == 'Linux'
        run: python3 -m venv ~/zigbuild && ~/zigbuild/bin/pip install cargo-zigbuild && echo ~/zigbuild/bin >>"$GITHUB_PATH"
      - run: packaging/release.sh
      - name: Install the package, and check a map with it
        if: runner.os == 'Linux'
        run: sudo apt-get install -y ./target/packages/*.deb && emberline map check core/maps/*.toml
      - uses: actions/upload-artifact@v6
        with:
          name: emberline-${{ matrix.os }}
          path: target/packages/*

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [check, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" ./*.tar.gz ./*.deb --repo "$GITHUB_REPOSITORY" --draft --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
