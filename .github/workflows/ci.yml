name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    container:
      image: debian:12
      # The test clusters make network and mount namespaces, and leave orphans for an init to collect.
      options: --privileged --init
    steps:
      - name: Install what the next steps need
        run: |
          apt-get -qq update
          apt-get -qq install ca-certificates curl git
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          generate-run-shell: false
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: bash .ci/run
