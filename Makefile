PYTHON ?= python3
STUDIO_PORT ?= 8080
PORT ?= 9090
DEMO ?= .demo
# The build of torch: cpu, pypi, or one of PyTorch's own, such as cu126.
TORCH ?= cpu
TORCH_INDEX := https://download.pytorch.org/whl
BIN := .venv/bin
# Node, with the one that .ci/run installs where there is none.
NODE := PATH="$(CURDIR)/.cache/node/bin:$$PATH"
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest
E2E := $(PYTEST) --numprocesses 2 --dist loadfile --durations 25

.PHONY: demo test e2e e2e-studio e2e-services lint install install-dev install-peers install-studio install-node

demo: install install-studio
	@exec $(BIN)/curaloop demo --studio .venv-studio/bin/label-studio \
		--folder "$(DEMO)" --studio-port $(STUDIO_PORT) --port $(PORT) $${DOCS:+--docs "$$DOCS"}

test: install-dev
	$(PYTEST) -m "not e2e and not slow" --numprocesses 2 --dist worksteal

# Needs Node, Chromium, PostgreSQL's programs, SeaweedFS, Caddy and micromamba; .ci/run installs all but the last.
# The halves share nothing, so `make -j2 e2e` runs them side by side. Their tests often wait, so each runs two at once.
e2e: e2e-studio e2e-services

e2e-studio: install-peers install-studio install-node
	$(E2E) tests/e2e

e2e-services: install-peers install-studio
	$(E2E) -m "e2e or slow" --ignore tests/e2e

lint: install-dev install-node
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(NODE) node_modules/.bin/biome ci --error-on-warnings .
	$(NODE) node_modules/.bin/tsc
	$(NODE) node --test tests/backend/web/page/*.test.js

install: .venv/installed
install-dev: .venv/installed-dev
install-peers: .venv/installed-peers
	bash .ci/spacy-pipelines.sh .venv
install-studio: .venv-studio/installed
install-node: node_modules/.package-lock.json

# With a Python that the pinned versions have no wheels for, uv finds or downloads another.
.venv/bin/python .venv-studio/bin/python: %/bin/python: | .cache/python
	"$$(cat .cache/python)" -m venv --clear $*

.cache/python:
	@mkdir -p .cache
	@if $(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))'; then \
		$(PYTHON) -c 'import sys; print(sys.executable)' > $@.new; \
	else \
		$(PYTHON) -m venv .cache/uv && .cache/uv/bin/pip install --quiet uv && \
		.cache/uv/bin/uv venv --quiet --clear --no-project --python '>=3.11,<3.14' .cache/found && \
		.cache/found/bin/python -c 'import sys; print(sys._base_executable)' > $@.new; \
	fi
	@mv $@.new $@

# PyPI's torch for Linux brings several gigabytes of CUDA. A wheel that pip is told of on this machine comes first.
.venv/installed: pyproject.toml constraints.txt | .venv/bin/python
ifeq ($(shell uname -s)-$(TORCH),Linux-cpu)
	@$(BIN)/pip install --quiet --no-deps --no-index 'torch==2.13.0+cpu' 2>/dev/null || \
		$(BIN)/pip install --quiet --no-deps -c constraints.txt --index-url $(TORCH_INDEX)/cpu torch || \
		{ echo "The CPU build of torch could not be fetched. TORCH=pypi takes PyPI's, which is far larger."; false; }
else ifeq ($(filter cpu pypi,$(TORCH)),)
	$(BIN)/pip install --quiet -c constraints.txt --extra-index-url $(TORCH_INDEX)/$(TORCH) torch
endif
	$(BIN)/pip install --quiet -c constraints.txt -e .
	@touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet -c constraints.txt -e ".[dev,postgres,s3,vectors,senses]"
	@touch $@

.venv/installed-peers: .venv/installed-dev
	$(BIN)/pip install --quiet -c constraints.txt -e ".[peers]"
	@touch $@

# Only the checks of the curator's page need these.
node_modules/.package-lock.json: package.json package-lock.json
	$(NODE) npm ci --ignore-scripts --no-audit --no-fund

# Label Studio pins its own SDK, so it has an environment to itself.
.venv-studio/installed: constraints-studio.txt | .venv-studio/bin/python
	.venv-studio/bin/pip install --quiet -c constraints-studio.txt label-studio
	@touch $@
