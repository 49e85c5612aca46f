PYTHON ?= python3
STUDIO_PORT ?= 8080
PORT ?= 9090
DEMO ?= .demo
BIN := .venv/bin

.PHONY: demo test e2e e2e-studio e2e-services lint install install-dev install-studio

demo: install install-studio
	@exec $(BIN)/curaloop demo --studio .venv-studio/bin/label-studio \
		--folder "$(DEMO)" --studio-port $(STUDIO_PORT) --port $(PORT) $${DOCS:+--docs "$$DOCS"}

test: install-dev
	OMP_NUM_THREADS=1 $(BIN)/pytest -m "not e2e and not slow" --numprocesses 2 --dist worksteal

# Needs Chromium, PostgreSQL's programs, SeaweedFS and micromamba; .ci/run installs the first three.
# The halves share nothing, so `make -j2 e2e` runs them side by side.
e2e: e2e-studio e2e-services

e2e-studio: install-dev install-studio
	$(BIN)/pytest tests/e2e

e2e-services: .venv/installed-peers install-studio
	bash .ci/spacy-pipelines.sh .venv
	$(BIN)/pytest -m "e2e or slow" --ignore tests/e2e

lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed
install-dev: .venv/installed-dev
install-studio: .venv-studio/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Curaloop needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt torch==2.13.0 -e .
	@touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet -c constraints.txt -e ".[dev,postgres,s3,vectors,senses]"
	@touch $@

.venv/installed-peers: .venv/installed-dev
	$(BIN)/pip install --quiet -c constraints.txt -e ".[peers]"
	@touch $@

# Label Studio pins its own SDK, so it has an environment to itself.
.venv-studio/installed: constraints-studio.txt
	$(PYTHON) -m venv .venv-studio
	.venv-studio/bin/pip install --quiet -c constraints-studio.txt label-studio
	@touch $@
