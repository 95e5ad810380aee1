# ARGS goes to the program, as in: make run ARGS="--listen 127.0.0.1:9000"
ARGS ?=

BINARY := bin/custody

# The race detector needs cgo, and so a C compiler. RACE= turns it off.
RACE ?= $(shell test "$$(go env CGO_ENABLED)" = 1 && command -v "$$(go env CC)" >/dev/null && echo -race)

# It runs on the packages that share state between goroutines. On parsers it only costs minutes,
# and the features drive the binary, which it would not see into.
CONCURRENT := /(commands|events|projections|queries|http|internal/(blob|datadir|isolate|login|password|postgres|reputation))(/|$$)

.DEFAULT_GOAL := help
.PHONY: help programs build run test lint check bench

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-9s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

programs: ## Install the programs that Custody needs, if any are missing
	@.ci/install-programs

build: ## Build bin/custody
	CGO_ENABLED=0 go build -o $(BINARY) ./cmd/custody

run: programs build ## Install what is missing, build and serve (flags go in ARGS)
	$(BINARY) serve $(ARGS)

test: ## Install what is missing and run every test (flags go in ARGS)
	@.ci/install-programs --tests
	go test $(RACE) -timeout 20m $(ARGS) $$(go list ./... | grep -E '$(CONCURRENT)')
	go test -timeout 20m $(ARGS) $$(go list ./... | grep -vE '$(CONCURRENT)|/features$$')
	go test -timeout 20m $(ARGS) ./features

lint: ## Vet and lint all code, and check that it compiles for macOS
	go vet ./...
	.ci/golangci-lint run ./...
	CGO_ENABLED=0 GOOS=darwin GOARCH=arm64 go build ./...

check: lint test ## Lint and test, as CI does

bench: build ## Run the benchmarks against the built binary (names go in ARGS)
	@.ci/install-programs --tests
	CUSTODY_BINARY="$(CURDIR)/$(BINARY)" go run ./cmd/bench $(ARGS)
