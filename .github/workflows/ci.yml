# Checked with actionlint. It has not been run.
name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  macos:
    runs-on: macos-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: make app
      - run: codesign --verify --strict --deep build/Bezel.app/
      - run: make test
      - name: Prove Seatbelt, and run a Go, a Node and a Python project in it
        if: ${{ !cancelled() }}
        run: build/bin/bezel sandbox && make test-sandbox
      - name: Confine the real Claude Code and opencode
        if: ${{ !cancelled() }}
        run: brew install tmux coreutils findutils && PATH="$(brew --prefix)/opt/findutils/libexec/gnubin:$PATH" make test-agents TESTFLAGS='-run TestSandbox'
      - name: Start the app, answer a request through the command line, and photograph each window
        if: ${{ !cancelled() }}
        run: make smoke PICTURES=build/pictures
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: windows
          path: build/pictures
      - run: make dist
