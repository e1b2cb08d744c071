# "make help" lists the targets.
VERSION := $(shell sed -n '/CFBundleShortVersionString/{n;s/.*<string>\(.*\)<.*/\1/p;}' Info.plist)
SYSTEM := $(shell uname -s)
PREFIX ?= $(HOME)/.local
APPLICATIONS ?= $(if $(shell test -w /Applications && echo yes),/Applications,$(HOME)/Applications)
CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/bezel
# The identity that signs the app; "-" signs it ad hoc.
IDENTITY ?= -
# For "make dist" on a Mac: a profile from "notarytool store-credentials", and where the archives will be published.
NOTARY_PROFILE ?=
RELEASE_URL ?= file://$(CURDIR)/dist
TARGETS ?= darwin/arm64 darwin/amd64 linux/amd64 linux/arm64

GO_BUILD := CGO_ENABLED=0 go build -trimpath -ldflags='-s -w -X main.version=$(VERSION)'
# iCloud gives the files of a checkout attributes that codesign refuses, so the app is put together elsewhere.
BUNDLE := $(CACHE)/app-$(shell pwd | cksum | cut -d' ' -f1)/Bezel.app
LINT := $(CACHE)/golangci-lint-v2.15.0/golangci-lint
ACTIONLINT := $(CACHE)/actionlint-v1.7.12/actionlint
COCOA_PACKAGES := clang-19 gobjc libgnustep-gui-dev gnustep-back0.29-cairo gnustep-back0.29 gnustep-gui-runtime \
	libblocksruntime-dev libffi-dev libxss-dev fonts-dejavu-core
SANDBOX_PACKAGES := bubblewrap zsh curl procps python3-venv
SSH_PACKAGES := openssh-server openssh-client iproute2
UI_PACKAGES := bubblewrap xvfb xauth xdotool imagemagick zbar-tools tmux $(SSH_PACKAGES)
CLAUDE := @anthropic-ai/claude-code@2.1.358
AGENTS := $(CLAUDE) @openai/codex@0.177.3 opencode-ai@1.19.5 @github/copilot@1.0.102 @moonshot-ai/kimi-code@2.1.0 \
	@google/gemini-cli@0.72.0 @qwen-code/qwen-code@0.24.4
export BEZEL_TEST_AGENTS := $(CACHE)/agents/bin
export BEZEL_TEST_NTFY := $(CACHE)/ntfy/bin/ntfy
export BEZEL_TEST_APP := $(CURDIR)/build/bin/bezel-app

.PHONY: build app run demo smoke install uninstall dist test test-sandbox test-reach test-ui test-agents screenshots bench fuzz lint clean help

build: ## the command line and the hook, in build/bin
	@$(GO_BUILD) -o build/bin/ ./cmd/...

# The app is built without HTTP/2, which ntfy does not need and which costs a megabyte of memory.
ifeq ($(SYSTEM),Darwin)
APP := build/Bezel.app/Contents/MacOS/Bezel
app: build ## the app: Bezel.app on macOS, the GNUstep build on Debian
	CGO_ENABLED=1 MACOSX_DEPLOYMENT_TARGET=13.0 go build -tags nethttpomithttp2 -gcflags=all=-d=variablemakethreshold=0 -o build/bin/bezel-app ./app
	go run ./app/icon > build/Bezel.icns
	scripts/bundle '$(BUNDLE)' '$(IDENTITY)'
	rm -rf build/Bezel.app && ln -s '$(BUNDLE)' build/Bezel.app

run: app ## start the app; with no display, the bridge alone
	open '$(BUNDLE)'

demo install dist: app
else
APP := build/bin/bezel-app
app: build
	@scripts/need-packages $(COCOA_PACKAGES)
	app/gnustep/env go build -o $(APP) ./app

run: $(if $(DISPLAY),app,build)
	$(if $(DISPLAY),$(APP),build/bin/bezel serve)
endif

demo: build ## a tour on a scratch gem
	@build/bin/bezel demo

smoke: app ## answer one request, open every window, and list what to confirm by eye; PICTURES names a folder for screenshots
	go run ./app/smoke -pictures '$(PICTURES)' $(APP)

install: build ## bezel and bezel-hook into PREFIX/bin, and on macOS the app into Applications
	mkdir -p '$(PREFIX)/bin'
	install -m 755 build/bin/bezel build/bin/bezel-hook '$(PREFIX)/bin/'
ifeq ($(SYSTEM),Darwin)
	mkdir -p '$(APPLICATIONS)'
	rm -rf '$(APPLICATIONS)/Bezel.app'
	cp -R '$(BUNDLE)' '$(APPLICATIONS)/'
endif

