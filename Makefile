# Each target makes the environment if it is absent, and installs into it when the pins have changed.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: demo test integration lint bench install

demo: $(VENV)/.installed
	$(BIN)/perturb demo

test: $(VENV)/.installed-dev
	$(BIN)/python -m pytest -m "not integration"

integration: $(VENV)/.installed-dev
	$(BIN)/python -m pytest -m integration

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# For example: make bench BENCH="--samples DIR --device cuda masks evaluation"
bench: $(VENV)/.installed
	$(BIN)/python -m benchmarks.speed $(BENCH)

install: $(VENV)/.installed-dev

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/pip3
	$(INSTALL) .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml constraints.txt | $(BIN)/pip3
	$(INSTALL) ".[dev]"
	@touch $@ $(VENV)/.installed

# An environment that is already there is kept. One made by uv only lacks pip.
$(BIN)/pip3:
	@if [ -x $(BIN)/python ]; then $(BIN)/python -m ensurepip; else \
		$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "Python 3.11 or newer is needed. Name one, as in: make PYTHON=python3.12" >&2; exit 1; }; \
		$(PYTHON) -m venv $(VENV); fi
