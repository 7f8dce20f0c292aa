# Runs the tests that need no display on each system, and attaches binaries to a tag's release.
name: Systems

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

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
          # Each has a software or virtual adapter: lavapipe, WARP, and Apple's paravirtual GPU.
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu, skip: "window::" }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, skip: "golly::", features: static-dxc }
          - { os: macos-latest, target: aarch64-apple-darwin, skip: "golly::" }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      # Tests compare generated files byte for byte.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - run: rustup update stable --no-self-update && rustup default stable
      - if: runner.os == 'Linux'
        run: sudo apt-get update -qq && sudo apt-get install -y -qq mesa-vulkan-drivers libvulkan1 golly imagemagick
      # Only Linux has bgolly, and only Linux has the tests of a real window.
      - run: cargo test --locked --workspace --exclude xtask --exclude teralife-python --features '${{ matrix.features }}' --no-fail-fast -- --skip '${{ matrix.skip }}'

      - if: github.ref_type == 'tag'
        name: Build the archive
        env:
          NAME: teralife-${{ github.ref_name }}-${{ matrix.target }}
        run: |
          cargo install --locked --features '${{ matrix.features }}' --path . --root installed
          mkdir "$NAME"
          cp installed/bin/* README.md LICENSE-* "$NAME"
          if [ "$RUNNER_OS" = Windows ]; then 7z a "$NAME.zip" "$NAME"; else tar czf "$NAME.tar.gz" "$NAME"; fi
      - if: github.ref_type == 'tag'
        uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          if-no-files-found: error
          path: |
            teralife-*.zip
            teralife-*.tar.gz

  release:
    if: github.ref_type == 'tag'
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
      TAG: ${{ github.ref_name }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: |
          gh release view "$TAG" || gh release create "$TAG" --verify-tag --generate-notes
          gh release upload "$TAG" teralife-* --clobber
