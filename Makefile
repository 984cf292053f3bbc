PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin

.PHONY: serve test lint refresh

serve: .venv/runtime
	$(BIN)/transformd serve --port $(PORT)

test: .venv/development
	$(BIN)/pytest -n auto

lint: .venv/development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rewrites the expected output of tests/cases/, and the table of ops.
refresh: .venv/development
	$(BIN)/pytest tests/test_cases.py -k output_is_as_stored --refresh
	$(BIN)/transformd ops > docs/ops.md

.venv/runtime: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/development: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
