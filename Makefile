SUPPORTED = import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))
PYTHON ?= $(shell for name in python3 python3.13 python3.12 python3.11; do \
	$$name -c '$(SUPPORTED)' 2>/dev/null && echo $$name && break; done)
BIN = .venv/bin

.PHONY: demo test lint pins

# OPTIONS reach the command, as in: make demo OPTIONS="--port 8080"
demo: .venv/installed
	$(BIN)/evenhand fetch
	exec $(BIN)/evenhand serve --demo $(OPTIONS)

test: .venv/installed-dev
	$(BIN)/evenhand fetch
	$(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder $(OPTIONS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs uv. Its lock file would record registry addresses, which these files do not.
pins:
	uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate pyproject.toml -o requirements.txt
	uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate pyproject.toml --extra dev \
		-c requirements.txt -o requirements-dev.txt

.venv/installed: requirements.txt pyproject.toml
	@test -n "$(PYTHON)" || { echo "Evenhand needs Python 3.11, 3.12 or 3.13. Name yours: make PYTHON=PATH"; exit 1; }
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --no-deps -r requirements.txt -e .
	touch $@

.venv/installed-dev: requirements-dev.txt .venv/installed
	$(BIN)/pip install --quiet --no-deps -r requirements-dev.txt
	touch $@
