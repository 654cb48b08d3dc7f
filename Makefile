# Needs Python 3.11 and make. Everything else is installed into .tools and .venv, without root.
PYTHON ?= python3
UV := .tools/bin/uv
RUN := $(UV) run --frozen
AS_ROOT := $(if $(filter 0,$(shell id -u)),,sudo --preserve-env)

.PHONY: demo install test test-fast eval bench test-dovecot test-cyrus test-client test-sentry test-installs test-unit-file test-server fuzz docs lint format

demo: install
	@.venv/bin/draftd demo

install: $(UV)
	@$(UV) sync --frozen --no-dev --inexact --quiet

test: $(UV)
	$(RUN) pytest --numprocesses auto --dist worksteal

# An empty model cache and no network prove that none of these tests needs a download.
test-fast: $(UV)
	HF_HUB_OFFLINE=1 HF_HOME=/nonexistent $(RUN) pytest --numprocesses auto @tests/fast.txt

# make eval CONFIG=draftd.toml SETS="report my-cases.jsonl"
eval: install
	@.venv/bin/draftd $(if $(CONFIG),--config "$(CONFIG)") eval $(SETS) $(if $(DOCS),--docs "$(DOCS)")

# make bench PARTS="search memory"
bench: $(UV)
	@$(RUN) python -m tests.bench $(PARTS)

test-dovecot: $(UV)
	$(RUN) pytest --numprocesses auto --dist worksteal -m dovecot

test-cyrus: $(UV) .tools/cyrus
	$(RUN) pytest --numprocesses auto --dist worksteal -m cyrus tests/providers/mail/test_cyrus.py

# Only unpacked, since installing it would remove Dovecot and start a mail server.
.tools/cyrus:
	rm -rf $@.new && mkdir -p $@.new
	cd $@.new && apt-get download -qq cyrus-common cyrus-imapd
	for each in $@.new/*.deb; do dpkg --extract "$$each" $@.new || exit; done
	mv $@.new $@

test-client: $(UV)
	$(RUN) pytest -m client tests/client

test-sentry: $(UV)
	npm install --silent --no-save --ignore-scripts --prefix .tools @sentry/mcp-server@0.36.0
	$(RUN) pytest -m sentry

test-installs: $(UV)
	scripts/check_installs.sh

test-unit-file: install
	scripts/check_unit.sh

# Only pytest runs as root, so that nothing in the checkout becomes root's.
test-server: $(UV)
	$(UV) sync --frozen --quiet
	$(AS_ROOT) .venv/bin/python -B -m pytest -p no:cacheprovider -m server tests/deploy

# make fuzz TARGET=docs SECONDS=600 SEEDS="folder ..."
fuzz: $(UV)
	$(RUN) --with atheris python scripts/fuzz.py $(or $(TARGET),mail) $(or $(SECONDS),60) $(SEEDS)

docs: $(UV)
	$(RUN) python scripts/write_reference.py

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
