PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

# An editable install compiles nothing, and Python may be set not to keep what it compiles.
COMPILE := -m compileall -q vidmap crawler pipelines exporters
LOWEST ?= .venv-lowest
EXTRAS := render,media,remote,cluster,google
# Tests that take seconds, and between them use each library.
QUICK := tests/pipelines tests/crawler/extract tests/crawler/fetch tests/crawler/media/test_reading.py \
	tests/crawler/render/test_auto.py tests/crawler/workers/test_cluster.py::test_tls \
	tests/exporters/formats tests/exporters/read tests/vidmap/test_options.py

.PHONY: demo test test-lowest lint bench

demo: $(VENV)/.base
	$(BIN)/python $(COMPILE)
	$(BIN)/vidmap demo

test: $(VENV)/.dev
	$(BIN)/python $(COMPILE)
	$(BIN)/pytest -q -n auto --dist worksteal $(TESTS)

# The demo and the quick tests, with each dependency at its lowest declared version.
test-lowest: $(LOWEST)/.installed
	$(LOWEST)/bin/python $(COMPILE)
	$(LOWEST)/bin/vidmap demo -o $(LOWEST)/demo >/dev/null
	$(LOWEST)/bin/pytest -q -n auto --dist worksteal $(QUICK)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.dev
	$(BIN)/python -m benchmarks $(ROWS)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.base: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable .
	@touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable '.[dev,$(EXTRAS)]'
	@touch $@ $(VENV)/.base

$(LOWEST)/.installed: pyproject.toml
	$(PYTHON) -m venv $(LOWEST)
	$(PYTHON) .ci/lowest_versions.py > $(LOWEST)/constraints.txt
	$(LOWEST)/bin/python -m pip install --quiet --constraint $(LOWEST)/constraints.txt \
		--editable '.[$(EXTRAS)]' hypothesis openpyxl psutil pytest pytest-xdist
	@touch $@
