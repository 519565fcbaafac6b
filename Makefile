PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
READY := $(VENV)/.ready

.PHONY: setup demo test lint

setup: $(READY)

$(READY): pyproject.toml scripts/install_base.py
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	$(BIN)/python scripts/install_base.py
	touch $@

demo: $(READY)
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
