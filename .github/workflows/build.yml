name: Build

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: Swatinem/rust-cache@v2
      - run: cargo xtask test

  packages:
    strategy:
      fail-fast: false
      matrix:
        # The older Ubuntu, so that the addon and the binary need no new glibc.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: Swatinem/rust-cache@v2
        with:
          key: ${{ matrix.os }}
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Build the binary
        run: cargo build --release --locked
      - name: Build the addon
        run: npm ci && npm run build
        working-directory: bindings-node
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          manylinux: 2_28
          args: --release --manifest-path bindings-python/Cargo.toml --target-dir target/wheel --out wheels
      # The suite `installs` tries unoptimised builds, so the ones that are shipped are tried here.
      - name: Click with the wheel and with the addon
        if: matrix.os == 'ubuntu-22.04'
        run: |
          python3 -m venv target/trial && target/trial/bin/pip install wheels/*.whl
          target/trial/bin/python examples/python/first_click.py
          cd examples/node && npm ci && node first-click.mjs
      - uses: actions/upload-artifact@v4
        with:
          name: binary-${{ matrix.os }}
          path: |
            target/release/surehand
            target/release/surehand.exe
          if-no-files-found: error
      - uses: actions/upload-artifact@v4
        with:
          name: addon-${{ matrix.os }}
          path: bindings-node/native
          if-no-files-found: error
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.os }}
          path: wheels
          if-no-files-found: error

  npm:
    name: One npm package with every addon
    needs: packages
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          pattern: addon-*
          merge-multiple: true
          path: bindings-node/native
      - run: npm ci && npx tsc && npm pack --ignore-scripts
        working-directory: bindings-node
      - uses: actions/upload-artifact@v4
        with:
          name: npm
          path: bindings-node/*.tgz
          if-no-files-found: error
