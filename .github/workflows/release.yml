# docs/releasing.md describes this. The registries trust it by its file name and by the environment `release`.
name: Release

on:
  push:
    tags: ['v*']
  # A rehearsal, which publishes nothing.
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  version:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - if: github.event_name == 'push'
        run: cargo xtask release check "$GITHUB_REF_NAME"

  test:
    needs: version
    uses: ./.github/workflows/test.yml

  # With no cache, so that all that is published is compiled from the tag.
  build:
    needs: version
    strategy:
      fail-fast: false
      matrix:
        include:
          # What is built with this system's glibc 2.28 runs wherever Node does.
          - { os: ubuntu-24.04, container: 'almalinux:8' }
          - { os: ubuntu-24.04-arm, container: 'almalinux:8' }
          - { os: macos-15 }
          - { os: macos-15-intel }
          - { os: windows-2025 }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    env:
      # A new Windows has no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - if: matrix.container
        run: |
          dnf install --assumeyes gcc git-core python3.12 python3.12-pip
          ln --symbolic /usr/bin/python3.12 /usr/local/bin/python3
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: dtolnay/rust-toolchain@stable
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: cargo xtask release build
      - uses: actions/upload-artifact@v4
        with:
          name: built-on-${{ matrix.os }}
          path: target/packages
          if-no-files-found: error

  assemble:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          pattern: built-on-*
          merge-multiple: true
          path: target/packages
      - run: cargo xtask release assemble
      - run: sha256sum -- *.tar.gz > SHA256SUMS
        working-directory: target/packages/binaries
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: target/packages
          if-no-files-found: error

  try:
    needs: assemble
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
        step: [try]
        include:
          - { os: ubuntu-24.04, step: try-source }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/download-artifact@v5
        with:
          name: packages
          path: target/packages
      # This runner has no browser, and Ubuntu would refuse a downloaded one its sandbox.
      - if: matrix.os == 'ubuntu-24.04-arm'
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: cargo xtask release ${{ matrix.step }}

  pypi:
    if: github.event_name == 'push'
    needs: [test, try]
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: packages
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: pypi
          skip-existing: true

  npm:
    if: github.event_name == 'push'
    needs: [test, try]
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # Trusted publishing needs npm 11.5.1, which Node 22 does not come with.
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: actions/download-artifact@v5
        with:
          name: packages
          path: target/packages
      - run: cargo xtask release publish-npm

  crates:
    if: github.event_name == 'push'
    needs: [test, try]
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # Build scripts must not run with the token.
      - run: cargo build --locked --package xtask
      - uses: rust-lang/crates-io-auth-action@v1
        id: auth
      - run: cargo xtask release publish-crates
        env:
          CARGO_REGISTRY_TOKEN: ${{ steps.auth.outputs.token }}

  binaries:
    needs: [pypi, npm, crates]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: packages
      - run: gh release create "$GITHUB_REF_NAME" binaries/* --verify-tag --generate-notes
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
