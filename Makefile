PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Without compiled byte code, importing TensorFlow takes twice as long.
INSTALL := $(BIN)/python -m pip install --quiet --compile --constraint constraints.txt

.PHONY: demo test lint install mirror

demo: $(VENV)/.base mirror
	@$(BIN)/sentex extract data/sample-paper.pdf

test: install
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

install: $(VENV)/.dev mirror

mirror:
	@if [ -d ../shared/datasets ] && [ ! -e data/mirror ]; then \
		ln -sfn ../../shared/datasets data/mirror; fi

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.base: setup.py constraints.txt | $(BIN)/python
	@echo "Installing sentex into $(VENV); the first time takes a few minutes." >&2
	$(INSTALL) --editable .
	@touch $@

$(VENV)/.dev: setup.py constraints.txt | $(BIN)/python
	@echo "Installing sentex with every extra into $(VENV); the first time takes a few minutes." >&2
	$(INSTALL) --editable ".[dev]"
	@touch $@ $(VENV)/.base
