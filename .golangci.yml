version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - usetesting
    - wastedassign
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      # These kernels are odd on purpose: awkward names, shadowed built-ins, conversions that forbid fusing.
      - path: internal/kernelc/testkernels/
        text: "^(var-naming|redefines-builtin-id|empty-block|QF1001|SA4000|unnecessary conversion)"
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
