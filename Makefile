PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: run test test-install install check

run: $(INSTALLED)
	@exec $(BIN)/avs-eval serve --demo --port $(PORT)

test: $(INSTALLED)
	$(BIN)/pytest --numprocesses=2 --dist=loadgroup --no-loadscope-reorder

test-install: $(INSTALLED)
	$(BIN)/pytest tests/config/installed.py

install: $(INSTALLED)

check: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=python3.11")'
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@deploy/install-cpu-torch $(BIN)/python || echo "PyTorch's CPU build is out of reach. Taking the default build (5 GB)."
	$(BIN)/python -m pip install --disable-pip-version-check --constraint constraints.txt --editable '.[dev]'
	@touch $@
