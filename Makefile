PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
READY := $(VENV)/.ready
DEMO_READY := $(VENV)/.demo-ready

.PHONY: setup demo test lint

setup: $(READY)

# Both targets install into one environment. The demo needs no extra, only `build` for its wheel.
$(READY): PACKAGES := --editable ".[dev]"
$(DEMO_READY): PACKAGES := --editable . build
$(READY) $(DEMO_READY): pyproject.toml scripts/install_base.py
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet $(PACKAGES)
	$(BIN)/python scripts/install_base.py
	touch $@

demo: $(DEMO_READY)
	$(BIN)/python -m spacy project run all
	$(BIN)/python -m spacy project run extract
	$(BIN)/python -m spacy project run discover

test: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist loadfile

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
