PYTHON ?= python3
VENV ?= .venv
KB ?= car

.PHONY: run serve test lint bench translations

run: $(VENV)/.run
	@$(VENV)/bin/educe consult $(KB)

serve: $(VENV)/.run
	@$(VENV)/bin/educe serve $(KB)

test: $(VENV)/.dev
	$(VENV)/bin/pytest -q -n auto

lint: $(VENV)/.dev
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/educe format --check kb
	$(VENV)/bin/mypy --strict
	$(VENV)/bin/lint-imports

bench: $(VENV)/.bench
	$(VENV)/bin/python -m tests.benchmarks $(ROWS)

translations: $(VENV)/.run
	$(VENV)/bin/python -m educe.translation.own_catalogues

$(VENV)/bin/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml | $(VENV)/bin/pip
	$(VENV)/bin/pip install -q --disable-pip-version-check -e .
	@touch $@

$(VENV)/.dev $(VENV)/.bench: $(VENV)/.%: pyproject.toml | $(VENV)/bin/pip
	$(VENV)/bin/pip install -q --disable-pip-version-check -e ".[all,$*]"
	@touch $@
