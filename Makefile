# ARGS goes to the program, as in: make run ARGS="--listen 127.0.0.1:9000"
ARGS ?=

BINARY := bin/custody
WEB := http/ui/web
PROVIDER := internal/testkit/provider
PACKAGE := cmd/custody/package

VERSION ?= $(shell $(PACKAGE)/version)
PREFIX ?= $(if $(filter 0,$(shell id -u)),/usr/local,$(HOME)/.local)

# As the binary is built, so that vet, the linters and the tests share its compiled packages.
export CGO_ENABLED := 0

# make lint vets. The tests need not do it again.
TESTFLAGS := -vet=off -timeout 25m $(ARGS)
TEST := go test $(TESTFLAGS)
# Under CI=true, a test that skips fails the run, unless cmd/skipcheck lists it.
CHECKED := $(if $(filter true,$(CI)),go run ./cmd/skipcheck,go test) $(TESTFLAGS)

# The race detector runs on the packages that share state between goroutines. On parsers it only costs minutes,
# and the features drive the binary, which it would not see into.
CONCURRENT := /(commands|commands/(work|sample|internal/runner)|events/(embedded|eventlog)|http/api|projections|queries|internal/[a-z]+/(blob|datadir|isolate|session|password|postgres|virustotal|watch))$$

.DEFAULT_GOAL := help
.PHONY: help programs ui build run demo install dist quick test scenarios test-programs fuzz unit race lint cross check bench

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-9s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

programs: ## Install the programs that Custody needs, if any are missing
	@.ci/install-programs

$(WEB)/node_modules/.package-lock.json: $(WEB)/package-lock.json
	@.ci/install-programs --ui
	cd $(WEB) && npm ci --ignore-scripts --no-audit --no-fund || \
	  { echo "npm could not fetch the web UI's packages. For a binary without the UI: go build -o $(BINARY) ./cmd/custody" >&2; exit 1; }

http/ui/dist/app.js: $(WEB)/node_modules/.package-lock.json $(shell find $(WEB)/src -type f)
	cd $(WEB) && npm run --silent build

ui: http/ui/dist/app.js ## Bundle the web UI, which the next build embeds

build: ui ## Build bin/custody, with the web UI
	go build -ldflags '-X main.version=$(VERSION)' -o $(BINARY) ./cmd/custody

run: programs build ## Install what is missing, build and serve (flags go in ARGS)
	$(BINARY) serve $(ARGS)

demo: programs build ## Serve a throwaway installation with a worked example (flags go in ARGS)
	$(BINARY) demo $(ARGS)

# No shell expands the ~ of PREFIX=~/opt once it is quoted.
install: override PREFIX := $(PREFIX:~/%=$(HOME)/%)
install: build ## Install under PREFIX (~/.local, or /usr/local for root), staged in DESTDIR if given
	$(PACKAGE)/pack install $(BINARY) "$(DESTDIR)$(PREFIX)"
	@echo "Installed $(DESTDIR)$(PREFIX)/bin/custody"
	@$(if $(DESTDIR),,.ci/install-programs)

dist: build ## Make a .tar.gz and a .deb in dist/
	@$(PACKAGE)/pack tar $(BINARY) dist '$(VERSION)'
	@$(PACKAGE)/pack deb $(BINARY) dist '$(VERSION)'

quick: ## Vet, and run the unit tests but for the slow ones and those of the corpus; installs nothing (flags go in ARGS)
	go vet ./...
	CUSTODY_CORPUS= $(TEST) -short $$(go list ./... | grep -v '/features$$')

# The OpenID provider that the scenarios of single sign-on start.
$(PROVIDER)/node_modules/.package-lock.json: $(PROVIDER)/package-lock.json
	@.ci/install-programs --ui
	cd $(PROVIDER) && npm ci --ignore-scripts --no-audit --no-fund

test-programs: $(PROVIDER)/node_modules/.package-lock.json
	@.ci/install-programs --tests
	@.ci/install-seaweedfs
	@.ci/install-litewitness

# The scenarios build the server themselves, so Go cannot be trusted to know when their last result is out of date.
SCENARIOS := $(CHECKED) -count=1 -parallel 4 ./features

# They run even after a unit test has failed, so that one run names every failure.
test: ui test-programs ## Install what is missing and run every test (flags go in ARGS)
	@$(MAKE) --no-print-directory --keep-going -j2 unit race; units=$$?; \
	  CUSTODY_TAGS= $(SCENARIOS) && exit $$units

# Memory for time, in the compiler and the linters. Not in the scenarios, which measure the server's.
unit race lint test-programs: export GOGC := 400

# These two run side by side, since the second mostly waits.
unit:
	$(CHECKED) $$(go list ./... | grep -vE '/features$$|$(CONCURRENT)')

# In reverse, since projections takes longest, and would otherwise run alone at the end.
race:
	CGO_ENABLED=1 $(CHECKED) -race $$(go list ./... | grep -E '$(CONCURRENT)' | sort -r)

scenarios: ui test-programs ## Run the scenarios, or with TAGS=@auditor only those so tagged (flags go in ARGS)
	CUSTODY_TAGS='$(TAGS)' $(SCENARIOS)

FUZZTIME ?= 30s
fuzz: programs ## Run each fuzz test for FUZZTIME (flags go in ARGS)
	@grep -r --include='*_test.go' -o '^func Fuzz[A-Za-z0-9_]*' cmd commands events http internal projections queries | \
	  while IFS=': ' read -r file _ name; do \
	    echo "$$name in $${file%/*}"; \
	    $(TEST) -timeout 0 -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZTIME) "./$${file%/*}" </dev/null || exit 1; \
	  done

# The features of overload judge how long answers take, so each has the machine to itself.
SOAK := CUSTODY_SOAK=1 CUSTODY_TAGS=@soak,@random $(TEST) -count=1 -timeout 2h -v ./features

.PHONY: soak
soak: ui ## Run the long tests of faults, crashes and overload (flags go in ARGS)
	@.ci/install-programs --tests
	@.ci/install-opensearch
	CUSTODY_SOAK=1 $(TEST) -count=1 -v ./internal/detection/opensearch
	$(SOAK) -skip 'TestFeatures/^overload'
	$(SOAK) -run 'TestFeatures/^overload' -parallel 1

lint: ui ## Vet, lint and type-check all code
	cd $(WEB) && npm run --silent check
	go vet ./...
	.ci/golangci-lint run ./...

cross: ## Check that the code compiles for macOS
	GOOS=darwin GOARCH=arm64 go build ./...

check: lint test ## Lint and test, as CI does

bench: build ## Run the benchmarks against the built binary (names go in ARGS)
	@.ci/install-programs --tests
	@.ci/install-programs --bench
	@.ci/install-oletools
	@.ci/install-litewitness
	CUSTODY_BINARY="$(CURDIR)/$(BINARY)" go run ./cmd/bench $(ARGS)
