PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: demo test lint test-quick test-slow benchmark

demo: .venv/ready
	$(BIN)/boostlab release
	$(BIN)/python -m tools.demo

test: .venv/ready
	$(MAKE) --jobs 2 lint test-quick

lint: .venv/ready
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

# Many tests wait on a child process, so three at a time suit even two cores.
test-quick: .venv/ready
	$(BIN)/pytest -q -n 3 --dist loadfile

test-slow: .venv/ready
	$(BIN)/pytest -q -m slow

benchmark: .venv/ready
	$(BIN)/python -m benchmarks

.venv/ready: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit("boostlab needs Python 3.11 or later: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	@touch $@
