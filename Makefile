PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test lint typecheck

install: .venv/installed

.venv/installed: pyproject.toml setup.py
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[dev]"
	touch $@

demo: install
	$(BIN)/shopbot demo

test: install
	$(BIN)/pytest --numprocesses=auto

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

# mypy cannot follow setup.py's package_dir, so it reads a tree of links laid out like the installed package.
typecheck: install
	tree=$$(mktemp -d) && mkdir $$tree/shopbot_scrapy \
	&& ln -s "$(CURDIR)"/shopbot_scrapy/* "$(CURDIR)"/spiders "$(CURDIR)"/pipelines $$tree/shopbot_scrapy \
	&& cd $$tree && "$(CURDIR)"/$(BIN)/mypy --config-file "$(CURDIR)"/pyproject.toml --package shopbot_scrapy; \
	status=$$?; rm -r $$tree; exit $$status
