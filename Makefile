PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

# An editable install compiles nothing, and Python may be set not to keep what it compiles.
COMPILE := -m compileall -q vidmap crawler pipelines exporters
LOWEST ?= .venv-lowest
NEWEST ?= .venv-newest
# The newest Python that works. `.ci/run` reads this line.
NEWEST_PYTHON := 3.14
EXTRAS := render,media,remote,cluster,google
QUICK_TOOLS := hypothesis openpyxl psutil pytest pytest-xdist
# Tests that take seconds, and between them use each library.
QUICK := tests/pipelines tests/crawler/extract tests/crawler/fetch tests/crawler/media/test_reading.py \
	tests/crawler/render/test_auto.py tests/crawler/workers/test_cluster.py::test_tls \
	tests/exporters/formats tests/exporters/read tests/vidmap/test_options.py

.PHONY: demo test test-lowest test-newest lint bench players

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

# The same on the newest Python, with what pip gives a user today. So nothing is kept between runs.
test-newest:
	python$(NEWEST_PYTHON) -m venv --clear $(NEWEST)
	$(NEWEST)/bin/python -m pip install --quiet --editable '.[$(EXTRAS)]' $(QUICK_TOOLS)
	$(NEWEST)/bin/python $(COMPILE)
	$(NEWEST)/bin/vidmap demo -o $(NEWEST)/demo >/dev/null
	@ls $(NEWEST)/demo/video-thumbnails/*.jpg >/dev/null || { echo "The demo took no frame."; exit 1; }
	@test "$$(grep -o '<video:video>' $(NEWEST)/demo/video-sitemap.xml | wc -l)" -eq 5 \
		|| { echo "The demo did not list 5 videos."; exit 1; }
	$(NEWEST)/bin/pytest -q -n auto --dist worksteal $(QUICK)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.dev
	$(BIN)/python -m benchmarks $(ROWS)

# The player libraries of the Pelican test site.
players: | $(BIN)/python
	npm install --silent --no-package-lock --ignore-scripts --prefix $(VENV)/players \
		hls.js@1.7.5 lite-youtube-embed@0.3.4 plyr@3.8.4 video.js@8.24.1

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
		--editable '.[$(EXTRAS)]' $(QUICK_TOOLS)
	@touch $@
