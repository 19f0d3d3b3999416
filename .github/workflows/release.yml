name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - if: runner.os == 'Linux'
        run: sudo apt-get update -qq && sudo apt-get install -qq --yes valgrind
      - run: .ci/release
      - name: Judge two commands with the unpacked binary
        working-directory: ${{ runner.temp }}
        run: |
          tar -xzf "$GITHUB_WORKSPACE"/target/dist/*.tar.gz --strip-components 1
          bin/guard check -- 'git status'
          bin/guard check --json -- 'git push --force origin main' | grep -F '"rule":"git/'
      - name: Install the npm package and the wheel
        working-directory: ${{ runner.temp }}
        run: |
          npm install --global --prefix npm "$GITHUB_WORKSPACE"/target/dist/*.tgz
          cmp bin/guard npm/bin/guard
          python3 -m venv venv
          venv/bin/pip install "$GITHUB_WORKSPACE"/target/dist/*.whl
          cmp bin/guard venv/bin/guard
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: target/dist/
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --generate-notes
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