uninstall: ## take those out; run "bezel uninstall" first, to disconnect the agents
	rm -f '$(PREFIX)/bin/bezel' '$(PREFIX)/bin/bezel-hook'
ifeq ($(SYSTEM),Darwin)
	-'$(APPLICATIONS)/Bezel.app/Contents/MacOS/Bezel' --forget-login
	rm -rf '$(APPLICATIONS)/Bezel.app' "$$HOME/Library/LaunchAgents/app.bezel.login.plist"
endif

dist: ## archives and their checksums, in dist
	rm -rf dist build/dist && mkdir dist
	set -e; for target in $(TARGETS); do \
		name=bezel-$(VERSION)-$${target%/*}-$${target#*/}; \
		GOOS=$${target%/*} GOARCH=$${target#*/} $(GO_BUILD) -o build/dist/$$name/ ./cmd/...; \
		cp -R LICENSE README.md docs build/dist/$$name/; \
		tar -czf dist/$$name.tar.gz -C build/dist $$name; \
	done
ifeq ($(SYSTEM),Darwin)
	scripts/release-app '$(BUNDLE)' $(VERSION) '$(RELEASE_URL)' '$(NOTARY_PROFILE)'
endif
	cd dist && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) * > SHA256SUMS

# The race detector needs a C compiler.
test: ## the tests that need only Go and git
	go test -count=1 $(if $(filter 1,$(shell go env CGO_ENABLED)),-race) $(TESTFLAGS) ./...

test-sandbox: ## the real sandbox, with a small Go, Node and Python project
ifneq ($(SYSTEM),Darwin)
	@scripts/need-packages $(SANDBOX_PACKAGES)
endif
	go test -count=1 -tags sandbox $(TESTFLAGS) ./e2e/sandbox

test-reach: $(BEZEL_TEST_NTFY) ## the phone and other machines, with a real ntfy server and sshd on loopback
	@scripts/need-packages $(SSH_PACKAGES)
	scripts/offline go test -count=1 -tags reach $(TESTFLAGS) ./e2e/reach

test-ui: app $(BEZEL_TEST_NTFY) ## the windows, by real clicks under Xvfb, and then again under Go's electric fence
	@scripts/need-packages $(UI_PACKAGES)
	@scripts/need-agents '$(CACHE)/agents' $(CLAUDE)
	scripts/offline go test -count=1 -timeout 30m -tags ui $(TESTFLAGS) ./e2e/ui
	BEZEL_TEST_GODEBUG=efence=1 scripts/offline go test -count=1 -timeout 30m -tags ui -skip 'Memory' $(TESTFLAGS) ./e2e/ui

test-agents: $(BEZEL_TEST_NTFY) ## the real agents, against a scripted model
ifneq ($(SYSTEM),Darwin)
	@scripts/need-packages tmux iproute2 $(SANDBOX_PACKAGES)
endif
	@scripts/need-agents '$(CACHE)/agents' $(AGENTS)
	scripts/offline go test -count=1 -timeout 30m -tags agents $(TESTFLAGS) ./e2e/agents

screenshots: app $(BEZEL_TEST_NTFY) ## the manual's pictures
	@scripts/need-packages $(UI_PACKAGES)
	BEZEL_TEST_PICTURES=$(CURDIR)/docs/pictures go test -count=1 -tags ui -run Pictures ./e2e/ui

bench: app ## speed and memory, side by side in one run
	@scripts/need-packages $(UI_PACKAGES) $(SANDBOX_PACKAGES)
	@scripts/need-agents '$(CACHE)/agents' cc-safety-net@2.4.5
	app/gnustep/env go build -o build/bin/bare-panel ./e2e/bench/testdata/bare
	go test -count=1 -timeout 30m -tags bench -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x ./e2e/bench

fuzz: ## half a minute on each fuzz target
	for package in shell patch rules; do go test -run '^$$' -fuzz . -fuzztime 30s ./approval/$$package || exit; done

lint: $(LINT) $(ACTIONLINT) ## golangci-lint, actionlint, and go vet for Linux, GNUstep and macOS
	@scripts/need-packages $(COCOA_PACKAGES)
	go vet ./...
	app/gnustep/env go vet -tags gnustep,ui,agents,sandbox,reach,bench ./...
	GOOS=darwin GOARCH=arm64 go vet $$(go list ./...)
	app/gnustep/env $(LINT) run
	$(ACTIONLINT)

$(BEZEL_TEST_NTFY):
	scripts/need-ntfy '$(CACHE)/ntfy'

$(LINT):
	GOBIN='$(@D)' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

$(ACTIONLINT):
	GOBIN='$(@D)' go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12

clean: ## remove what was built
	rm -rf build dist '$(BUNDLE)'

help:
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1|\2/p' Makefile | awk -F'|' '{printf "%-12s %s\n", $$1, $$2}'
