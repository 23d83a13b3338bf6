PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/as-installed
SPLIT := .venv/split
SHARED ?= ../shared

.PHONY: install demo test lint typecheck accuracy train

install: .venv/installed

.venv/installed: pyproject.toml setup.py
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[dev]"
	touch $@

demo: install
	$(BIN)/shopbot demo

# Without bytecode, each process that a test starts would compile the source anew.
test: install
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --numprocesses=auto --dist=loadfile

accuracy: install
	$(BIN)/python benchmarks/accuracy.py $(SHARED)

.venv/installed-training: .venv/installed
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[training]"
	touch $@

# Induction's confidence comes after its choices, since it describes their errors.
train: .venv/installed-training
	$(BIN)/python training/currency_signs.py
	$(BIN)/python training/split.py $(SHARED)/data $(SPLIT)
	$(BIN)/python training/matching.py $(SPLIT)
	for task in choices confidence; do \
	    $(BIN)/python training/induction_weights.py $$task $(SPLIT)/tuning \
	        --recordings $(SHARED)/data/recordings --scorer $(SHARED)/bin/score || exit; \
	done

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

# These tools cannot follow setup.py's package_dir, so they read a copy laid out like the installed package.
typecheck: install
	rm -rf $(INSTALLED)/shopbot_scrapy && mkdir -p $(INSTALLED)
	cp -Rp shopbot_scrapy pyproject.toml $(INSTALLED)
	cp -Rp spiders pipelines $(INSTALLED)/shopbot_scrapy
	cd $(INSTALLED) && ../../$(BIN)/mypy --package shopbot_scrapy
	cd $(INSTALLED) && ../../$(BIN)/lint-imports
