# Needs Python 3.11 and make. Everything else is installed into .tools and .venv, without root.
PYTHON ?= python3
UV := .tools/bin/uv
RUN := $(UV) run --frozen

.PHONY: demo install test test-dovecot test-wheel lint format

demo: install
	@.venv/bin/draftd demo

install: $(UV)
	@$(UV) sync --frozen --no-dev --inexact --quiet

test: $(UV)
	$(RUN) pytest --numprocesses auto

test-dovecot: $(UV)
	$(RUN) pytest --numprocesses auto -m dovecot

# What users install: the built wheel, alone in a new environment, away from the checkout.
test-wheel: $(UV)
	set -e; clean=$$(mktemp -d); trap 'rm -rf "$$clean"' EXIT; \
	$(UV) build --quiet --out-dir "$$clean/dist"; \
	$(UV) venv --quiet "$$clean/env"; \
	$(UV) pip install --quiet --python "$$clean/env" "$$clean"/dist/*.whl; \
	cd "$$clean"; TMPDIR="$$clean" env/bin/draftd demo; \
	grep -q '29 EUR' draftd-demo-*/drafts/noor*.eml

lint: $(UV)
	$(UV) lock --check
	$(RUN) ruff check
	$(RUN) ruff format --check
	$(RUN) mypy
	$(RUN) lint-imports

format: $(UV)
	$(RUN) ruff format
	$(RUN) ruff check --fix

$(UV):
	$(PYTHON) scripts/install_uv.py .tools
