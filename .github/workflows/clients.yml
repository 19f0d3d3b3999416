# Agents change their hooks without notice. This runs the newest version of each, to learn of a change before users do.
name: Newest clients

on:
  schedule:
    - cron: "23 4 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    outputs:
      clients: ${{ steps.list.outputs.clients }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - id: list
        run: echo "clients=$(jq -c keys tools/clients/packages.json)" >> "$GITHUB_OUTPUT"
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - run: cargo build --locked --release
      - uses: actions/upload-artifact@v4
        with:
          name: guard
          path: target/release/guard
          retention-days: 1

  client:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        client: ${{ fromJSON(needs.build.outputs.clients) }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          name: guard
      - run: chmod +x guard
      - run: sudo apt-get update -qq && sudo apt-get install -qq --yes tmux
      # Ubuntu denies a user's namespace the right to bring its loopback up.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/clients ./guard --newest "$CLIENT"
        env:
          CLIENT: ${{ matrix.client }}
