version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    misspell:
      locale: UK
      # Identifiers and wire names are spelt as their standards spell them.
      mode: restricted
      ignore-rules:
        - artifact # a STIX type
        - authorization # an HTTP header
        - defense # Proofpoint's URL Defense
        - materialize # a permission and a route
        - materialized
        - materializing
        - prioritized # a decision on a sample
        - serialization # a Postgres error
        - unauthorized # an error body
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
          arguments:
            - allowTypesBefore: "*testing.T,testing.TB"
        - name: error-naming
        - name: error-return
        - name: exported
          arguments:
            - disableStutteringCheck
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: var-declaration
  exclusions:
    rules:
      # Nothing can be done about these errors. Where a Close matters, a Sync or a Commit is checked.
      - linters: [errcheck]
        text: 'Error return value of `(.*\.(Close|Rollback)|fmt\.Fprint(f|ln)?)` is not checked'

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/custody/custody

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
