PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
READY := $(VENV)/.ready
DEMO_READY := $(VENV)/.demo-ready
PLUGIN := $(abspath $(VENV))/trf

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

# Where spaCy finds the transformer's plugin, it imports PyTorch at every start. So the plugin is
# installed apart, for only the tests that need it.
$(PLUGIN): | $(READY)
	$(BIN)/python -m pip install --quiet --no-deps --target $@ \
		"spacy-curated-transformers<1" "curated-transformers<0.2" "curated-tokenizers<0.1"

test: $(READY) $(PLUGIN)
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist loadfile --ignore tests/transformer
	OMP_NUM_THREADS=1 PYTHONPATH=$(PLUGIN) $(BIN)/python -m pytest tests/transformer

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
