version: "2"
run:
  build-tags: [gnustep, ui, agents, sandbox, reach, bench]
  timeout: 30m
linters:
  enable: [bodyclose, errorlint, gocritic, misspell, nilerr, nolintlint, unconvert, unparam, wastedassign]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
