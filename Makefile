PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
TOOLS := .venv/.tools

.PHONY: install demo test lint bench cuda docs

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python install/install.py
	touch $@

# What only the checks need. They are named one by one, so that pip leaves dialcli's own builds as they are.
$(TOOLS): $(INSTALLED) install/dev-requirements.txt
	$(BIN)/pip install --constraint constraints.txt --requirement install/dev-requirements.txt
	touch $@

demo: install
	$(BIN)/dialcli demo

lint: $(TOOLS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

bench: install
	$(BIN)/python -m benchmarks

# Rebuilds llama.cpp for an NVIDIA card. It needs the CUDA toolkit's nvcc.
cuda: install
	$(BIN)/python install/install.py --cuda-llama
	$(BIN)/dialcli doctor

# What is generated from the commands. Tests check that it is current.
docs: install
	$(BIN)/python docs/generate_commands.py > docs/commands.md
	for shell in bash zsh fish; do \
		_DIALCLI_COMPLETE=source_$$shell $(BIN)/dialcli > completions/dialcli.$$shell; \
	done
