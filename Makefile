VERSION := $(shell cat .python-version)
PYTHON ?= $(shell command -v python$(VERSION))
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
	uv pip compile -q --universal --upgrade --python-version $(VERSION) --no-header --no-annotate pyproject.toml -o requirements.txt
	uv pip compile -q --universal --upgrade --python-version $(VERSION) --no-header --no-annotate pyproject.toml --extra dev \
		-c requirements.txt -o requirements-dev.txt

.venv/installed: requirements.txt pyproject.toml
	@test -n "$(PYTHON)" || { echo "Evenhand needs Python $(VERSION). Name yours: make PYTHON=PATH"; exit 1; }
	test -x $(BIN)/pip$(VERSION) || $(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --no-deps -r requirements.txt -e .
	touch $@

.venv/installed-dev: requirements-dev.txt .venv/installed
	$(BIN)/pip install --quiet --no-deps -r requirements-dev.txt
	touch $@
